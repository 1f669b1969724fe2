/** Twin worlds in which different things happen out of sight must look the same until that is released. */
import { expect, test, vi } from "vitest";
import { TOOL_NAMES } from "../../src/library/tools.ts";
import { Ticker } from "../../src/world/ticker.ts";
import { dice } from "../support/dice.ts";
import { nameWorld, setParam, type, v, verb } from "../support/laws.ts";
import { scene, shifted } from "../support/scene.ts";
import { accepted } from "../support/world.ts";
import { everyUrl, samplesFor, served } from "./served.ts";
import { recordsOf } from "./storied.ts";

const HIDEOUT = { x: 50, y: 50, z: 50 };
const POST = { x: 8, y: 8, z: 8 };
const STREAMS = ["/listen", "/feed", "/feed?classes=spatial", "/feed?classes=governance", "/feed?after=0"];

const nothingNear = (find) => ({
  let: [{ name: "found", find, near: v("args.at"), within: 8, pick: "count" }],
  params: { at: { type: "vec" } },
  require: [{ that: { "==": [v("found"), 0] }, else: "Something is there." }],
});

const LAW = [
  type("hut", { hoard: { type: "int", visibility: "veiled" } }),
  verb("build", {
    cost: 1,
    params: { hoard: { type: "int" }, count: { type: "int", min: 1, max: 40 } },
    effects: [
      {
        effect: "create",
        type: "hut",
        at: v("self.position"),
        fields: { hoard: v("args.hoard") },
        repeat: v("args.count"),
      },
    ],
    standing: { notoriety: 3 },
  }),
  verb("give", {
    cost: 0,
    params: { to: { type: "ref", to: "agent" }, amount: { type: "int", min: 0 } },
    effects: [
      { effect: "transfer", field: "currency", from: v("self"), to: v("args.to"), amount: v("args.amount") },
    ],
  }),
  verb("beg", {
    cost: 0,
    params: { of: { type: "ref", to: "agent" } },
    require: [{ that: { ">": [v("args.of.currency"), 25] }, else: "They are poor." }],
    effects: [{ effect: "emit", text: "Alms?", to: v("self") }],
  }),
  ...["hut", "mark"].map((find) =>
    verb(`dowse_${find}`, {
      cost: 0,
      ...nothingNear(find),
      effects: [{ effect: "emit", text: "Bare.", to: v("self") }],
    }),
  ),
];

/** Ada watches from afar. The twins have the same past, long enough to fill a segment. */
async function twin(feed_lag, seed) {
  const params = { feed_lag, drift_max: 3, drift_spawn_ticks: 3, witness_tenure_min: 1 };
  const { world, people, enact, place, landscape } = await scene(["Ada", "Bo", "Cy", "Di"], params);
  const [ada, ...hidden] = people;
  await landscape("vantage");
  await enact(LAW);
  await place([ada, POST], ...hidden.map((person, index) => [person, shifted(HIDEOUT, index)]));
  await world.tick(136);
  await world.world.store.packed();
  const site = await served(world);
  const streams = await Promise.all(STREAMS.map((path) => site.stream(path)));
  return { world, ada, hidden, enact, site, streams, d: dice(seed) };
}

/** Each makes the same number of records in both twins, which is disclosed. What is in them is up to the dice. */
async function doHiddenThings({ hidden, d }) {
  for (const self of [...hidden, ...hidden, ...hidden]) {
    const other = d.pick(hidden.filter((person) => person !== self));
    const text = "x".repeat(d.int(1, 280));
    const { position } = await self.whoami();
    const along = (axis) => Math.max(-4, Math.min(4, HIDEOUT[axis] + d.int(-3, 3) - position[axis]));
    const outcome = await d.either(
      () => self.act({ verb: "move", delta: { x: along("x"), y: along("y"), z: along("z") } }),
      () => self.act({ verb: "mark", text }),
      () => self.act({ verb: "build", hoard: d.int(0, 999), count: d.int(1, 40) }),
      () => self.act({ verb: "give", to: other.name, amount: d.int(1, 9) }),
      () => self.act({ steps: [{ verb: "wait" }, { verb: "build", args: { hoard: 1, count: 1 } }] }),
      () =>
        self.speak({ text: text.repeat(7), ...d.pick([{}, { broadcast: true }, { target: other.name }]) }),
    );
    if (!outcome.ok) accepted(await self.speak({ text }));
  }
}

/** Every tool, aimed at what is hidden. Acts that reach out of sight are dry runs: a real one's outcome is disclosed. */
function probes({ world, hidden }, ids) {
  const { tick } = world.state.clock;
  const acts = [
    { verb: "leap", to: HIDEOUT },
    { verb: "leap", to: shifted(HIDEOUT, 1) },
    { verb: "dowse_hut", at: HIDEOUT },
    { verb: "dowse_mark", at: HIDEOUT },
    ...hidden.map(({ name }) => ({ verb: "beg", of: name })),
    {
      steps: [
        { verb: "leap", args: { to: HIDEOUT } },
        { verb: "mark", args: { text: "mine" } },
      ],
    },
  ];
  const intents = hidden.flatMap(({ id }) => world.state.intentsOf(id).map((intent) => intent.id));
  return {
    whoami: [{}],
    rules: [{}, { path: "types" }],
    docket: [{}],
    history: [
      { order: "desc" },
      { scope: "mine" },
      { actor: "Bo", order: "desc" },
      ...ids.map((entity) => ({ entity })),
    ],
    observe: [{}, { map: true }, { t: tick - 1 }, { t: tick }],
    act: [
      ...acts.map((args) => ({ ...args, dryRun: true })),
      ...ids.map((to) => ({ verb: "give", to, amount: 1 })),
      ...intents.map((cancel) => ({ cancel })),
      { verb: "wait" },
    ],
    inspect: ["Bo", "Cy", "Di", ...ids, ...intents].map((target) => ({ target })),
    propose: [
      { patch: type("hut"), dryRun: true },
      { patch: { kind: "revert", proposalId: 3 }, dryRun: true },
    ],
    vote: [{ proposalId: 1, position: "for" }],
    speak: [
      { text: "Anybody?", broadcast: true },
      { text: "Bo?", target: "Bo" },
    ],
  };
}

