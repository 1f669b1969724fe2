import { gunzipSync } from "node:zlib";
import Value from "typebox/value";
import { expect, test, vi } from "vitest";
import { blake3 } from "../../src/log/hash.ts";
import { PUBLIC_RATE } from "../../src/world/limits.ts";
import { encoded } from "../log/forge.ts";
import { trigger, type } from "../support/laws.ts";
import { scene } from "../support/scene.ts";
import { testWorld } from "../support/world.ts";
import { everyUrl, samplesFor, served } from "./served.ts";
import { recordsOf, storied } from "./storied.ts";
import { WORDS } from "./story.ts";

const pluck = (items, key) => items.map((item) => item[key]);

test("every answer is what /openapi.json says that it is", async () => {
  const { world, site } = await storied();
  const { paths } = await site.json("/openapi.json");
  const answered = new Set();
  for (const [path, { get }] of Object.entries(paths)) {
    const route = path.replace(/\{(\w+)\}/, ":$1");
    for (const url of await everyUrl({ ...site, routes: [route] }, samplesFor(world))) {
      const response = await site.get(url);
      const body = await response.text();
      const media = response.headers.get("content-type").split(";")[0];
      const described = get.responses[response.ok ? 200 : `${String(response.status)[0]}XX`]?.content[media];
      expect(described, `${url} gave ${response.status} as ${media}`).toBeDefined();
      if (media === "application/json")
        expect(Value.Errors(described.schema, JSON.parse(body)), url).toEqual([]);
      if (response.ok) answered.add(path);
    }
  }
  expect(Object.keys(paths).filter((path) => !answered.has(path))).toEqual(["/listen", "/feed"]);
});

test("the pulse is the same JSON on both routes, and Prometheus text when that is asked for", async () => {
  const { site } = await storied();
  expect(await site.json("/health")).toEqual({ ok: true, tick: 136 });
  const pulse = await site.json("/pulse");
  expect(pulse).toMatchObject({
    tick: 136,
    horizon: 132,
    identities: 4,
    present: 2,
    docketDepth: 1,
    halted: false,
    version: 3,
    mcp: true,
  });
  expect(await site.json("/metrics")).toEqual(pulse);
  const text = await site.text("/metrics", {
    accept: "application/openmetrics-text;q=0.5,text/plain;version=0.0.4;q=0.4",
  });
  expect(text).toContain("# TYPE agora_horizon gauge\nagora_horizon 132\n");
});

test("the law, its history, the docket and the ballots are there to read", async () => {
  const { site } = await storied();
  const enactments = await site.all("/registry/history?limit=2", "enactments");
  expect(enactments.map(({ version, title }) => [version, title])).toEqual([
    [1, "Mining"],
    [2, "A name"],
    [3, "No name"],
  ]);
  const named = enactments[1].tick;
  const nameAt = async (query) => (await site.json(`/rules${query}`)).registry.text.world_name;
  expect([await nameAt(`?tick=${named - 1}`), await nameAt(`?tick=${named}`), await nameAt("")]).toEqual([
    null,
    "Babel",
    null,
  ]);
  expect(pluck((await site.json("/docket")).pending, "title")).toEqual(["Still open"]);
  expect(pluck(await site.all("/docket?limit=2", "resolved", "cursor"), "status")).toEqual([
    "failed",
    "applied",
    "reverted",
    "applied",
  ]);
  const { ballots } = await site.json("/proposals/4");
  expect(Object.fromEntries(ballots.map(({ name, position }) => [name, position]))).toEqual({
    Ada: "for",
    Bo: "against",
    Cy: "against",
    Di: "abstain",
  });
});

