import { readFileSync } from "node:fs";
import { Compile } from "typebox/schema";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/law/limits.ts";
import { STEP_FORMS } from "../../src/referee/scenario/format.ts";
import { runScenario, showLine } from "../../src/referee/scenario/run.ts";
import { SCENARIO_SCHEMA } from "../law/published-schema.ts";
import { accepted, testWorld } from "../support/world.ts";
import { lawOf, STATUTES } from "./book.ts";

const law = lawOf({});
const v = (path) => ({ var: path });
const at = (x, y = 1, z = 1) => ({ x, y, z });
const ada = { do: "agent", name: "ada", at: at(1) };
const bob = { do: "agent", name: "bob", at: at(2) };
const move = (x, more = {}) => ({
  do: "act",
  by: "ada",
  verb: "move",
  args: { delta: at(x, 0, 0) },
  ...more,
});
const onTick = (id, effect) => ({ kind: "rule.define_trigger", id, when: "tick", effects: [effect] });
const play = (...steps) => runScenario(law, { steps }, "$");
const failures = (...steps) =>
  play(...steps)
    .lines.filter(({ ok }) => !ok)
    .map(showLine);
const NAMING = { kind: "text.set", path: "text.world_name", value: "Meridian" };

describe("a scenario", () => {
  test("tells what happened at each step, calling entities by their names", () => {
    const { passed, ticks, lines } = play(
      ada,
      bob,
      move(1, { fails: "occupied" }),
      move(9, { refused: "at most 4" }),
      move(2),
      { do: "let", let: [{ name: "next", find: "agent", near: at(0), pick: "nearest" }] },
      { do: "expect", that: v("next.currency"), is: 27 },
    );
    expect([passed, ticks]).toEqual([true, 2]);
    expect(lines.map(showLine)).toEqual([
      "steps[0]: ada stands at (1, 1, 1).",
      "steps[1]: bob stands at (2, 1, 1).",
      'steps[2]: ada\'s "move" failed at the tick: "(2, 1, 1) is occupied."',
      'steps[3]: ada\'s "move" was refused: "One move goes at most 4 cells on each axis."',
      'steps[4]: ada\'s "move" was done: ada changed position={"x":3,"y":1,"z":1}',
      'steps[5]: next is "bob".',
      "steps[6]: next.currency is 27.",
    ]);
  });

  test.each([
    [move(1), 'failed at the tick: "(2, 1, 1) is occupied." That was not expected.'],
    [move(1, { fails: "walled" }), 'Expected "walled".'],
    [move(9), "was refused"],
    [move(9, { fails: "" }), "was refused"],
    [move(2, { refused: "" }), "was admitted, but was expected to be refused."],
    [move(2, { fails: "" }), "was done, but was expected to fail"],
    [move(1, { queue: true }), "failed at the tick"],
    [{ do: "speak", by: "ada", text: "Hi", fails: "" }, "cannot fail"],
    [{ do: "tick", fails: "" }, "No trigger failed"],
    [{ do: "expect", that: v("ada.currency"), is: 3 }, "ada.currency is 25, but was expected to be 3."],
    [{ do: "expect", that: v("ada.currency") }, "expected to be true"],
    [{ do: "expect", that: { "/": [1, 0] } }, "The scenario stopped here."],
    [{ do: "hear", by: "bob", text: "Hi" }, 'bob did not hear "Hi".'],
    [{ ...bob, at: at(1) }, "(1, 1, 1) is occupied."],
  ])("does not pass when %j disappoints", (step, words) => {
    expect(failures(ada, bob, step)).toEqual([expect.stringMatching(/^steps\[2\]: /)]);
    expect(failures(ada, bob, step)[0]).toContain(words);
  });

  test("hears speech only within earshot, and only until the next step that could send any", () => {
    const hears = (by, not) => ({ do: "hear", by, text: "Hi", not });
    const far = { do: "agent", name: "far", at: at(30) };
    const speech = [ada, bob, far, { do: "speak", by: "ada", text: "Hi" }];
    expect(failures(...speech, hears("bob"), hears("far", true), { do: "tick" }, hears("bob", true))).toEqual(
      [],
    );
    expect(failures(...speech, hears("bob", true))).toHaveLength(1);
  });

  test("counts a trigger's failure against it, unless that is expected", () => {
    const broken = {
      do: "patch",
      patch: onTick("broken", { effect: "emit", text: { cat: [{ "/": [1, v("tick")] }] } }),
    };
    expect(failures(broken, { do: "tick" })).toEqual([expect.stringContaining("triggers.broken failed")]);
    expect(failures(broken, { do: "tick", fails: "zero" })).toEqual([]);
  });

  test.each([
    [[{ do: "akt" }], "$.steps[0].do", "Did you mean `act`?"],
    [[ada, move(1, { by: "adda" })], "$.steps[1].by", "Did you mean `ada`?"],
    [[ada, move(1, { refused: "", fails: "" })], "$.steps[1]", "not both"],
    [[ada, { do: "expect", that: v("ada.curency") }], "$.steps[1].that.var", "`ada.currency`"],
    [[{ ...ada, fields: { currency: "much" } }], "$.steps[0].fields.currency", "Expected an int"],
    [[{ ...ada, name: "arbiter" }], "$.steps[0].name", "is taken"],
    [[{ ...ada, name: "tick" }], "$.steps[0].name", "already means"],
    [[{ do: "place", type: "agent" }], "$.steps[0].type", "cannot create"],
    [[{ do: "patch", patch: [{ ...NAMING, valu: 1 }] }], "$.steps[0].patch[0].valu", "`value`"],
    [Array(LIMITS.trialSteps + 1).fill({ do: "tick" }), "$.steps", "At most 64"],
    [[{ do: "speak", by: "ada", text: "x".repeat(LIMITS.billBytes) }], "$", "A scenario is at most"],
  ])("that is faulty (%#) is rejected, with the path of its fault", (steps, path, words) => {
    const { ok, problems } = play(...steps);
    expect([ok, problems.map((problem) => problem.path)]).toEqual([false, [path]]);
    expect(`${problems[0].message} ${problems[0].hint}`).toContain(words);
  });

  test("sets params within their bounds, and leaves the given law as it was", () => {
    const steps = [ada, { do: "expect", that: v("ada.currency"), is: 7 }];
    expect(runScenario(law, { params: { founding_grant: 7 }, steps }, "$").passed).toBe(true);
    expect(law.entries.get("params.founding_grant").value).toBe(25);
    const { problems } = runScenario(law, { params: { feed_lag: -1, feed_lg: 1 }, steps }, "$");
    expect(problems.map(({ path }) => path)).toEqual(["$.params.feed_lag", "$.params.feed_lg"]);
  });

  test("stops at its limit of ticks", () => {
    const played = play({ do: "tick", count: LIMITS.trialTicks }, { do: "tick" });
    expect([played.passed, played.ticks]).toEqual([false, LIMITS.trialTicks]);
  });

  test("stops in the middle of a tick when its fuel is gone", () => {
    const spin = { effect: "emit", repeat: 1e9, if: { "<": [v("index"), 0] }, text: "never" };
    const patch = Array.from({ length: 32 }, (_, index) => onTick(`spin${index}`, spin));
    const { ticks, fuel, lines } = play({ do: "patch", patch }, { do: "tick" });
    expect([ticks, lines.at(-1).text]).toEqual([
      0,
      "The scenario stopped here. It used all of its 2000000 fuel.",
    ]);
    expect(fuel - LIMITS.trialFuel).toBeLessThan(100);
  });
});

