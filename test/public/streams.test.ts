import { once } from "node:events";
import { Writable } from "node:stream";
import { afterEach, expect, test, vi } from "vitest";
import { HEARTBEAT_MS, Hub, STALLED_HEARTBEATS } from "../../src/http/streams/hub.ts";
import { HELD } from "../../src/world/limits.ts";
import { nameWorld } from "../support/laws.ts";
import { scene } from "../support/scene.ts";
import { testWorld } from "../support/world.ts";
import { served } from "./served.ts";
import { storied } from "./storied.ts";

afterEach(() => vi.useRealTimers());

const lastTickFrame = ({ world }) => `${world.public.cursor}.5`;
const tagOf = ({ world }) => world.state.world.id.slice(0, 8);

function framesOf(events, isWanted = (_event) => true) {
  return events.flatMap((event) => {
    const { id, tick, type, data } = event;
    const closing = {
      id: `${id}.5`,
      event: "tick",
      data: { world: expect.any(String), tick, horizon: data.horizon, cursor: id },
    };
    return [
      ...(isWanted(event) ? [{ id: `${id}`, data: event }] : []),
      ...(type === "tick.closed" ? [closing] : []),
    ];
  });
}

test("the feed goes from the past into the present, by class, with a frame after each tick", async () => {
  const { world, site, people } = await storied();
  const { cursor } = await site.json("/state");
  const paths = [
    "/feed?after=0",
    "/feed?after=0&classes=spatial",
    "/feed?after=0&classes=governance",
    "/feed",
  ];
  const [both, spatial, governance, live] = await Promise.all(paths.map((path) => site.stream(path)));
  await people[2].call("speak", { text: "more" });
  await world.tick(5);

  const events = await site.all("/events?limit=1000");
  const end = lastTickFrame(world);
  expect(await both.until(end)).toEqual(framesOf(events));
  expect(await spatial.until(end)).toEqual(framesOf(events, (event) => event.class === "spatial"));
  expect(await governance.until(end)).toEqual(framesOf(events, (event) => event.class === "governance"));
  expect(await live.until(end)).toEqual(framesOf(events.slice(cursor)));
  expect(await live.textUntil("id: ")).toBe(`: connected\n\nid: ${cursor}@${tagOf(world)}\n\n`);
  expect(Object.fromEntries(live.response.headers)).toMatchObject({
    "content-type": "text/event-stream",
    "access-control-allow-origin": "*",
  });
});

test("a feed broken after any frame resumes with the next, whatever its URL says", async () => {
  const { world, people } = await scene(["Ada"], { feed_lag: 1 });
  await people[0].speak({ text: "hello" });
  await world.tick(3);
  const site = await served(world);
  const end = lastTickFrame(world);
  const frames = await (await site.stream("/feed?after=0")).until(end);
  expect(frames.filter(({ event }) => event === "tick").length).toBe(3);
  for (const [index, { id }] of frames.slice(0, -1).entries()) {
    const resumed = await site.stream("/feed?after=0", { "last-event-id": `${id}@${tagOf(world)}` });
    expect(await resumed.until(end), id).toEqual(frames.slice(index + 1));
  }
  expect((await site.get("/feed", { "last-event-id": "soon" })).status).toBe(400);
});

test("a reader who was following another world is refused, whether it is behind this one or ahead", async () => {
  const [old, next] = [await testWorld(), await testWorld({ seed: "another" })];
  await old.tick(2);
  await next.tick();
  const [oldSite, site] = [await served(old), await served(next)];
  const { world } = await oldSite.json("/state");
  const feed = await oldSite.stream(`/feed?after=0&world=${world}`);
  expect((await feed.until(lastTickFrame(old))).at(-1).data.world).toBe(old.world.state.world.id);
  const ids = (await feed.textUntil(`id: ${lastTickFrame(old)}@`)).match(/(?<=^id: ).*/gm);
  for (const path of ["/feed", "/listen"]) {
    const asked = [
      site.get(`${path}?world=${world}`),
      ...ids.map((id) => site.get(path, { "last-event-id": id })),
    ];
    for (const response of await Promise.all(asked))
      expect([response.status, (await response.json()).code]).toEqual([409, "other_world"]);
  }
});

