/** No law may make a tick, or its record, larger than the fuel that it pays. */
import { describe, expect, test, vi } from "vitest";
import { EntityIndex } from "../../src/referee/entity-index.ts";
import { setParam, trigger, type, v, verb } from "../support/laws.ts";
import { MIDDLE, scene, shifted } from "../support/scene.ts";
import { accepted } from "../support/world.ts";

const TEXT = { type: "string" };
const lengthOf = (events) => JSON.stringify(events).length;
const fuelOf = ({ sealed }) => sealed.find((event) => event.type === "fuel.used").data;
const ofType = ({ sealed, open }, name) => [...sealed, ...open].filter((event) => event.type === name);

describe("a tick's record", () => {
  const longNames = Array.from({ length: 100 }, (_, n) => [
    `a_very_long_name_for_field_${n}`,
    { type: "int" },
  ]);

  test.each([
    ["long text", { text: { ...TEXT, default: "x".repeat(8000) } }],
    ["text that JSON escapes", { text: { ...TEXT, default: "\u0001".repeat(2000) } }],
    ["many fields", Object.fromEntries(longNames)],
  ])("grows by about two characters a fuel, for rows with %s", async (_, fields) => {
    const { world, enact } = await scene(["Ada"]);
    const print = trigger("print", "tick", { effects: [{ effect: "create", type: "page", repeat: 10 }] });
    await enact([type("page", fields), print]);
    const closed = world.world.closeTick();
    expect(ofType(closed, "trigger.ran")).toHaveLength(1);
    expect(lengthOf(ofType(closed, "trigger.ran")) / fuelOf(closed).triggerFuel).toBeCloseTo(2, 0);
  });

  test("cannot be swollen through a body, which income rewrites for nothing", async () => {
    const { world, people, enact } = await scene(["Ada"]);
    const fill = (field) =>
      verb(`fill_${field}`, {
        effects: [{ effect: "set_field", entity: v("self"), field, value: "x".repeat(8000) }],
      });
    const fields = { a: TEXT, b: TEXT, c: TEXT };
    await enact([{ kind: "schema.extend_type", type: "agent", fields }, ...Object.keys(fields).map(fill)]);
    accepted(await people[0].act({ steps: Object.keys(fields).map((field) => ({ verb: `fill_${field}` })) }));
    const closed = world.world.closeTick();
    expect(ofType(closed, "intent.failed").map(({ data }) => [data.verb, data.reason])).toEqual([
      ["fill_c", "The fields of one agent may come to 16384 characters, and no more."],
    ]);
  });

  test("cannot be swollen by defaults either", async () => {
    const { people, enact } = await scene(["Ada"]);
    const extend = (name) => ({
      kind: "schema.extend_type",
      type: "agent",
      fields: { [name]: { ...TEXT, default: "x".repeat(8000) } },
    });
    await enact([extend("a"), extend("b")]);
    expect((await people[0].propose({ patch: extend("c") })).problems).toEqual([
      {
        path: "$",
        message: "The fields of a new agent would come to 24035 characters, and the limit is 16384.",
      },
    ]);
  });

  test("holds only so much of one identity's arguments, and of a law's reasons", async () => {
    const { world, people, enact } = await scene(["Ada"]);
    const require = [{ that: { "==": [{ random: [1, 2] }, 0] }, else: "no ".repeat(600) }];
    await enact(verb("recite", { cost: 0, params: { text: TEXT }, require }));
    const recite = () => people[0].act({ verb: "recite", text: "x".repeat(8000) });
    const answers = [await recite(), await recite(), await recite(), await recite(), await recite()];
    expect(answers.map(({ code }) => code)).toEqual([...Array(4).fill(undefined), "too_long"]);
    const failed = ofType(world.world.closeTick(), "intent.failed");
    expect(failed.map(({ data }) => data.reason.length)).toEqual(Array(4).fill(1000));
  });

  test("takes large entities up to date over several ticks", async () => {
    const { world, enact } = await scene(["Ada"]);
    const print = trigger("print", "enact", { effects: [{ effect: "create", type: "page", repeat: 1100 }] });
    await enact([type("page"), print]);
    await world.tick();
    await enact({
      kind: "schema.extend_type",
      type: "page",
      fields: { text: { ...TEXT, default: "x".repeat(8000) } },
    });
    const updated = () => ofType(world.world.closeTick(), "entity.updated").length;
    expect([updated(), updated(), updated()]).toEqual([989, 111, 0]);
  });

  test("holds only so many defeats, and they do not hold up a proposal that passed", async () => {
    const names = Array.from({ length: 9 }, (_, n) => `Person ${n}`);
    const { world, people } = await scene(names, {
      quorum_floor: 1,
      open_proposals_max: 32,
      participation: 0,
    });
    await world.tick(5);
    const propose = (person) => person.propose({ patch: setParam("drift_max", 1) });
    const filed = await Promise.all(
      people.flatMap((person) => Array.from({ length: 32 }, () => propose(person))),
    );
    accepted(await people[0].vote({ proposalId: filed.at(-1).proposalId, position: "for" }));
    await world.tick(4);
    const results = () => {
      const closed = world.world.closeTick();
      return [ofType(closed, "proposal.failed").length, ofType(closed, "proposal.enacted").length];
    };
    expect([results(), results()]).toEqual([
      [256, 1],
      [31, 0],
    ]);
  });
});

