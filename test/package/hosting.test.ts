/** The hosting page's own nginx config and service environment, on loopback. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { createServer } from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { start } from "../support/command.ts";
import { accepted, arrive, scratchFolder } from "../support/world.ts";
import { codeBlocks, shell } from "./support.ts";

const NAME = "agora.example.org";
const PAGE = "docs/hosting.md";

/** nginx cannot listen on port 0. */
async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Returns a `fetch` that reaches the proxy for any URL, and checks its certificate. */
async function proxyTo(upstream, dir) {
  const port = await freePort();
  const key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem";
  await shell(
    `openssl req -x509 ${key} -out fullchain.pem -subj /CN=${NAME} -addext subjectAltName=DNS:${NAME}`,
    dir,
  );
  const site = codeBlocks(PAGE, "nginx")[0]
    .replace("127.0.0.1:8787", new URL(upstream).host)
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("/etc/ssl/agora", dir);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (use) => `${use}_temp_path ${use};`,
  );
  const config = `daemon off; pid nginx.pid; events {} http { access_log off; ${temporary.join(" ")} ${site} }`;
  writeFileSync(join(dir, "nginx.conf"), config);
  // Started by root, its workers are nobody.
  chmodSync(dir, 0o755);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const nginx = spawn("nginx", ["-p", dir, "-c", "nginx.conf", "-e", "stderr"], { env, stdio: "inherit" });
  await once(nginx, "spawn");
  const exited = once(nginx, "exit");
  onTestFinished(async () => {
    nginx.kill();
    await exited;
  });

  const ca = readFileSync(join(dir, "fullchain.pem"));
  return async (url, { method, headers: given, body, signal, localAddress } = {}) => {
    const { host, pathname, search } = new URL(url);
    const headers = { ...Object.fromEntries(new Headers(given)), host };
    const target = { host: "127.0.0.1", port, servername: NAME, ca, localAddress, agent: false };
    const sent = request({ ...target, path: pathname + search, method, headers, signal });
    const [response] = await once(sent.end(body), "response");
    sent.on("error", () => {});
    return new Response(Readable.toWeb(response), { status: response.statusCode, headers: response.headers });
  };
}

async function hosted() {
  const dir = scratchFolder();
  const variables = [...codeBlocks(PAGE, "ini")[0].matchAll(/^Environment=(\w+)=(.*)$/gm)];
  const env = { ...process.env, ...Object.fromEntries(variables.map(([, name, value]) => [name, value])) };
  const server = await start(["serve", join(dir, "world"), "--port", "0", "--tick-ms", "200"], { env });
  const fetch = await proxyTo(server.url, dir);
  await expect
    .poll(async () => (await fetch(`https://${NAME}/health`)).status, { timeout: 30_000 })
    .toBe(200);
  return { server, fetch };
}

test("behind nginx, a model plays over TLS, and a stream passes at once and ends with the server", async () => {
  const { server, fetch } = await hosted();
  const stream = (await fetch(`https://${NAME}/listen`)).body.pipeThrough(new TextDecoderStream());
  let heard = "";
  const ended = (async () => {
    for await (const text of stream) heard += text;
  })();

  const client = new Client(
    { name: "test", version: "1" },
    { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  await client.connect(new StreamableHTTPClientTransport(new URL(`https://${NAME}/mcp`), { fetch }));
  onTestFinished(() => client.close());
  const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
  const ada = await arrive(call, "Ada");
  expect(ada.grant.connection.url).toBe(`https://${NAME}/mcp`);
  expect(accepted(await ada.act({ verb: "wait", await: true })).status).toBe("done");
  await expect.poll(() => heard, { timeout: 30_000 }).toContain('"Ada"');
  expect(await (await fetch(`https://${NAME}/llms.txt`)).text()).toContain(`https://${NAME}/mcp`);

  expect(await server.stop()).toBe(0);
  await ended;
});

test("behind nginx, each client has a rate limit of its own, whatever it claims to be", async () => {
  const { fetch } = await hosted();
  const register = async (n, localAddress) => {
    const params = { name: "whoami", arguments: { intent: "register", name: `N${n}` } };
    const body = JSON.stringify({ jsonrpc: "2.0", id: n, method: "tools/call", params });
    const headers = { "content-type": "application/json", "x-forwarded-for": `192.0.2.${n}` };
    const response = await fetch(`https://${NAME}/mcp`, { method: "POST", headers, body, localAddress });
    return (await response.json()).result.structuredContent;
  };
  let refusal = { ok: true };
  for (let n = 1; n < 250 && refusal.ok; n++) refusal = await register(n, "127.0.0.2");
  expect(refusal.code).toBe("rate_limited");
  expect((await register(250, "127.0.0.3")).name).toBe("N250");
});