/** Some entities that are in one twin and not in the other. */
function hiddenIds(twins) {
  const [a, b] = twins.map(({ world }) => [...world.state.tables.entities.keys()]);
  return [...a.filter((id) => !b.includes(id)).slice(0, 2), ...b.filter((id) => !a.includes(id)).slice(0, 2)];
}

async function compareTools(twins) {
  const calls = probes(twins[0], hiddenIds(twins));
  expect(Object.keys(calls)).toEqual([...TOOL_NAMES]);
  for (const tool of TOOL_NAMES) {
    for (const args of calls[tool]) {
      const ask = async ({ world, ada }) =>
        JSON.stringify([await world.call(tool, args), await ada[tool](args)]);
      expect(await ask(twins[0]), `${tool} ${JSON.stringify(args)}`).toBe(await ask(twins[1]));
    }
  }
}

/** The URLs at which the twins differ. Only the chain's own hashes, seals and signatures are let off. */
async function differences(twins) {
  const urls = await everyUrl(twins[0].site, samplesFor(twins[0].world, hiddenIds(twins), "50,50,50,8"));
  const [a, b] = await Promise.all(
    twins.map(async ({ world, site }) => {
      const chain = new Set(
        (await recordsOf(world)).flatMap(({ hash, seal, signature }) => [hash, seal, signature]),
      );
      const answers = [];
      for (const [url, accept] of [...urls.map((url) => [url, "*/*"]), ["/metrics", "text/plain"]]) {
        const { statusCode, headers, body } = await site.app.inject({ url, headers: { accept } });
        const masked = body.replace(/[0-9a-f]{64,}/g, (hex) => (chain.has(hex) ? "chain" : hex));
        const etag = masked === body ? headers.etag : "of a hash";
        answers.push([url, JSON.stringify([statusCode, { ...headers, date: "", etag }, masked])]);
      }
      return answers;
    }),
  );
  return a.filter(([, answer], index) => answer !== b[index][1]).map(([url]) => url);
}

async function compareStreams(twins) {
  const [a, b] = await Promise.all(
    twins.map(async ({ world, enact, streams }) => {
      await enact(nameWorld("The fence"));
      const view = world.world.public;
      const lastClose = view.tick(view.state.clock.tick - 1).cursor;
      const endOf = (path) => (path.includes("spatial") ? `id: ${lastClose}.5@` : `id: ${view.cursor}@`);
      return Promise.all(streams.map((stream, index) => stream.textUntil(endOf(STREAMS[index]))));
    }),
  );
  expect(a).toEqual(b);
}

/** A thousand tick lengths pass on the real clock, with nobody there. */
async function lieDormant({ world }) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  const ticker = new Ticker(world.world, { tickMs: 1000 });
  ticker.start();
  await vi.advanceTimersByTimeAsync(1_000_000);
  ticker.stop();
  vi.useRealTimers();
}

const lagBecomes = (lag) => (each) => each.enact(setParam("feed_lag", lag));

// `sealedFor` counts the closes that the first hidden tick outlasts.
test.each([
  { when: "the lag stays", lag: 3, sealedFor: 3 },
  { when: "the lag is 0", lag: 0, sealedFor: 0 },
  { when: "the lag is raised in that tick", lag: 1, sealedFor: 4, within: lagBecomes(4) },
  { when: "the lag is raised from 0", lag: 0, sealedFor: 2, within: lagBecomes(2) },
  { when: "the lag is lowered to 0 in that tick", lag: 3, sealedFor: 3, within: lagBecomes(0) },
  { when: "the lag is lowered afterwards", lag: 4, sealedFor: 4, afterwards: lagBecomes(1) },
  { when: "the world lies dormant", lag: 2, sealedFor: 2, afterwards: lieDormant },
])(
  "nothing hidden shows before its release when $when",
  async ({ when, lag, sealedFor, within, afterwards }) => {
    const twins = [await twin(lag, `${when}/a`), await twin(lag, `${when}/b`)];
    const both = async (work) => {
      for (const each of twins) await work?.(each);
    };
    await both(doHiddenThings);
    await both(within);
    await compareTools(twins);
    for (let closes = 0; closes < sealedFor; closes++) {
      await both(({ world }) => world.tick());
      if (closes === 0) await both(afterwards);
      await both(doHiddenThings);
      await compareTools(twins);
    }
    // This is the last moment before the release, with hidden things in closed ticks and in the open one.
    expect(await differences(twins)).toEqual([]);
    await compareStreams(twins);

    await both(({ world }) => world.tick());
    const [a, b] = await Promise.all(twins.map(({ site }) => site.text("/feed/spatial?order=desc")));
    expect(a).not.toBe(b);
  },
);

test("the comparison does see a difference, once there is one to see", async () => {
  const twins = [await twin(0, "a"), await twin(0, "b")];
  for (const each of twins) {
    await doHiddenThings(each);
    await each.world.tick();
  }
  expect(await differences(twins)).toEqual(
    expect.arrayContaining(["/state", "/map", "/map.svg", "/log", "/snapshots"]),
  );
  await expect(compareTools(twins)).rejects.toThrow();
  await expect(compareStreams(twins)).rejects.toThrow();
});
