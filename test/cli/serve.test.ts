import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import Fastify from "fastify";
import { expect, onTestFinished, test, vi } from "vitest";
import { logging } from "../../src/http/logging.ts";
import { readEndpoint } from "../../src/world/endpoint.ts";
import { connect } from "../support/client.ts";
import { serve } from "../support/command.ts";
import { accepted, arrive } from "../support/world.ts";
import { failure, json, lines, output, playedFolder } from "./support.ts";

const PATIENT = { timeout: 30_000 };
const NEVER = ["--tick-ms", "86400000"];
const pulse = async (url) => (await fetch(`${url}/pulse`)).json();
const withAda = async (world) => ({ sessionToken: (await world.register("Ada")).sessionToken });

test("serve prints a host config that works, and leaves no endpoint once stopped", async () => {
  const { beside } = await playedFolder();
  const dir = beside("new");
  const server = await serve(dir);
  await expect.poll(server.output, PATIENT).toContain("mcpServers");
  expect(JSON.parse(lines(server.output()).at(-1))).toEqual({
    mcpServers: { agora: { type: "http", url: `${server.url}/mcp` } },
  });
  expect((await arrive((await connect(server.url)).call, "Ada")).grant.founder).toBe(true);
  expect(await readEndpoint(dir)).toBe(server.url);
  expect(await server.stop("SIGINT")).toBe(0);
  expect(existsSync(join(dir, "endpoint.json"))).toBe(false);
});

test("a second writer is refused by name, and a crash leaves neither a lock nor an endpoint", async () => {
  const { dir } = await playedFolder();
  const first = await serve(dir);
  for (const args of [
    ["serve", dir, "--port", "0"],
    ["close", dir, "--yes"],
  ])
    expect(await failure(args)).toContain(`already has a writer: process ${first.child.pid} on`);
  expect(await readEndpoint(dir)).toBe(first.url);

  await first.stop("SIGKILL");
  expect(existsSync(join(dir, "endpoint.json"))).toBe(true);
  expect(await readEndpoint(dir)).toBeUndefined();
  const second = await serve(dir);
  expect(await readEndpoint(dir)).toBe(second.url);
});

test("a taken port is an error", async () => {
  const { dir, beside } = await playedFolder();
  const { port } = new URL((await serve(dir)).url);
  expect(await failure(["serve", beside("other"), "--port", port])).toContain("the port is taken");
});

test("a genesis is refused for a world that began from another, and taken for one that began from it", async () => {
  const { beside } = await playedFolder();
  const [dir, reseeded] = [beside("lab"), beside("reseeded.json")];
  await output("init", dir, "--genesis", "sandbox");
  writeFileSync(reseeded, '\ufeff{"extends": "sandbox",\r\n"seed": "other"}');
  const refusal = (genesis) => failure(["serve", dir, "--port", "0", "--genesis", genesis]);
  expect(await refusal("agora")).toContain("another genesis: params.feed_lag differs.");
  expect(await refusal(reseeded)).toContain("another genesis: space.seed differs.");
  expect(await (await serve(dir, "--genesis", "sandbox")).stop()).toBe(0);
});

test("SIGTERM answers a waiting call, ends a stream, drops a stalled client and exits 0", async () => {
  const { dir } = await playedFolder();
  const server = await serve(dir, ...NEVER);
  const ada = await arrive((await connect(server.url)).call, "Ada");
  const stream = (await fetch(`${server.url}/listen`)).text();
  const stalled = createConnection(Number(new URL(server.url).port), "127.0.0.1").on("error", () => {});
  stalled
    .resume()
    .write(
      "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{",
    );
  const dropped = once(stalled, "close");
  const waiting = ada.act({ verb: "wait", await: true });
  await expect.poll(async () => (await ada.whoami()).intents.length, PATIENT).toBe(1);

  expect(await server.stop()).toBe(0);
  expect(await waiting).toMatchObject({ ok: true, status: "queued" });
  expect(await stream).toContain("world.created");
  await dropped;
});

