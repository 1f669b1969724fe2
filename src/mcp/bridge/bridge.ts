/** Serves a world's tools on stdio. With a name, it signs every call itself, and no secret passes through. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@modelcontextprotocol/client";
import {
  type CallToolResult,
  type Tool as ListedTool,
  ProtocolError,
  Server,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { isObject, type JsonObject } from "../../log/json.ts";
import { refuse } from "../../referee/refusal.ts";
import { tidy } from "../arguments.ts";
import {
  CHANGES_URI,
  DOCKET_URI,
  INSTRUCTIONS,
  RULES_URI,
  SERVER_INFO,
  toolResult,
  WHOAMI_SHOWS,
} from "../protocol.ts";
import { Link, type LinkOptions } from "./link.ts";

const RELISTEN_MS = { least: 500, most: 15_000 };
/** A bridge lives for days, and the world says when something has changed. */
const FRESH = { cacheMode: "bypass" } as const;

function withoutSecrets(tool: ListedTool, name: string): ListedTool {
  const { sessionToken: _token, ...properties } = tool.inputSchema.properties ?? {};
  if (tool.name !== "whoami") return { ...tool, inputSchema: { ...tool.inputSchema, properties } };
  const description = `You are ${JSON.stringify(name)}, already registered, and need no token. Start here. ${WHOAMI_SHOWS}`;
  return { ...tool, description, inputSchema: { type: "object", properties: {} } };
}

/** Undefined if the call asks for something that would show a secret. */
function signedArguments(
  tool: string,
  { sessionToken: _token, ...args }: JsonObject,
): JsonObject | undefined {
  if (tool !== "whoami") return args;
  return args.intent && args.intent !== "register" ? undefined : {};
}

/** The request never left this machine, so it is safe to send again. */
function wasNotSent(error: unknown): boolean {
  return (
    error instanceof Error &&
    ((error as NodeJS.ErrnoException).code === "ECONNREFUSED" || wasNotSent(error.cause))
  );
}

async function through<Result>(
  link: Link,
  request: (client: Client) => Promise<Result>,
  again = true,
): Promise<Result> {
  const client = await link.client();
  try {
    return await request(client);
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    link.reset();
    if (again && wasNotSent(error)) return through(link, request, false);
    throw new Error(
      `The world did not answer (${(error as Error).message}), so the call may or may not have taken effect. It is safe to repeat with the same idempotencyKey.`,
    );
  }
}

async function forward(
  link: Link,
  signed: boolean,
  name: string,
  given: JsonObject,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const args = signed ? signedArguments(name, given) : given;
  if (args === undefined)
    return toolResult(
      refuse("bridged", "Your host keeps your secrets and sessions for you. Call whoami without an intent."),
    );
  const call = () => through(link, (client) => client.callTool({ name, arguments: args }, { signal }));
  try {
    let result = await call();
    if (signed && isObject(result.structuredContent) && result.structuredContent.code === "bad_token") {
      link.reset("bad_token");
      result = await call();
    }
    const { content, structuredContent, isError } = result;
    return { content, structuredContent, isError };
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    return toolResult(refuse("unreachable", (error as Error).message));
  }
}

/** Passes the world's notifications on for as long as the host is there. */
async function relay(link: Link, server: Server, uris: string[], signal: AbortSignal): Promise<void> {
  let pauseMs = RELISTEN_MS.least;
  for (let first = true; !signal.aborted; first = false) {
    try {
      const client = await link.client();
      client.setNotificationHandler("notifications/tools/list_changed", () => server.sendToolListChanged());
      client.setNotificationHandler("notifications/resources/updated", ({ params }) =>
        server.sendResourceUpdated({ uri: params.uri }),
      );
      const subscription = await client.listen(
        { toolsListChanged: true, resourceSubscriptions: uris },
        { signal },
      );
      // The law may have changed while nobody was listening.
      if (!first) await server.sendToolListChanged();
      await subscription.closed;
      pauseMs = RELISTEN_MS.least;
    } catch {
      // The world is away. Calls say so, and this tries again.
      pauseMs = Math.min(2 * pauseMs, RELISTEN_MS.most);
    }
    link.reset();
    await sleep(pauseMs, undefined, { ref: false });
  }
}

function bridgeServer(link: Link, { name }: LinkOptions, era: "modern" | "legacy"): Server {
  const server = new Server(SERVER_INFO, {
    capabilities: { tools: { listChanged: true }, resources: { subscribe: era === "modern" } },
    instructions: INSTRUCTIONS,
  });
  server.setRequestHandler("tools/list", async () => {
    const { tools } = await through(link, (client) => client.listTools(undefined, FRESH));
    return { tools: name === undefined ? tools : tools.map((tool) => withoutSecrets(tool, name)) };
  });
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
    forward(link, name !== undefined, params.name, (params.arguments ?? {}) as JsonObject, mcpReq.signal),
  );
  server.setRequestHandler("resources/list", async () => ({
    resources: (await through(link, (client) => client.listResources(undefined, FRESH))).resources,
  }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler("resources/read", async ({ params: { uri } }) => ({
    contents: (await through(link, (client) => client.readResource({ uri }, FRESH))).contents,
  }));

  const hostGone = new AbortController();
  server.onclose = () => hostGone.abort();
  void relay(link, server, era === "modern" ? [RULES_URI, DOCKET_URI, CHANGES_URI] : [], hostGone.signal);
  return server;
}

/** The SDK refuses `arguments` that are null or a string, which some hosts send. */
class ForgivingStdio extends StdioServerTransport {
  override start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      if ("method" in message && message.method === "tools/call" && message.params)
        message.params.arguments = tidy({ type: "object" }, message.params.arguments) || {};
      deliver?.(message);
    };
    return super.start();
  }
}

/** Connects first, so that a wrong URL or a taken name is an error at the start. */
export async function runBridge(options: LinkOptions): Promise<void> {
  const link = new Link(options);
  await link.client();
  serveStdio(({ era }) => bridgeServer(link, options, era), { transport: new ForgivingStdio() });
}
