import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/law/limits.ts";
import { at } from "./plain-host.ts";
import {
  CRATE,
  extend,
  moveTier,
  param,
  resize,
  Statehouse,
  say,
  self,
  space,
  text,
  trigger,
  type,
  v,
  verb,
} from "./statehouse.ts";

const house = new Statehouse();
house.enact(CRATE);

const params = { box: { type: "ref", to: "crate" }, any: { type: "ref" } };
const box = v("args.box");
const ONE = { type: "int" };

/** Exactly one problem, at this path, whose message and hint include these words. */
function expectProblem(patch, path, words) {
  const problems = house.problems(patch);
  expect(problems).toEqual([expect.stringContaining(words)]);
  expect(problems[0].slice(0, problems[0].indexOf(": "))).toBe(path);
}

describe("a faulty expression", () => {
  test.each([
    [1.5, "", "1.5 must be a whole number"],
    [2 ** 53, "", "must be a whole number"],
    ["x".repeat(8001), "", "must be at most 8000 characters"],
    [[1], "", "only be the second operand of `in`"],
    [{}, "", "has one key"],
    [{ "+": [1, 2], "-": [1] }, "", "has one key"],
    [{ log: 1 }, ".log", 'Unknown operator "log"'],
    [{ constructor: 1 }, ".constructor", "Unknown operator"],
    [{ distanse: [self, self] }, ".distanse", "Did you mean `distance`?"],
    [{ abs: [1, 2] }, ".abs", "takes 1 operands, not 2"],
    [{ "+": ["1x", 2] }, '["+"][0]', "Expected an int, but this is a string"],
    [{ "+": ["self.currency", 2] }, '["+"][0]', 'write {"var": "self.currency"}'],
    [{ "<=": [null, 3] }, '["<="][0]', "Expected an int, but this is null"],
    [{ "!": box }, '["!"]', "Nothing is truthy"],
    [{ "==": [1, "1"] }, '["=="][1]', "compare with an int"],
    [{ "==": [1, null] }, '["=="][1]', "compare with an int"],
    [{ "==": [self, box] }, '["=="][1]', "compare with an entity of type agent"],
    [{ "==": [v("args.box.state"), "shot"] }, '["=="][1]', "Did you mean `shut`?"],
    [{ in: [v("args.any.type"), ["crate", "mork"]] }, ".in[1][1]", "Did you mean `mark`?"],
    [{ if: [true, 1, "no"] }, ".if[2]", "Expected an int"],
    [{ if: [true, 1, false, 2] }, ".if", "needs a last operand"],
    [{ cat: [[1]] }, ".cat[0]", "Expected a single value"],
    [{ as: [v("args.any"), "crat"] }, ".as[1]", "Did you mean `crate`?"],
    [{ x: 1, y: 2, z: "3" }, ".z", "Expected an int"],
    [{ var: ["self", 0] }, ".var", "takes one path"],
    [v("box"), ".var", "Did you mean `args.box`?"],
    [v("args.bax.load"), ".var", "Did you mean `args.box`?"],
    [v("args.box.loads"), ".var", "Did you mean `args.box.load`?"],
    [v("args.any.load"), ".var", 'Narrow it with {"as"'],
    [v("self.constructor.name"), ".var", 'has no field "constructor"'],
    [v("self.weight"), ".var", 'has no field "weight"'],
    [v("self.name.length"), ".var", "`self.name` is a string, which has no field"],
    [v("params.toString"), ".var", 'Unknown name "params.toString"'],
    [v("space.t"), ".var", "Choose from: x, y, z."],
    [v(""), ".var", 'Unknown name ""'],
  ])("%j", (value, path, words) => {
    expectProblem(verb({ params, let: [{ name: "it", value }] }), `$.let[0].value${path}`, words);
  });

  test("may nest to the limit and no further", () => {
    const nested = (depth) => (depth === 0 ? 1 : { abs: [nested(depth - 1)] });
    const withDepth = (depth) => house.problems(verb({ let: [{ name: "n", value: nested(depth) }] }));
    expect(withDepth(LIMITS.expressionDepth)).toEqual([]);
    expect(withDepth(LIMITS.expressionDepth + 1)).toEqual([expect.stringContaining("nests at most 32 deep")]);
  });
});