test("identities come in order of arrival, with a ledger, and witnesses are edges", async () => {
  const { site, people } = await storied();
  expect(pluck(await site.all("/identities?limit=3", "identities"), "name")).toEqual([
    "Ada",
    "Bo",
    "Cy",
    "Di",
  ]);
  const ada = await site.json("/identities/ada");
  expect(ada).toMatchObject({ id: people[0].id, founder: true });
  expect(pluck(ada.ledger, "rule")).toEqual([
    "verbs.mark",
    "params.revert_notoriety",
    ...Array(3).fill("params.enactment_fame"),
  ]);
  const { standing, edges } = await site.json("/standing?sort=notoriety&limit=1");
  expect(pluck(standing, "name")).toEqual(["Ada"]);
  expect(edges).toContainEqual({ from: people[1].id, to: people[0].id, kind: "fame", count: 1 });
  const { ticks } = await site.json("/ticks?to=2&identities=Ada");
  expect(
    ticks.map(({ tick, population, present, weights }) => [tick, population, present, weights[people[0].id]]),
  ).toEqual([
    [0, 4, 4, 1],
    [1, 4, 4, 2],
    [2, 4, 4, 3],
  ]);
  expect(pluck((await site.json("/ticks?limit=4")).ticks, "tick")).toEqual([0, 45, 90, 135]);
});

test("the map and the state show a past tick as it stood, and nothing later than the horizon", async () => {
  const { site } = await storied();
  const cy = async (t) => (await site.json(`/map?t=${t}`)).bodies.find(({ name }) => name === "Cy").position;
  const before = await cy(10);
  expect(await cy(11)).toEqual({ ...before, x: before.x + 4 });
  const map = await site.json("/map?t=135");
  expect([map.spatialTick, map.anchors.length, map.marks.map(({ fields }) => fields.text)]).toEqual([
    132,
    24,
    [WORDS],
  ]);
  expect(await site.all("/map?limit=3", "entities")).toEqual(map.entities);
  const { z } = map.marks[0].position;
  expect((await site.json(`/map?z=${z}`)).bodies).toEqual(
    map.bodies.filter(({ position }) => position.z === z),
  );
  expect(await site.text("/map.svg")).toContain("naïve 🙂 &#60;/title&#62;&#60;script&#62;&#38;");

  const ore = async (path) => {
    const { spatialTick, entities } = await site.json(path);
    return [spatialTick, entities.find(({ type }) => type === "vein").fields.ore];
  };
  expect([await ore("/state/10"), await ore("/state?tick=11")]).toEqual([
    [10, 5],
    [11, 4],
  ]);
  expect(await site.json("/state/135")).toMatchObject({ tick: 135, spatialTick: 132, version: 3 });
  const spatial = await site.all("/feed/spatial?limit=1000");
  expect((await site.json("/state/11")).spatialCursor).toBe(spatial.findLast(({ tick }) => tick === 11).id);
});

test("events are numbered without gaps, and each filter gives just what matches", async () => {
  const { site, people } = await storied();
  const events = await site.all("/events?limit=200");
  expect(pluck(events, "id")).toEqual(events.map((_, index) => index + 1));
  const { position } = (await site.json("/map")).marks[0];
  const isThere = (cell) => JSON.stringify(cell) === JSON.stringify(position);
  const filters = {
    "/history?limit=1000": () => true,
    "/feed/governance?limit=1000": (event) => event.class === "governance",
    "/events?class=spatial&limit=1000": (event) => event.class === "spatial",
    "/events?types=speech,ballot.cast&limit=5": ({ type }) => type === "speech" || type === "ballot.cast",
    "/events?actor=bo&limit=5": ({ actor }) => actor === people[1].id,
    [`/events?region=${position.x},${position.y},${position.z}`]: ({ writes, earshot }) =>
      isThere(earshot?.at) || writes.some(([, , row]) => isThere(row?.position)),
  };
  for (const [path, matches] of Object.entries(filters)) {
    expect(events.some(matches), path).toBe(true);
    expect(await site.all(path), path).toEqual(events.filter(matches));
  }
  expect(await site.all("/events?order=desc&limit=300")).toEqual(events.toReversed());
});

