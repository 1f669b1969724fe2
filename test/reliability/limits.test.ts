/** Each stated limit, on real sockets. Where reaching one would take minutes, the test lowers it. */
import { once } from "node:events";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { HEARTBEAT_MS, STALLED_HEARTBEATS } from "../../src/http/streams/hub.ts";
import { atEndOfTurn } from "../../src/mcp/overload.ts";
import { DISK, HELD, MEMORY, OVERLOAD, REQUEST, TICK } from "../../src/world/limits.ts";
import { meta, rpc, send, servedWorld } from "../mcp/support.ts";
import { withLimit } from "../support/limits.ts";
import { accepted, scratchFolder, testWorld } from "../support/world.ts";
import { until } from "./server.ts";

const get = (served, path) => send(served.url + path, { method: "GET" });
const head = (line, ...headers) => [`${line} HTTP/1.1`, "Host: localhost", ...headers, "", ""].join("\r\n");
const posting = (length) => head("POST /mcp", "Content-Type: application/json", `Content-Length: ${length}`);

/** A connection that reads nothing until it is asked to. `far` is the server's end of it. */
async function dial({ app }, text = "") {
  const accepting = once(app.server, "connection");
  const socket = connect(app.server.address().port, "127.0.0.1").pause();
  onTestFinished(() => void socket.destroy());
  const closed = new Promise((resolve) => socket.on("error", () => {}).on("close", resolve));
  socket.write(text);
  async function answer() {
    let seen = "";
    socket.on("data", (chunk) => {
      seen += chunk;
    });
    socket.resume();
    await closed;
    return seen;
  }
  const [far] = await accepting;
  return { socket, far, answer, status: async () => Number((await answer()).split(" ")[1]) };
}

test("too long a body or header is refused before the rest of it is sent", async () => {
  const served = await servedWorld();
  const long = await dial(served, posting(REQUEST.bodyBytes + 1));
  expect(await long.status()).toBe(413);
  const wordy = await dial(served, `GET /health HTTP/1.1\r\nX: ${"x".repeat(REQUEST.headerBytes)}`);
  expect(await wordy.status()).toBe(431);
});

test("whoever sends nothing, half a header or half a body is let go, and a stream outlives them", async () => {
  withLimit(REQUEST, { headersMs: 300, wholeMs: 600 });
  const served = await servedWorld();
  const stream = await dial(served, head("GET /feed"));
  const slow = [];
  for (const text of ["", "POST /mcp HTTP/1.1\r\nHo", `${posting(100)}{`])
    slow.push(await dial(served, text));
  expect(await Promise.all(slow.map(({ status }) => status()))).toEqual([408, 408, 408]);
  expect(stream.far.destroyed).toBe(false);
});

test("large bodies arrive a few at a time, small ones pass them, and one that is abandoned frees its place", async () => {
  withLimit(HELD.largeBodies, { each: 2 });
  const served = await servedWorld();
  const unfinished = posting(REQUEST.bodyBytes) + " ".repeat(REQUEST.smallBodyBytes + 1);
  const holders = [await dial(served, unfinished), await dial(served, unfinished)];
  await until(() => holders.every(({ far }) => far.bytesRead === unfinished.length));
  expect(await (await dial(served, unfinished)).answer()).toMatch(
    /^HTTP\/1.1 429 .*retry-after: 1.*You have 2 large/s,
  );
  expect((await served.post(rpc("ping"), { "transfer-encoding": "chunked" })).status).toBe(200);

  holders[0].socket.destroy();
  await until(() => holders[0].far.closed);
  const large = JSON.stringify(rpc("ping")).padEnd(REQUEST.bodyBytes);
  for (let sent = 0; sent < 3; sent++) expect((await served.post(large)).json.result).toEqual({});
});

