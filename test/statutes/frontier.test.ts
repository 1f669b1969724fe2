import { expect, onTestFinished, test } from "vitest";
import { AXES, distance } from "../../src/law/space.ts";
import { createWorld } from "../../src/library/index.ts";
import { blake3 } from "../../src/log/hash.ts";
import { perceives, sightOf } from "../../src/referee/perception.ts";
import { verifyFolder } from "../../src/verify/verify.ts";
import { dice } from "../support/dice.ts";
import { scratchFolder } from "../support/world.ts";

const TICKS = 2000;
const PLAYERS = ["Ada", "Bo", "Cy", "Di"];
const HOME = { x: 3, y: 3, z: 3 };
const WEALTH = ["currency", "ore", "gems"];

/** The only events that may change a total, and only upward. */
const MINTS = {
  currency: ["params.currency_per_tick"],
  ore: ["triggers.veins_surface", "triggers.beasts_die"],
  gems: ["triggers.veins_surface", "triggers.beasts_die"],
};

/** Verbs that undo things are rarer, so that there is time to use what the others make. */
const UNDOING =
  /^(release|withdraw_|decline|close_|leave_|discard|demolish|dismantle|dismiss|teleport|journey)/;

/** Picks verbs at random, with arguments that fit their types and are often sensible. It walks to what it picks. */
function player(state, id, ran, { int, pick, chance }) {
  const around = (cell, reach) =>
    Object.fromEntries(AXES.map((axis) => [axis, cell[axis] + int(-reach, reach)]));
  const here = () => state.body(id).position;

  function entity(type) {
    const away = ({ position }) => (position ? distance(state.law.space, here(), position) : 0);
    if (type === "anchor") {
      const anchors = state.law.space.anchors.map((anchor) => ({
        id: anchor.designation,
        position: anchor.centre,
      }));
      const [nearest, next] = anchors.sort((a, b) => away(a) - away(b));
      return { ...nearest, id: next.id };
    }
    const all = Array.from(state.entities.ofType(type), ({ row }) => row);
    const own = all.filter(({ owner }) => owner === id);
    if (own.length > 0 && type !== "agent" && chance(60)) return pick(own);
    const known = all.filter((row) => row.id !== id && (row.position || perceives(sightOf(state, id), row)));
    return pick(known.sort((a, b) => away(a) - away(b)).slice(0, 2));
  }

  const MAKERS = {
    int: ({ min = 0 }, name) =>
      name === "ticks" ? 30 : name === "revision" ? 0 : min + int(0, 1) * int(0, 1),
    bool: () => chance(80),
    string: (field) => (field.enum ? pick(field.enum) : pick(["start", "start", "salt", `n${int(0, 9)}`])),
    vec: (_, name) =>
      ["delta", "offset"].includes(name) ? around({ x: 0, y: 0, z: 0 }, 1) : around(here(), 1),
  };

  function plan() {
    const verbs = [...state.law.verbs.values()];
    const untried = verbs.filter(({ name }) => !ran.has(`verbs.${name}`));
    const isDue = untried.length > 0 && state.clock.tick > TICKS / 2 && chance(30);
    const verb = pick(isDue ? untried : verbs);
    if (!isDue && UNDOING.test(verb.name) && chance(85)) return plan();
    const args = {};
    let goal = null;
    for (const [name, field] of verb.params) {
      if (field.default !== undefined && chance(25)) continue;
      const found = field.type === "ref" ? entity(field.to) : { id: MAKERS[field.type](field, name) };
      if (!found) return plan();
      args[name] = found.id;
      goal ??= found.position;
    }
    const sealed = { seal: blake3(`${state.identity(id).name}:2:salt`), deposit: 3 };
    const fixed = { bid: sealed, unseal: { amount: 2, salt: "salt" } }[verb.name];
    return { step: { verb: verb.name, args: { ...args, ...fixed } }, goal, patience: 8 };
  }

  let current = plan();
  return () => {
    const { goal, step } = current;
    if (goal && distance(state.law.space, here(), goal) > 1 && current.patience-- > 0) {
      const beside = around(goal, 1);
      const stride = (axis) => [axis, Math.max(-4, Math.min(4, beside[axis] - here()[axis]))];
      return { verb: "move", args: { delta: Object.fromEntries(AXES.map(stride)) } };
    }
    current = chance(3) ? { step: { verb: "journey", args: { destination: around(HOME, 3) } } } : plan();
    if (step.verb === "use")
      current = { step: { verb: "answer", args: { ...step.args, option: "start", pay: 1 } } };
    if (step.verb === "strike" && chance(80)) current = { step };
    return step;
  };
}

test("2,000 ticks of random play mint only where law does, use every statute, and audit clean", async () => {
  const dir = scratchFolder();
  const params = {
    drift_max: 2,
    vein_max: 600,
    vein_ore: 6,
    vein_gem_percent: 50,
    mine_yield: 6,
    part_ore: 1,
  };
  const lively = { strike_damage: 6, beast_ticks: 2, beast_max: 30, unseal_ticks: 60, servant_deposit: 5 };
  const genesis = { extends: "frontier", seed: "lattice", params: { ...params, ...lively } };
  const local = await createWorld({ genesis, seed: "frontier", dir });
  onTestFinished(() => local.close());
  const { world } = local;
  const { state } = world;
  for (const name of PLAYERS) await local.register(name);
  const ran = new Set();
  const players = PLAYERS.map((name) => state.identity(name).id).map((id) => [
    id,
    player(state, id, ran, dice(id)),
  ]);

  const rows = new Map(state.tables.entities);
  const unlawful = [];
  const failed = [];
  const account = ({ type, rule, data, writes }) => {
    if (["intent.done", "trigger.ran"].includes(type)) ran.add(rule);
    if (type === "trigger.failed") failed.push(data.reason);
    const written = writes.filter(([table]) => table === "entities");
    for (const field of WEALTH) {
      const held = (row) => row?.fields[field] ?? 0;
      const gain = written.reduce((sum, [, id, row]) => sum + held(row) - held(rows.get(id)), 0);
      if (gain < 0 || (gain > 0 && !MINTS[field].includes(rule))) unlawful.push({ rule, field, gain });
    }
    for (const [, id, row] of written) rows.set(id, row);
  };

  for (let tick = 0; tick < TICKS; tick++) {
    for (const [identity, next] of players) {
      world.submit({ kind: "presence", identity });
      for (let turn = 0; turn < 2; turn++) world.submit({ kind: "act", identity, steps: [next()] });
      if (tick % 20 === 0) world.submit({ kind: "speak", identity, channel: "start", text: "Hello." });
    }
    world.closeTick().sealed.forEach(account);
    if (tick % 100 === 0) await world.durable();
  }

  expect(unlawful).toEqual([]);
  expect([...state.tables.entities].filter(([id, row]) => rows.get(id) !== row)).toEqual([]);
  const { verbs, triggers } = state.law;
  const rules = [
    ...[...verbs.keys()].map((name) => `verbs.${name}`),
    ...triggers.tick.map(({ id }) => `triggers.${id}`),
  ];
  expect(rules.filter((rule) => !ran.has(rule))).toEqual([]);
  expect(failed).toEqual([]);

  await local.end();
  await local.close();
  const { records, audited } = await verifyFolder(dir);
  expect(audited).toBe(records);
  expect(records).toBeGreaterThan(TICKS * PLAYERS.length);
});