describe("propose with a trial", () => {
  const { patch: mining, scenarios } = STATUTES.find(({ name }) => name === "mining");

  test("plays under the amended law, changes nothing, and tells the same whatever the world holds", async () => {
    const world = await testWorld();
    const [founder] = await world.arriveAll("Ada", "Bob");
    const census = {
      do: "expect",
      let: [{ name: "all", find: "agent", pick: "count" }],
      that: v("all"),
      is: 1,
    };
    const trial = { ...scenarios[1], steps: [...scenarios[1].steps, census] };
    const first = accepted(await founder.propose({ patch: mining, trial }));
    expect([first.trial.passed, first.trial.failures, world.state.law.version]).toEqual([true, [], 0]);
    accepted(await founder.act({ verb: "mark", text: "secret" }));
    await world.arrive("Cy");
    await world.tick(3);
    expect((await founder.propose({ patch: mining, trial })).trial).toEqual(first.trial);
    expect(world.state.tables.proposals.size).toBe(0);
  });

  test("stays under 8 KB at its longest, and still shows every step", async () => {
    const founder = await (await testWorld()).arrive("Ada");
    const steps = Array(LIMITS.trialSteps).fill({
      do: "expect",
      that: "語".repeat(150),
      is: "é".repeat(150),
    });
    const result = accepted(await founder.propose({ patch: mining, trial: { steps } }));
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(8000);
    expect([result.trial.passed, result.trial.steps.length]).toEqual([false, LIMITS.trialSteps]);
  });

  test("is refused with the path of a fault in the trial", async () => {
    const founder = await (await testWorld()).arrive("Ada");
    const { code, problems } = await founder.propose({ patch: NAMING, trial: { steps: [move(1)] } });
    expect([code, problems[0].path]).toEqual(["invalid_trial", "trial.steps[0].by"]);
  });

  test("passes the examples that `rules` and the spec give", async () => {
    const founder = await (await testWorld()).arrive("Ada");
    const { value } = accepted(await founder.rules({ path: "language.trial" }));
    expect(Object.keys(value.do)).toEqual(Object.keys(STEP_FORMS));
    expect((await founder.propose({ patch: NAMING, trial: value.example })).trial.failures).toEqual([]);
    const spec = readFileSync(new URL("../../spec/law.md", import.meta.url), "utf8");
    const [patch, trial] = [...spec.matchAll(/```json\r?\n(.*?)```/gs)].map(([, json]) => JSON.parse(json));
    expect((await founder.propose({ patch, trial })).trial.failures).toEqual([]);
    for (const kind of Object.keys(STEP_FORMS)) expect(spec).toContain(`| \`${kind}\` |`);
  });
});