test("a connection past an address's share is closed, and one past the server's is never accepted", async () => {
  withLimit(HELD.connections, { each: 2, all: 3 });
  const direct = await servedWorld({ rateLimit: true });
  const held = [await dial(direct), await dial(direct), await dial(direct)];
  expect(held.map(({ far }) => far.destroyed)).toEqual([false, false, true]);
  held[0].socket.destroy();
  await until(() => held[0].far.closed);
  expect((await get(direct, "/health")).status).toBe(200);

  const proxied = await servedWorld({ rateLimit: true, trustProxy: true });
  for (let count = 0; count < 3; count++) expect((await dial(proxied)).far.destroyed).toBe(false);
  await expect(get(proxied, "/health")).rejects.toMatchObject({
    code: expect.stringMatching(/^(ECONNRESET|EPIPE)$/),
  });
});

test("streams run out in all, even without rate limits", async () => {
  withLimit(HELD.streams, { all: 1 });
  const served = await servedWorld();
  const { far } = await dial(served, head("GET /listen"));
  await until(() => far.bytesWritten > 0);
  expect(await get(served, "/feed")).toMatchObject({ status: 429, headers: { "retry-after": "30" } });
});

/** Makes far more public text than the kernel will buffer for a reader. */
async function flood(served, megabytes) {
  const people = [];
  for (let n = 0; n < 25; n++) people.push(await served.arrive(`N${n}`));
  for (let tick = 0; tick < megabytes / 3; tick++) {
    for (const { id } of people)
      for (let n = 0; n < 20; n++)
        accepted(served.world.submit({ kind: "speak", identity: id, text: "語".repeat(2000) }));
    await served.tick();
  }
}

test("streams asked for one behind another are all given up when their connection closes", async () => {
  withLimit(HELD.streams, { each: 3 });
  const served = await servedWorld({ rateLimit: true });
  const { far } = await dial(served, head("GET /listen").repeat(3));
  await until(() => far.bytesWritten > 0);
  await once(far.destroy(), "close");
  const opened = await Promise.all([1, 2, 3].map(() => fetch(`${served.url}/listen`)));
  await Promise.all(opened.map(({ body }) => body.cancel()));
  expect(opened.map(({ status }) => status)).toEqual([200, 200, 200]);
});

test("large answers that nobody reads use up their address's room, and small ones still come", async () => {
  withLimit(HELD.answerBytes, { each: 1_000_000 });
  const served = await servedWorld({ rateLimit: true, genesis: { params: { feed_lag: 0 } } });
  await flood(served, 3);
  const page = "/events?limit=1000";
  // The first never ends, so the second waits behind it.
  const { far } = await dial(served, head("GET /listen") + head(`GET ${page}`));
  await until(() => far.bytesWritten > 0);
  const statuses = () =>
    Promise.all([page, "/state", "/pulse"].map(async (path) => (await get(served, path)).status));
  expect(await statuses()).toEqual([429, 429, 200]);
  expect((await get(served, page)).json).toEqual({
    ok: false,
    code: "rate_limited",
    reason: "You have 1000000 bytes of answers under way already.",
  });
  await once(far.destroy(), "close");
  for (const path of [page, "/state", page]) expect((await get(served, path)).status).toBe(200);
});

test("ten stalled stream readers hold a chunk each, delay nobody, and are dropped", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const served = await servedWorld({ genesis: { params: { feed_lag: 0 } } });
  const stalled = [];
  for (let n = 0; n < 10; n++) stalled.push((await dial(served, head("GET /feed?after=0"))).far);
  await flood(served, 12);
  const last = `id: ${served.world.public.cursor}.5@`;
  let tail = "";
  for await (const chunk of (await fetch(`${served.url}/feed?after=0`)).body) {
    tail = tail.slice(-100) + Buffer.from(chunk).toString("latin1");
    if (tail.includes(last)) break;
  }
  for (const { writableLength } of stalled) {
    expect(writableLength).toBeGreaterThan(0);
    // A chunk is counted in characters, and these take three bytes each.
    expect(writableLength).toBeLessThan(256 * 1024);
  }
  vi.advanceTimersByTime((STALLED_HEARTBEATS - 1) * HEARTBEAT_MS);
  expect(stalled.map(({ destroyed }) => destroyed)).toEqual(Array(10).fill(false));
  vi.advanceTimersByTime(HEARTBEAT_MS);
  expect(stalled.map(({ destroyed }) => destroyed)).toEqual(Array(10).fill(true));
});