test("segments and /log are the log's own bytes, from any record on", async () => {
  const { world, site } = await storied();
  const records = await recordsOf(world);
  const [segment, ...others] = await site.all("/segments", "segments");
  expect([segment.firstTick, segment.lastTick, others]).toEqual([0, 127, []]);
  expect(await site.json("/segments/0/hash")).toEqual(segment);
  const response = await site.get("/segments/0");
  expect(response.headers.get("cache-control")).toBe("public, max-age=31536000, immutable");
  const bytes = new Uint8Array(await response.arrayBuffer());
  expect(blake3(bytes)).toBe(segment.hash);
  expect(gunzipSync(bytes) + (await site.text("/log"))).toBe(encoded(records, 132));
  for (const after of [
    -1,
    7,
    segment.lastSeq - 1,
    records.length - 2,
    records.length - 1,
    records.length + 5,
  ])
    expect(await site.text(`/log?after=${after}`)).toBe(
      encoded(records.slice(after + 1, after < segment.lastSeq ? segment.lastSeq + 1 : undefined), 132),
    );
  for (const after of [-1, 7, segment.lastSeq - 1, segment.lastSeq, records.length - 2])
    expect(await world.world.public.log(after, 1)).toBe(encoded([records[after + 1]], 132));
  expect(await site.text("/log?after=3&through=5")).toBe(encoded(records.slice(4, 6), 132));
  const { headers } = await site.get("/log");
  expect([headers.get("agora-seq"), headers.get("agora-horizon")]).toEqual([`${records.length - 1}`, "132"]);
});

/** A world of 3,000 entities that all change every tick. */
async function crowded(feed_lag) {
  const { world, enact } = await scene(["Ada"], { feed_lag });
  const at = { vec: Array(3).fill({ random: [0, 63] }) };
  const age = { effect: "set_field", entity: { var: "it" }, field: "age", value: { var: "tick" } };
  await enact([
    type("mote", { age: { type: "int" } }),
    trigger("sow", "tick", {
      if: { "<": [{ var: "tick" }, 30] },
      effects: [{ effect: "create", type: "mote", at, repeat: 100 }],
    }),
    trigger("age", "tick", {
      each: { name: "it", find: "mote" },
      if: { ">=": [{ var: "tick" }, 30] },
      effects: [age],
    }),
  ]);
  await world.tick(32);
  return world;
}

test("a large state is still that of its cursor, though ticks close while it is read", async () => {
  const world = await crowded(0);
  const site = await served(world);
  const whole = await site.text("/state");
  expect(JSON.parse(whole).entities.length).toBe(3001);

  const response = await site.app.inject({ url: "/state", payloadAsStream: true });
  let text = "";
  for await (const chunk of response.stream()) {
    text += chunk;
    if (world.state.clock.tick < 35) {
      await world.arrive(`Late ${world.state.clock.tick}`);
      await world.tick();
    }
  }
  expect(world.state.clock.tick).toBe(35);
  expect(text).toBe(whole);
});

test("/log does not read a large sealed part in order to withhold it", async () => {
  const world = await crowded(100);
  const records = await recordsOf(world);
  const site = await served(world);
  const read = vi.spyOn(world.world.store.archive, "recent");
  expect(await site.text(`/log?after=${records.length - 4}`)).toBe(encoded(records.slice(-3), -1));
  expect(read).not.toHaveBeenCalled();
});