describe("a faulty binding", () => {
  const query = { name: "found", find: "crate", pick: "first" };
  test.each([
    [{ name: "self", value: 1 }, ".name", "already means something"],
    [{ name: "tick", value: 1 }, ".name", "already means something"],
    [{ name: "n" }, ".value", "`value` is missing"],
    [{ name: "n", value: v("n") }, ".value.var", 'Unknown name "n"'],
    [{ ...query, value: 1 }, ".value", 'Unknown key "value"'],
    [{ ...query, limit: 1 }, ".limit", 'Unknown key "limit"'],
    [{ ...query, find: "crates" }, ".find", "Did you mean `crate`?"],
    [{ ...query, within: 3 }, ".within", "needs `near`"],
    [{ ...query, near: self, within: -1 }, ".within", "cannot be negative"],
    [{ ...query, pick: "nearest" }, ".pick", "needs `near`"],
    [{ ...query, pick: "sum" }, ".of", "needs `of`"],
    [{ ...query, of: 1 }, ".of", "does not use `of`"],
    [{ ...query, where: v("it.load") }, ".where", "Expected a bool"],
    [{ ...query, as: "one", where: { exists: v("it") } }, ".where.exists.var", 'Unknown name "it"'],
  ])("%j", (binding, path, words) => expectProblem(verb({ let: [binding] }), `$.let[0]${path}`, words));
});

describe("a faulty effect", () => {
  const set = (entity, field, value) => ({ effect: "set_field", entity, field, value });
  const transfer = { effect: "transfer", field: "currency", from: self, to: box, amount: 1 };
  test.each([
    ["emit", "", "Expected an object with `effect`"],
    [{ effect: "teleport" }, ".effect", "Choose from: create, destroy"],
    [{ effect: "destroy" }, ".entity", "`entity` is missing"],
    [{ effect: "destroy", entity: self }, ".entity", "cannot destroy an agent"],
    [{ effect: "destroy", entity: box, as: "gone" }, ".as", 'Unknown key "as"'],
    [{ effect: "create", type: "agent" }, ".type", "cannot create an agent"],
    [{ effect: "create", type: "crate", fields: { loads: 1 } }, ".fields.loads", "Did you mean `load`?"],
    [{ effect: "create", type: "crate", fields: { load: 10 } }, ".fields.load", "must be at most 9"],
    [{ effect: "create", type: "crate", owner: box }, ".owner", "Expected an agent"],
    [{ effect: "move", entity: self }, "", "either `by` or `to`"],
    [{ effect: "move", entity: self, by: at(1), to: at(1) }, "", "either `by` or `to`"],
    [{ effect: "move", entity: v("self.anchor"), by: at(1) }, ".entity", "cannot move an anchor"],
    [set(self, "tenure", 9), ".field", "is built in"],
    [set(self, "name", "x"), ".field", "is built in"],
    [set(self, "budget", 9), ".field", "no field `budget`"],
    [set(self, "position", at(1)), ".field", "Use `move`"],
    [set(self, "owner", null), ".entity", "cannot change the owner of an agent"],
    [set(box, "inside", self), ".value", "Expected an entity of type crate"],
    [set(box, "load", null), ".value", "Expected an int"],
    [set(box, "state", "ajar"), ".value", 'must be one of "open", "shut"'],
    [{ ...transfer, field: "load" }, ".from", "no field `load` on an entity of type agent"],
    [{ ...transfer, field: "label", from: box }, ".field", "is not an int"],
    [{ ...transfer, amount: -1 }, ".amount", "cannot be negative"],
    [{ effect: "reveal", entity: box, field: "load" }, ".field", "is not veiled"],
    [{ ...say(), within: 3 }, "", "The audience is"],
    [{ ...say(), to: self, near: self, within: 3 }, "", "The audience is"],
    [{ ...say(), to: null }, ".to", "Expected an agent"],
    [{ ...say(), type: "proposal.applied" }, ".type", 'Unknown key "type"'],
    [{ ...say(), each: { find: "crate" }, repeat: 2 }, ".repeat", "not both"],
    [{ ...say(), each: { find: "crate", pick: "first" } }, ".each.pick", 'Unknown key "pick"'],
    [{ ...say(), if: { "==": [v("index"), 0] } }, '.if["=="][0].var', 'Unknown name "index"'],
    [{ ...say(), require: [{ that: true, else: 3 }] }, ".require[0].else", "Expected a string"],
  ])("%j", (effect, path, words) =>
    expectProblem(verb({ params, effects: [effect] }), `$.effects[0]${path}`, words),
  );
});