test("a read-only world offers six tools, writes nothing and closes no tick", async () => {
  const { dir, sessionToken } = await playedFolder({}, async (world) => {
    const absent = await withAda(world);
    await world.tick();
    await world.register("Present");
    return absent;
  });
  const before = await json("verify", dir);
  const server = await serve(dir, "--read-only", "--tick-ms", "1");
  const { client, call } = await connect(server.url, { token: sessionToken });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join()).toBe("whoami,rules,docket,history,observe,inspect");
  expect(await call("observe", { await: true })).toMatchObject({ ok: true, tick: 1 });
  const stranger = await connect(server.url);
  expect((await stranger.call("whoami", { intent: "register", name: "Bo" })).code).toBe("read_only");
  expect(await failure(["steward", "halt", "why", dir])).toContain("is served read-only");
  expect(await server.stop()).toBe(0);
  expect((await json("verify", dir)).hash).toBe(before.hash);
});

test("in lockstep a tick waits for everyone who is present in it or was in the one before", async () => {
  const { dir } = await playedFolder();
  const { url } = await serve(dir, "--lockstep", ...NEVER);
  const { call } = await connect(url);
  const [ada, bo] = [await arrive(call, "Ada"), await arrive(call, "Bo")];
  const ticks = [];
  for (const inhabitant of [ada, bo, ada, bo]) {
    accepted(await inhabitant.act({ done: true }));
    ticks.push((await pulse(url)).tick);
  }
  expect(ticks).toEqual([0, 1, 1, 2]);
});

test("in lockstep the deadline closes a tick that somebody never finishes", async () => {
  const { dir } = await playedFolder({}, withAda);
  const { url } = await serve(dir, "--lockstep", "--tick-ms", "50");
  await expect.poll(async () => (await pulse(url)).tick, PATIENT).toBe(1);
});

test("--public-url names the world in receipts, and --allow-origin lets a page call it", async () => {
  const { dir } = await playedFolder();
  const origins = [
    "--allow-origin",
    "https://a.example/,https://b.example",
    "--allow-origin",
    "https://C.example",
  ];
  const { url } = await serve(dir, "--public-url", "https://agora.example.org/", ...origins);
  const { grant } = await arrive((await connect(url)).call, "Ada");
  expect(grant.connection.url).toBe("https://agora.example.org/mcp");
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
  const status = async (name) => {
    const headers = { origin: `https://${name}.example`, "content-type": "application/json" };
    return (await fetch(`${url}/mcp`, { method: "POST", headers, body })).status;
  };
  expect(await Promise.all(["a", "b", "c", "d"].map(status))).toEqual([200, 200, 200, 403]);
  expect((await json("steward", "halt", "why", dir)).halted).toBe(true);
});

const logged = (server) =>
  lines(server.output())
    .filter((line) => line.startsWith('{"level"'))
    .map((line) => JSON.parse(line));

test("even at its most talkative, the log says nothing of requests", async () => {
  const { dir } = await playedFolder();
  const server = await serve(dir, "--log-level", "info");
  const ada = await arrive((await connect(server.url)).call, "Ada");
  accepted(await ada.speak({ text: "a sealed word" }));
  await fetch(`${server.url}/nowhere?token=${ada.sessionToken}`);
  await fetch(`${server.url}/events?limit=${ada.sessionToken}`);
  await server.stop();
  expect(logged(server).map(({ msg }) => msg)).toEqual([
    `Server listening at ${server.url}`,
    "serving",
    "stopping",
  ]);
});

test("a request that fails is logged by route and stack, without its URL or its message", async () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const app = Fastify(logging("warn")).get("/things/:id", () => {
    throw new TypeError("hidden\n    at hidden");
  });
  await app.inject("/things/hidden?token=hidden");
  const [[line], ...others] = write.mock.calls;
  expect(others).toEqual([]);
  expect(line).not.toContain("hidden");
  expect(JSON.parse(line)).toMatchObject({
    level: "error",
    req: { method: "GET", route: "/things/:id" },
    err: { type: "TypeError", stack: expect.stringContaining("serve.test.ts") },
  });
});

test("a segment that cannot be written is logged, and the world goes on", async () => {
  const { dir, sessionToken } = await playedFolder({ feed_lag: 0 }, async (world) => {
    await world.tick(127);
    return withAda(world);
  });
  writeFileSync(join(dir, "segments"), "in the way");
  const server = await serve(dir, "--lockstep", ...NEVER);
  const { call } = await connect(server.url, { token: sessionToken });
  accepted(await call("act", { done: true }));
  await expect
    .poll(() => logged(server), PATIENT)
    .toMatchObject([{ level: "error", cause: expect.stringContaining("EEXIST") }]);
  expect((await call("whoami")).tick).toBe(128);
});