test("a bad query is a 400 with its cause, and an unknown thing a 404", async () => {
  const site = await served(await testWorld());
  const refusals = [
    ["/events?limit=0", 400, "limit must be >= 1."],
    ["/events?limit=1001", 400, "limit must be <= 1000."],
    ["/events?after=1.5", 400, "after must be integer."],
    ["/events?after=", 400, "after must be integer."],
    ["/events?after=1&after=2", 400, "after must be integer."],
    ["/events?after=1e99", 400, "after must be <= 9007199254740991."],
    ["/events?region=1,2", 400, "region must be x,y,z or x,y,z,r"],
    ["/events?type=speech", 400, '/events has no parameter "type". It takes: after, limit, order, types'],
    [`/events?actor=${"a".repeat(257)}`, 400, "actor must NOT have more than 256 characters."],
    ["/standing?sort=wealth", 400, "fame, notoriety."],
    ["/map?z=-1", 400, "z must be >= 0."],
    ["/map?after=%00", 400, "after must match"],
    ["/state/soon", 400, "tick must be integer."],
    ["/log?after=-2", 400, "after must be >= -1."],
    ["/feed?classes=gossip", 400, "classes must be among governance, spatial."],
    ["/state/1", 404, "Tick 1 has not begun: it is 0."],
    ["/rules?tick=1", 404, "Tick 1 has not begun: it is 0."],
    ["/proposals/1", 404, "There is no proposal 1."],
    ["/identities/constructor", 404, 'There is no identity "constructor".'],
    ["/ticks?identities=Nobody", 404, 'There is no identity "Nobody".'],
    ["/snapshots/0", 404, "Record 0 closes no tick."],
    ["/segments/0", 404, "There is no segment 0 yet."],
    ["/nowhere", 404, 'There is no GET "/nowhere".'],
  ];
  for (const [path, status, reason] of refusals) {
    const response = await site.get(path);
    expect([response.status, await response.json()], path).toEqual([
      status,
      {
        ok: false,
        code: status === 400 ? "bad_query" : "not_found",
        reason: expect.stringContaining(reason),
      },
    ]);
  }
});

test("a world that has just begun answers every route that names nothing", async () => {
  const site = await served(await testWorld());
  const plain = site.routes.filter((route) => !/[:*]|^\/(mcp|feed|listen)?$/.test(route));
  for (const path of plain) expect((await site.get(path)).status, path).toBe(200);
  expect(await site.json("/state")).toMatchObject({
    tick: 0,
    horizon: null,
    spatialTick: null,
    cursor: 1,
    entities: [],
  });
});

test("any page may read, answers are compressed, and an ETag holds until the answer changes", async () => {
  const world = await testWorld();
  const site = await served(world);
  for (const path of ["/rules", "/state", "/log?after=-1"]) {
    const { headers } = await site.get(path, { origin: "https://example.org" });
    expect([headers.get("access-control-allow-origin"), headers.get("content-encoding")], path).toEqual([
      "*",
      "gzip",
    ]);
    const again = () => site.get(path, { "if-none-match": headers.get("etag") });
    const same = await again();
    expect([same.status, await same.text()], path).toEqual([304, ""]);
    await world.tick();
    expect((await again()).status, path).toBe(200);
  }
  expect((await site.get("/metrics", { accept: "text/plain" })).headers.get("vary")).toMatch(
    /\baccept\b(?!-)/,
  );
  const asking = { origin: "https://example.org", "access-control-request-method": "GET" };
  const preflight = await site.app.inject({ method: "OPTIONS", url: "/feed", headers: asking });
  expect(preflight.headers["access-control-allow-headers"]).toContain("last-event-id");
  expect((await site.app.inject({ method: "POST", url: "/state" })).statusCode).toBe(404);
});

test.each([
  [{ rateLimit: true }, 429],
  [{ rateLimit: true, trustProxy: true }, 200],
  [{ rateLimit: false }, 200],
])("with %o, a request past the limit from a new forwarded address gets %i", async (options, status) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  try {
    const { app } = await served(await testWorld(), options);
    const from = (address) => app.inject({ url: "/health", headers: { "x-forwarded-for": address } });
    for (let sent = 0; sent < PUBLIC_RATE.max; sent++) expect((await from("192.0.2.1")).statusCode).toBe(200);
    expect((await from("192.0.2.2")).statusCode).toBe(status);
    const { statusCode, headers } = await from("192.0.2.1");
    expect([statusCode, headers["retry-after"]]).toEqual(options.rateLimit ? [429, "10"] : [200, undefined]);
  } finally {
    vi.useRealTimers();
  }
});