describe("a faulty patch", () => {
  const effects = [say()];
  const require = [{ that: true }];
  test.each([
    [null, "$", "Expected an object with `kind`"],
    [[], "$", "1 to 32 patches, not 0"],
    [Array(33).fill(verb({})), "$", "1 to 32 patches, not 33"],
    [[[verb({})]], "$[0]", "Expected an object"],
    [{ kind: "action.defin" }, "$.kind", "Did you mean `action.define`?"],
    [{ kind: "constructor" }, "$.kind", "Unknown kind"],
    [[verb({}), verb({})], "$[1]", "already set at $[0]"],
    [verb({}, "Fly"), "$.name", "is not a name"],
    [verb({ efects: [] }), "$.efects", "Did you mean `effects`?"],
    [verb({ cost: 0.5 }), "$.cost", "Expected a whole number"],
    [verb({ effects: Array(17).fill(say()) }), "$.effects", "At most 16"],
    [verb({ params: { steps: ONE } }), "$.params.steps", "one of `act`'s own arguments"],
    [verb({ params: { dry_run: ONE } }), "$.params.dry_run", "one of `act`'s own arguments"],
    [verb({ params: JSON.parse('{"__proto__": {"type": "int"}}') }), "$.params.__proto__", "is not a name"],
    [verb({ params: { n: { ...ONE, visibility: "veiled" } } }), "$.params.n.visibility", "Unknown key"],
    [type("crate"), "$.name", "is taken"],
    [type("warden"), "$.name", "is taken"],
    [type("t", { owner: ONE }), "$.fields.owner", "is built in"],
    [type("t", { n: { type: "float" } }), "$.fields.n.type", "Choose from: bool, int, ref, string, vec."],
    [type("t", { n: { ...ONE, maxLength: 3 } }), "$.fields.n.maxLength", "is for string fields"],
    [type("t", { n: { ...ONE, min: 2, max: 1 } }), "$.fields.n.min", "is above `max`"],
    [type("t", { n: { ...ONE, max: 1, default: 2 } }), "$.fields.n.default", "must be at most 1"],
    [type("t", { r: { type: "ref", default: "agent:ada" } }), "$.fields.r.default", "must be null"],
    [type("t", { r: { type: "ref", to: "ghost" } }), "$.fields.r.to", "Unknown type"],
    [type("t", { currency: { type: "string" } }), "$.fields.currency.type", "always an int"],
    [extend("agent", { fame: ONE }), "$.fields.fame", "is built in"],
    [extend("agent", { currency: ONE }), "$.fields.currency", "cannot be redefined"],
    [extend("agent", {}), "$.fields", "no fields to add"],
    [extend("anchor", { n: ONE }), "$.type", "Unknown type"],
    [
      extend("agent", Object.fromEntries(Array.from({ length: 128 }, (_, n) => [`f${n}`, ONE]))),
      "$.fields",
      "at most 128",
    ],
    [trigger("tick", {}), "$", "would do nothing"],
    [trigger("tick", { effects, require }), "$.require", "does not take `require`"],
    [trigger("change", { effects, require }), "$.effects", "does not take `effects`"],
    [trigger("channel", { effects, by: self }), "$.by", "does not take `by`"],
    [trigger("arrive", { effects, every: 2 }), "$.every", "It is for: tick."],
    [trigger("tick", { effects, every: 0 }), "$.every", "a whole number from 1"],
    [trigger("tick", { effects, every: v("params.drift_max") }), "$.every", "could be set below 1"],
    [trigger("tick", { effects: [say(v("self.name"))] }), "$.effects[0].text.var", 'Unknown name "self"'],
    [trigger("act", { effects, verbs: ["moev"] }), "$.verbs[0]", "Did you mean `move`?"],
    [trigger("act", { effects, verbs: [] }), "$.verbs", "The list is empty"],
    [
      trigger("act", { verbs: ["mark", "move"], effects: [say(v("args.text"))] }),
      "$.effects[0].text.var",
      "no `args` here",
    ],
    [
      trigger("change", { types: ["crate", "mark"], require: [{ that: true, else: v("after.text") }] }),
      "$.require[0].else.var",
      "Narrow it",
    ],
    [param("tick_second", 5), "$.path", "Did you mean `params.tick_seconds`?"],
    [param("tick_seconds", 0), "$.value", "must be at least 1"],
    [param("tick_seconds", "5"), "$.value", "Expected a whole number"],
    [param("threshold_l1", 271), "$.value", "must be at most 270"],
    [param("quorum_floor", 2), "$.path", "Layer 0"],
    [param("tick_seconds", 5, { min: 0, max: 9 }), "$.define", "bounds cannot be amended"],
    [param("fresh", 5, { min: 0, max: 4 }), "$.value", "must be at most 4"],
    [[param("tick_seconds", 61), param("cooling_ticks_l1", 10080)], "$", "A vote would last 614880 seconds"],
    [moveTier("params.quorum_floor", 2), "$.path", "Layer 0"],
    [moveTier("space.seed", 2), "$.path", "Layer 0"],
    [moveTier("verbs.move", 0), "$.tier", "Expected one of 1, 2"],
    [moveTier("verbs.move", 1), "$.tier", "already Layer 1"],
    [text("world_nam", "x"), "$.path", "Did you mean `text.world_name`?"],
    [text("world_name", "a\nArbiter: b"), "$.value", "no control characters or line breaks"],
    [text("world_name", "x".repeat(65)), "$.value", "at most 64 characters"],
    [text("world_name", " "), "$.value", "blank"],
    [text("world_name", 3), "$.value", "must be a string"],
    [text("anchors.zzzz.name", "x"), "$.path", "Unknown anchor"],
    [text("epithets.Nobody", "x"), "$.path", "Nobody is called"],
    [text("narrate.plaice", "x"), "$.path", "Did you mean `text.narrate.place`?"],
    [text("narrate.place", null), "$.value", "must be a string"],
    [text("narrate.place", "{secret}"), "$.value", "Choose from: position, tick."],
    [text("types.crate", "{loads}"), "$.value", "Did you mean `load`?"],
    [text("types.ghost", "boo"), "$.path", "Unknown type"],
    [resize("t", 9), "$.axis", "Choose from: x, y, z."],
    [resize("x", 1e9), "$.size", "above the most allowed, 4096"],
    [resize("x", 1), "$", "No nexus would be left"],
    [space("resize", { axis: "x", size: 70, wrap: true }), "$.wrap", "Unknown key"],
    [
      space("create_anchor", { class: "cairn", centre: at(1, 9, 9) }),
      "$.centre",
      "not lie wholly in the lattice",
    ],
  ])("%j", expectProblem);
});