describe("a search", () => {
  const looking = (near, within) =>
    verb("look", { let: [{ name: "seen", find: "pebble", near, within, pick: "count" }] });

  async function fuelToLook(look, pebbles) {
    const { world, people, enact, place } = await scene(["Ada"]);
    const at = { offset: [MIDDLE, { vec: [7, { "%": [v("index"), 8] }, { "/": [v("index"), 64] }] }] };
    const strew = trigger("strew", "enact", {
      effects: [{ effect: "create", type: "pebble", at, repeat: pebbles }],
    });
    await enact([type("pebble"), strew, look]);
    await place([people[0], shifted(MIDDLE, 2, 2, 2)]);
    accepted(await people[0].act({ verb: "look" }));
    return fuelOf(world.world.closeTick()).actFuel;
  }

  test("pays for what it looks at and does not find", async () => {
    const look = looking(v("self"), 1);
    expect((await fuelToLook(look, 404)) - (await fuelToLook(look, 4))).toBe(100);
  });

  test("pays for every ring, however empty", async () => {
    const far = (x) => looking({ x, y: 0, z: 0 }, Number.MAX_SAFE_INTEGER);
    expect((await fuelToLook(far(2 ** 50), 1)) - (await fuelToLook(far(2 ** 10), 1))).toBe(40);
  });

  test("is rehearsed for nothing only so many times", async () => {
    const { people, enact } = await scene(["Ada"]);
    const search = { name: "seen", find: "mark", near: v("self"), within: 0, pick: "count" };
    const pry = (name, repeat) =>
      verb(name, { effects: [{ effect: "emit", text: "", if: false, let: [search], repeat }] });
    await enact([pry("glance", 100), pry("stare", 1000)]);
    const isJudged = async (name) =>
      /nothing that you/.test((await people[0].act({ verb: name, dryRun: true })).verdict);
    expect([await isJudged("glance"), await isJudged("stare")]).toEqual([true, false]);
  });

  test("for witnesses stops at the nearest of a crowd", async () => {
    const { world, people } = await scene(
      Array.from({ length: 140 }, (_, n) => `Person ${n}`),
      { arrival_crowd: 100 },
    );
    const leaps = people.map((person, n) => {
      const to = shifted(MIDDLE, n % 5, Math.floor(n / 5) % 7, Math.floor(n / 35));
      return person.act({ verb: "leap", to: shifted(to, 0, -3) });
    });
    (await Promise.all(leaps)).forEach(accepted);
    await world.tick();
    accepted(await people[17].act({ verb: "mark", text: "Seen by nobody seasoned." }));
    const near = vi.spyOn(EntityIndex.prototype, "near");
    await world.tick();
    const reaches = near.mock.calls.filter(([name]) => name === "agent").map(([, , reach]) => reach);
    near.mockRestore();
    expect(reaches).toEqual([2, 4]);
  });
});

test("an act pays for the hooks that it passes over", async () => {
  const { world, people, enact } = await scene(["Ada"]);
  const fuelToWait = async () => {
    accepted(await people[0].act({ verb: "wait" }));
    return fuelOf(world.world.closeTick()).actFuel;
  };
  const before = await fuelToWait();
  const hook = (n) =>
    trigger(`hook_${n}`, "act", { verbs: ["mark"], effects: [{ effect: "emit", text: "" }] });
  await enact(Array.from({ length: 32 }, (_, n) => hook(n)));
  expect((await fuelToWait()) - before).toBe(8);
});