test("OpenAPI describes a tick frame", async () => {
  const { paths } = await (await served(await testWorld())).json("/openapi.json");
  const [, frame] = paths["/feed"].get.responses[200].content["text/event-stream"].schema.anyOf;
  expect(frame.required).toEqual(["world", "tick", "horizon", "cursor"]);
});

test("a reader who is ahead of this server is told why, and to come back", async () => {
  const site = await served(await testWorld());
  const response = await site.get("/feed", { "last-event-id": "2" });
  expect([response.status, await response.text()]).toEqual([
    200,
    ": there is no event 2 here yet: the newest is 1\nretry: 1000\n\n",
  ]);
});

test("/listen gives the last 20 items of the Record, then each new one, and resumes", async () => {
  const { world, enact } = await scene(["Ada"]);
  const site = await served(world);
  for (let count = 0; count < 12; count++) {
    await enact(nameWorld(`Name ${count}`));
    await world.tick();
  }
  const listening = await site.stream("/listen");
  await enact(nameWorld("Last"));
  const record = framesOf(await site.all("/events?record=true"));
  expect(record.slice(-2).map(({ data }) => data.type)).toEqual(["proposal.filed", "proposal.enacted"]);
  expect(await listening.until(record.at(-1).id)).toEqual(record.slice(-22));
  const resumed = await site.stream("/listen", { "last-event-id": record[1].id });
  expect(await resumed.until(record.at(-1).id)).toEqual(record.slice(2));
});

test("a quiet stream has heartbeats, and ends cleanly when the server closes", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const world = await testWorld();
  const site = await served(world);
  const sent = `: connected\n\nid: 1@${tagOf(world)}\n\n: heartbeat\n\n`;
  const feed = await site.stream("/feed");
  const whole = (await site.get("/feed")).text();
  vi.advanceTimersByTime(HEARTBEAT_MS);
  expect(await feed.textUntil(": heartbeat")).toBe(sent);
  vi.useRealTimers();
  await site.close();
  expect(await whole).toBe(sent);
});

/** Stands in for a socket. A stalled one never takes what it is given. */
function socket({ stalled }) {
  const writable = new Writable({
    highWaterMark: 1,
    write(chunk, _encoding, done) {
      writable.emit("chunk", chunk);
      if (!stalled) setImmediate(done);
    },
  });
  return writable;
}

test("readers share each chunk, and a stalled one holds a single chunk until it is dropped", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const world = await testWorld();
  const view = world.world.public;
  const hub = new Hub(view);
  const sockets = [true, false, false].map((stalled) => socket({ stalled }));
  const [stalled, healthy] = sockets;
  for (const each of sockets) hub.join(each, "reader", "all", view.cursor);

  const first = Promise.all(sockets.map((each) => once(each, "chunk")));
  await world.tick();
  const chunks = (await first).flat();
  expect(new Set(chunks).size).toBe(1);

  for (let beats = 1; beats <= STALLED_HEARTBEATS; beats++) {
    await Promise.all([once(healthy, "chunk"), world.tick()]);
    expect([stalled.destroyed, stalled.writableLength]).toEqual([false, chunks[0].length]);
    vi.advanceTimersByTime(HEARTBEAT_MS);
  }
  expect([stalled.destroyed, healthy.destroyed, hub.seats.heldBy("reader")]).toEqual([true, false, 2]);
  hub.close();
});

test("one address may hold only so many streams, and gets a place back by closing one", async () => {
  const site = await served(await testWorld(), { rateLimit: true });
  const streams = [];
  for (let count = 0; count < HELD.streams.each; count++) streams.push(await site.stream("/feed"));
  expect(streams.at(-1).response.status).toBe(200);
  expect(await site.json("/listen")).toMatchObject({ code: "rate_limited" });
  await streams[0].close();
  await expect.poll(async () => (await site.stream("/feed")).response.status, { timeout: 60_000 }).toBe(200);
});
