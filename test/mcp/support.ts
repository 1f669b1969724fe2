/** A world on a real port whose ticks close by hand, and the kinds of host that call it. */
import { request } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";
import { serveWorld } from "../../src/http/serve.ts";
import { openWorld } from "../../src/world/folder.ts";
import { seededSources } from "../../src/world/sources.ts";
import { AGORA } from "../support/command.ts";
import { arrive, scratchFolder } from "../support/world.ts";

export const MODERN = "2026-07-28";
export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
export const CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";
export const PINNED = { versionNegotiation: { mode: { pin: MODERN } } };
const INFO = { name: "test", version: "1" };

export const meta = (capabilities = {}) => ({ [VERSION_KEY]: MODERN, [CAPABILITIES_KEY]: capabilities });
export const rpc = (method, params = {}) => ({ jsonrpc: "2.0", id: 1, method, params });

/** Node's own client, because `fetch` will not send a chosen Host and always sends an Accept. */
export function send(url, { method = "POST", headers = {}, body = undefined, signal = undefined } = {}) {
  const bytes =
    body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  const all = { ...(bytes === undefined ? {} : { "content-type": "application/json" }), ...headers };
  return new Promise((resolve, reject) => {
    const sent = request(url, { method, headers: all, signal }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const json = response.headers["content-type"]?.startsWith("application/json")
        ? JSON.parse(text)
        : undefined;
      resolve({ status: response.statusCode, headers: response.headers, text, json });
    });
    sent.on("error", reject).end(bytes);
  });
}

export async function servedWorld({
  genesis = {},
  seed = "test",
  dir = scratchFolder(),
  journal = undefined,
  ...site
} = {}) {
  const world = await openWorld(dir, {
    genesis: { seed: "lattice", ...genesis },
    sources: seed === null ? undefined : seededSources(seed),
    journal,
  });
  const serving = await serveWorld(world, {
    host: "127.0.0.1",
    port: 0,
    rateLimit: false,
    tickMs: 86_400_000,
    ...site,
  });
  let closing: Promise<void> | undefined;
  const close = () => {
    closing ??= serving.close().then(() => world.close());
    return closing;
  };
  onTestFinished(close);

  const { url } = serving;
  const post = (body, headers = {}) => send(`${url}/mcp`, { body, headers });
  const call = async (name, args = {}, headers = {}) =>
    (await post(rpc("tools/call", { name, arguments: args }), headers)).json.result.structuredContent;
  return {
    url,
    dir,
    world,
    app: serving.app,
    ticker: serving.service.ticker,
    post,
    call,
    close,
    arrive: (name) => arrive(call, name),
    listTools: async () => (await post(rpc("tools/list"))).json.result.tools,
    async tick(count = 1) {
      for (let closed = 0; closed < count; closed++) world.closeTick();
      await world.durable();
    },
  };
}

async function connected(client, transport) {
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

export function httpClient(url, options = {}, token = undefined) {
  const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };
  return connected(
    new Client(INFO, options),
    new StreamableHTTPClientTransport(new URL(url), { requestInit }),
  );
}

export function oldClient(url) {
  return connected(new OldClient(INFO), new OldTransport(new URL(url)));
}

/** The built `agora mcp`. `config` stands in for the user's own config folder. */
export function bridgeClient(args, config, options = {}) {
  const launch = {
    command: process.execPath,
    args: [AGORA, "mcp", ...args],
    env: { XDG_CONFIG_HOME: config },
  };
  return connected(new Client(INFO, options), new StdioClientTransport({ ...launch, stderr: "ignore" }));
}

/** A hand-written client: it sends no MCP header and no Accept. */
export function rawClient(url, params = {}) {
  const ask = async (method, more) =>
    (await send(url, { body: rpc(method, { ...more, ...params }) })).json.result;
  return { listTools: () => ask("tools/list", {}), callTool: (call) => ask("tools/call", call) };
}

export const callerOf =
  (client) =>
  async (name, args = {}) =>
    (await client.callTool({ name, arguments: args })).structuredContent;

export const defineVerb = (name, more = {}) => ({
  kind: "action.define",
  name,
  cost: 1,
  effects: [],
  ...more,
});