test.each([
  [NAMING, 'Set text.world_name to "Meridian"'],
  [STATUTES[0].patch, `Define the verb mine, and ${STATUTES[0].patch.length - 1} more`],
  [
    { ...NAMING, path: "text.world_lore", value: "🌍".repeat(200) },
    `Set text.world_lore to "${"🌍".repeat(95)}…`,
  ],
])("a proposal with no title gets one from its rendering (%#)", async (patch, title) => {
  const founder = await (await testWorld()).arrive("Ada");
  expect((await founder.propose({ patch })).title).toBe(title);
});

test("the published schema is current, takes every statute's scenarios, and refuses a stray key", async () => {
  const json = `${JSON.stringify(SCENARIO_SCHEMA, null, 2)}\n`;
  await expect(json).toMatchFileSnapshot("../../spec/schemas/scenario.schema.json");
  const validator = Compile(JSON.parse(json));
  expect(STATUTES.flatMap(({ scenarios }) => scenarios).filter((each) => !validator.Check(each))).toEqual([]);
  expect(validator.Check({ steps: [{ ...ada, cell: at(1) }] })).toBe(false);
});

describe("a tick trigger's `otherwise`", () => {
  const shove = { effect: "move", entity: v("it"), by: at(-1, 0, 0) };
  const excuse = { effect: "emit", to: v("it"), text: v("reason") };
  const wind = (effects, otherwise) => ({
    do: "patch",
    patch: { ...onTick("wind"), each: { find: "agent" }, effects, otherwise },
  });
  const far = { ...bob, at: at(9) };
  const stands = (name, x) => ({ do: "expect", that: v(`${name}.position`), is: at(x) });

  test("runs for the match that failed, after its rollback, and knows why", () => {
    const told = (by, not) => ({ do: "hear", by, text: "outside the lattice", not });
    const after = [stands("ada", 1), stands("bob", 7), told("ada"), told("bob", true)];
    expect(failures(ada, far, wind([shove, shove], [excuse]), { do: "tick" }, ...after)).toEqual([]);
  });

  test("can fail in its turn, and is not run for want of fuel", () => {
    const spin = { ...shove, repeat: 1e9, if: false };
    expect(
      failures(ada, wind([shove, shove], [{ ...shove, by: at(-5) }]), { do: "tick", fails: "(-4, 2, 2)" }),
    ).toEqual([]);
    expect(failures(ada, wind([spin], [excuse]), { do: "tick", fails: "fuel" })).toEqual([]);
  });
});