test("a stalled subscriber is dropped, and its place is given back", async () => {
  withLimit(HELD.subscriptions, { each: 1 });
  const served = await servedWorld();
  const [ada, bo] = [await served.arrive("Ada"), await served.arrive("Bo")];
  // Each notification repeats the id, so a long one fills the socket in a few.
  const notifications = { resourceSubscriptions: ["agora://me/changes"] };
  const body = JSON.stringify({
    ...rpc("subscriptions/listen", { notifications, _meta: meta() }),
    id: "x".repeat(900_000),
  });
  const request =
    posting(body.length).replace("\r\n", `\r\nAuthorization: Bearer ${bo.sessionToken}\r\n`) + body;
  const { far } = await dial(served, request);
  await until(() => far.bytesWritten > 0);
  let held = 0;
  await until(async () => {
    accepted(await ada.speak({ text: "Hello?" }));
    await served.tick();
    held = Math.max(held, far.writableLength);
    return far.closed;
  });
  expect(held).toBeLessThan(2 * body.length);
  const { socket } = await dial(served, request);
  expect(String((await once(socket.resume(), "data"))[0])).toContain("text/event-stream");
});

test("whoever stops reading an ordinary answer is let go", async () => {
  withLimit(REQUEST, { silenceMs: 200 });
  const served = await servedWorld();
  const { far } = await dial(served, head("GET /openapi.json").repeat(200));
  await until(() => far.destroyed);
  expect(far.bytesWritten).toBeGreaterThan(0);
});

test("while the disk is behind, calls are shed with a hint and the clock goes on", async () => {
  withLimit(OVERLOAD, { backlog: 2 });
  let [gate, open] = [Promise.resolve(), () => {}];
  const served = await servedWorld({ journal: () => gate, tickMs: 50 });
  const ada = await served.arrive("Ada");
  await until(() => served.world.public.state.clock.tick === 1);
  gate = new Promise((resolve) => {
    open = resolve;
  });
  onTestFinished(() => open());
  const first = ada.speak({ text: "One." });
  await until(() => served.world.state.clock.tick === 2);
  expect(await ada.speak({ text: "Two." })).toMatchObject({ code: "overloaded", retryAfterMs: 1000 });
  expect((await get(served, "/health")).json).toEqual({ ok: true, tick: 1 });
  open();
  accepted(await first);
  accepted(await ada.speak({ text: "Two." }));
});