test("every problem in a bill is named at once, and no slip is reported twice", () => {
  const bill = [
    type("lamp", { oil: { type: "int", colour: "red" } }),
    verb({
      cost: -1,
      let: [{ name: "lamp", find: "lamps", pick: "first" }],
      require: [{ that: { ">": [v("lamp.oil"), 0.5] } }],
      effects: [{ effect: "destroy" }, say(v("self.nme"))],
    }),
    param("feed_lag", 1001),
  ];
  expect(
    house
      .try(bill)
      .problems.map(({ path }) => path)
      .sort(),
  ).toEqual([
    "$[0].fields.oil.colour",
    "$[1].cost",
    "$[1].effects[0].entity",
    "$[1].effects[1].text.var",
    "$[1].let[0].find",
    '$[1].require[0].that[">"][1]',
    "$[2].value",
  ]);
});

test("past a hundred problems, the rest are counted", () => {
  const problems = house.problems(verb({ effects: [say({ cat: Array(150).fill(v("nothing")) })] }));
  expect([problems.length, problems.at(-1)]).toEqual([101, "$: There are 50 more problems."]);
});

test("the patches of a bill refer to each other in any order", () => {
  const bill = [
    moveTier("verbs.light", 1),
    trigger("act", { verbs: ["light"], effects: [say({ cat: [v("args.lamp.oil"), v("params.wick")] })] }),
    text("types.lamp", "a lamp with {oil}"),
    verb({ params: { lamp: { type: "ref", to: "lamp" } } }, "light"),
    extend("lamp", { oil: ONE }),
    type("lamp"),
    param("wick", 1, { min: 0, max: 1 }),
  ];
  expect(house.problems(bill)).toEqual([]);
});

test("a guard on several types reads the fields that they share", () => {
  const guard = trigger("change", {
    types: ["crate", "agent"],
    require: [{ that: { ">": [v("after.currency"), 0] } }],
  });
  expect(house.problems(guard)).toEqual([]);
});

describe("input past a limit", () => {
  const nest = (wrap) => Array.from({ length: 100_000 }).reduce(wrap, 1);
  const circle = [];
  circle.push(circle);
  test.each([
    ["lists 100,000 deep", nest((inner) => [inner]), "nests at most 128 deep"],
    ["objects 100,000 deep", nest((inner) => ({ abs: inner })), "nests at most 128 deep"],
    ["a list of a million", Array(1e6).fill(0), "at most 65536 bytes"],
    ["few characters but many bytes", "€".repeat(30_000), "at most 65536 bytes"],
    ["1e999", JSON.parse("1e999"), "too large"],
    ["a circle", circle, "nests at most"],
    ["a bigint", 1n, "must be JSON"],
  ])("%s is refused whole", (_, value, words) => expectProblem(text("world_name", value), "$", words));

  test("a full registry refuses more law, but never a repair or a bill that makes room", () => {
    const full = new Statehouse();
    const bulky = (n) => verb({ effects: Array(7).fill(say("x".repeat(8000))) }, `bulk${n}`);
    let count = 0;
    while (full.try(bulky(count)).ok) full.enact(bulky(count++));
    expect(full.problems(bulky(count))).toEqual([expect.stringContaining("limit of 2097152 bytes")]);
    const trimmed = full.enact(verb({}, "bulk0"));
    full.enact(bulky(count));
    expect(full.try({ kind: "revert", proposalId: trimmed }).isRepair).toBe(true);
    full.enact({ kind: "revert", proposalId: trimmed });
    expect(full.problems(param("proposal_cost", 1_000_000))).toEqual([]);
    expect(full.problems(verb({ effects: Array(6).fill(say("x".repeat(8000))) }, "bulk1"))).toEqual([]);
  });
});