test("requests that come after too long a turn are shed, but /health never is", async () => {
  const served = await servedWorld({ rateLimit: true });
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  // As if another request had come first in the turn, and had taken all of it.
  const hog = () =>
    atEndOfTurn(() => {
      now += OVERLOAD.turnMs + 1;
    });
  const statuses = async (text) =>
    (await (await dial(served, text + head("GET /health", "Connection: close"))).answer()).match(
      /(?<=HTTP\/1.1 )\d+|"overloaded"(?=,"reason)/g,
    );
  const body = JSON.stringify(rpc("tools/call", { name: "docket" }));
  served.app.server.prependListener("request", hog);
  expect(await statuses(head("GET /pulse"))).toEqual(["429", "200"]);
  expect(await statuses(posting(body.length) + body)).toEqual(["200", '"overloaded"', "200"]);
  served.app.server.off("request", hog);
  // Time that passes between turns, as in a long tick, counts against nobody.
  now += 10 * OVERLOAD.turnMs;
  expect((await get(served, "/pulse")).status).toBe(200);
});

test("on a full disk writes are refused and ticks wait, reads and repeats go on, and all resumes with room", async () => {
  const served = await servedWorld({ tickMs: 20 });
  const ada = await served.arrive("Ada");
  const first = accepted(await ada.speak({ text: "Before.", idempotencyKey: "one" }));
  const makeRoom = withLimit(DISK, { reserveBytes: Number.POSITIVE_INFINITY });
  await until(async () => (await ada.whoami()) && (await get(served, "/health")).json.diskFull);
  await served.world.durable();
  const { seq, tick } = { ...served.world.store.head, ...served.world.state.clock };

  const refused = [
    await ada.speak({ text: "During.", idempotencyKey: "two" }),
    await ada.act({ verb: "wait" }),
    await ada.propose({ patch: { kind: "text.set", path: "text.world_name", value: "Full" } }),
    await served.call("whoami", { intent: "register", name: "Bo" }),
    await served.call("whoami", { intent: "mint_session", root: ada.grant.root }),
    await served.call("whoami", { intent: "recover", recoveryCode: ada.grant.recoveryCodes[0] }),
  ];
  expect(refused).toMatchObject(Array(6).fill({ code: "disk_full", retryAfterMs: 10_000 }));
  expect(await ada.speak({ text: "Before.", idempotencyKey: "one" })).toEqual(first);
  await served.ticker.closed(100);
  expect([(await ada.observe()).tick, served.world.store.head.seq]).toEqual([tick, seq]);

  makeRoom();
  await until(async () => (await ada.speak({ text: "During.", idempotencyKey: "two" })).ok);
  await until(async () => (await get(served, "/health")).json.tick > tick);
  expect((await get(served, "/health")).json.diskFull).toBeUndefined();
});

test("a first answer is kept until enough ticks and enough time have passed, and then swept a few at a time", async () => {
  withLimit(MEMORY, { ticks: 2, sweptPerTick: 2 });
  const world = await testWorld({ dir: scratchFolder() });
  const ada = await world.arrive("Ada");
  const kept = () =>
    [...world.world.store.vault.entries()].filter(([key]) => key.includes("retry/")).length / 2;
  const say = (idempotencyKey, text = "Hello.") => ada.speak({ text, idempotencyKey });
  async function keptAfterTickAt(ms) {
    vi.spyOn(world.world.sources, "now").mockReturnValue(ms);
    await world.tick();
    return kept();
  }
  for (const key of ["a", "b", "c"]) accepted(await say(key));
  // A jump in the clock is not enough.
  expect([await keptAfterTickAt(0), await keptAfterTickAt(9 * MEMORY.ms)]).toEqual([3, 3]);
  // Nor are ticks.
  expect([await keptAfterTickAt(1), await keptAfterTickAt(MEMORY.ms - 1)]).toEqual([3, 3]);
  await world.restart();
  expect((await say("a", "Other words.")).code).toBe("key_reused");
  expect([await keptAfterTickAt(MEMORY.ms), await keptAfterTickAt(MEMORY.ms)]).toEqual([1, 0]);
  accepted(await say("a", "Other words."));
});

test("a long halt stops taking speech, but not proposals, and takes it again in the next tick", async () => {
  withLimit(TICK, { speechCharacters: 4 * 2000 });
  const world = await testWorld();
  const ada = await world.arrive("Ada");
  await world.tick();
  accepted(world.world.submit({ kind: "steward", order: "halt", text: "Repairs." }));
  const say = async () => (await ada.speak({ text: "Still here." })).code;
  expect([await say(), await say(), await say()]).toEqual([undefined, undefined, "tick_full"]);
  accepted(await ada.propose({ patch: { kind: "text.set", path: "text.world_name", value: "Halt" } }));
  accepted(world.world.submit({ kind: "steward", order: "lift", text: "" }));
  await world.tick();
  expect(await say()).toBeUndefined();
});
