import { describe, expect, test } from "vitest";
import { ADA, at, BOB, failureOf, PlainHost } from "./plain-host.ts";
import { CRATE, firstLaw, param, Statehouse, say, self, space, trigger, v, verb } from "./statehouse.ts";

/** Ada stands at x = 0, Bob at 1, and three crates at 5, 2 and 9. A fourth is placeless. */
function hostUnder(...patches) {
  const house = new Statehouse();
  house.enact([CRATE, ...patches]);
  const host = new PlainHost(house.law);
  host.put("crate:a", at(5), { load: 3, label: "a" }, ADA);
  host.put("crate:b", at(2), { load: 1, label: "b", inside: "crate:a" }, BOB);
  host.put("crate:c", at(9), { load: 3, label: "c", inside: "crate:a", thing: "crate:gone" }, ADA);
  host.put("crate:d", null, { label: "d" });
  return host;
}

const act = (host, args = {}, name = "try") => failureOf(() => host.law.verbs.get(name).run(host, ADA, args));
const crateCalled = (label) => ({
  name: label,
  find: "crate",
  where: { "==": [v("it.label"), label] },
  pick: "first",
});
const CRATES = ["a", "b", "c", "d"].map(crateCalled);

/** An expression's value as text, or the reason that it fails. */
function evaluate(expression, ...patches) {
  const host = hostUnder(verb({ let: CRATES, effects: [say({ cat: [expression] })] }), ...patches);
  return act(host)?.reason ?? host.asked("emit")[0][0];
}

describe("expressions", () => {
  const BIG = Number.MAX_SAFE_INTEGER;
  test.each([
    [{ "+": [1, 2, 3] }, "6"],
    [{ "-": [5, 7] }, "-2"],
    [{ "-": 5 }, "-5"],
    [{ "*": [2, 3, -4] }, "-24"],
    [{ "/": [7, 2] }, "3"],
    [{ "/": [-7, 2] }, "-4"],
    [{ "%": [-7, 3] }, "2"],
    [{ "%": [7, -3] }, "-2"],
    [{ "/": [1, 0] }, "A number was divided by zero."],
    [{ "%": [1, 0] }, "A number was divided by zero."],
    [{ "+": [BIG, 1, -5] }, "A number overflowed."],
    [{ "*": [BIG, BIG] }, "A number overflowed."],
    [{ random: [-BIG, BIG] }, "A number overflowed."],
    [{ random: [2, 1] }, "A draw's low end is above its high end."],
    [{ min: [3, 1, 2] }, "1"],
    [{ max: [3, 1, 2] }, "3"],
    [{ abs: -3 }, "3"],
    [{ "<": [1, 2, 2] }, "false"],
    [{ "<=": [1, 2, 2] }, "true"],
    [{ ">": [2, 2] }, "false"],
    [{ ">=": [2, 2] }, "true"],
    [{ "!": true }, "false"],
    [{ if: [false, 1, true, 2, { "/": [1, 0] }] }, "2"],
    [{ if: [false, 1, 3] }, "3"],
    [{ and: [false, { "==": [v("a.inside.load"), 1] }] }, "false"],
    [{ or: [true, { "==": [v("a.inside.load"), 1] }] }, "true"],
    [{ "==": [v("self.position"), at(0)] }, "true"],
    [{ "!=": [v("b.position"), at(2, 1)] }, "true"],
    [{ "==": [v("d.position"), null] }, "true"],
    [{ "==": [v("b.inside"), v("a")] }, "true"],
    [{ in: [v("b"), [v("a"), v("c")]] }, "false"],
    [{ in: [v("a.state"), ["shut", "open"]] }, "true"],
    [{ in: ["or", "word"] }, "true"],
    [{ length: "a😀" }, "2"],
    [{ hash: "" }, "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262"],
    [{ cat: [v("a"), " ", v("a.position"), " ", v("a.inside"), " ", true] }, "crate:a (5, 0, 0) null true"],
    [{ cat: ["x".repeat(8000), "y"] }, "A text grew past 8000 characters."],
    [{ x: 1, y: v("tick"), z: v("space.z") }, "(1, 7, 64)"],
    [{ offset: [v("a"), at(-9, 1)] }, "(-4, 1, 0)"],
    [{ distance: [v("a"), at(1, 7)] }, "7"],
    [{ distance: [v("d"), self] }, "d is nowhere."],
    [{ toward: [v("a"), at(0, 9)] }, "(-1, 1, 0)"],
    [{ toward: [v("a"), at(3, 9), 4] }, "(-2, 4, 0)"],
    [{ vacant: v("b") }, "(2, 0, 1)"],
    [{ exists: v("c.thing") }, "false"],
    [{ exists: v("a.inside") }, "false"],
    [{ exists: v("b.inside") }, "true"],
    [{ as: [v("c.thing"), "agent"] }, "null"],
    [{ as: [v("c.thing"), "crate"] }, "crate:gone"],
    [v("c.thing.type"), "crate"],
    [v("c.thing.owner"), "It is gone."],
    [v("b.inside.owner.name"), "Ada"],
    [v("a.inside.load"), "a.inside is null."],
    [v("params.move_step_max"), "4"],
    [v("self.anchor"), "null"],
    [v("d.anchor"), "null"],
  ])("%j gives %s", (expression, expected) => expect(evaluate(expression)).toBe(expected));

  test("geometry takes the short way round an axis that wraps", () => {
    const wrap = space("wrap", { axis: "x", wrap: true });
    expect(evaluate({ distance: [self, at(63)] }, wrap)).toBe("1");
    expect(evaluate({ toward: [self, at(60)] }, wrap)).toBe("(-1, 0, 0)");
    expect(evaluate({ offset: [self, at(-2)] }, wrap)).toBe("(62, 0, 0)");
  });

  test("no number is ever negative zero, which a restart would lose", () => {
    const host = hostUnder(
      verb({
        let: CRATES,
        effects: [{ effect: "set_field", entity: v("a"), field: "code", value: { "*": [0, -1] } }],
      }),
    );
    act(host);
    expect(host.read("crate:a", "code")).toBe(0);
  });

  test("a param called tick or constructor is a param like any other", () => {
    const params = { tick: { type: "int" }, constructor: { type: "string" } };
    const words = { cat: [v("tick"), v("args.constructor"), v("args.tick")] };
    const host = hostUnder(verb({ params, effects: [say(words)] }, "constructor"));
    act(host, { tick: 99, constructor: "/" }, "constructor");
    expect(host.asked("emit")).toEqual([["7/99", "everyone"]]);
  });
});

describe("queries", () => {
  function ask(query, draws = []) {
    const host = hostUnder(
      verb({ let: [{ name: "found", find: "crate", ...query }], effects: [say({ cat: v("found") })] }),
    );
    host.draws = draws;
    expect(act(host)).toBeNull();
    return { host, found: host.asked("emit")[0][0] };
  }
  const load = v("it.load");

  test.each([
    [{ pick: "first" }, "crate:a"],
    [{ pick: "nearest", near: self }, "crate:b"],
    [{ pick: "nearest", near: self, within: 1 }, "null"],
    [{ pick: "count", near: self }, "3"],
    [{ pick: "count", near: v("self.anchor") }, "0"],
    [{ pick: "count", where: { "==": [v("it.inside"), null] } }, "2"],
    [{ pick: "lowest", of: load }, "crate:d"],
    [{ pick: "highest", of: load }, "crate:a"],
    [{ pick: "highest", of: load, near: at(10) }, "crate:c"],
    [{ pick: "sum", as: "box", of: v("box.load") }, "7"],
    [{ pick: "join", of: v("it.label"), near: self }, "b, a, c"],
    [{ pick: "join", of: load, where: false }, ""],
    [{ pick: "random", of: 0 }, "null"],
  ])("%j finds %s", (query, expected) => expect(ask(query).found).toBe(expected));

  test("a weighted draw gives each match a share as wide as its weight", () => {
    const drawn = [1, 3, 4, 5, 7].map((draw) => ask({ pick: "random", of: load }, [draw]).found);
    expect(drawn).toEqual(["crate:a", "crate:a", "crate:b", "crate:c", "crate:c"]);
    expect(ask({ pick: "random" }).host.asked("random")).toEqual([[1, 4]]);
  });

  test("a query's own let nests another for each candidate", () => {
    const contents = {
      name: "held",
      find: "crate",
      where: { "==": [v("it.inside"), v("box")] },
      pick: "count",
    };
    expect(ask({ as: "box", let: [contents], pick: "join", of: v("held") }).found).toBe("2, 0, 0, 0");
  });

  test("an equality on a ref goes to the index, and a bare count visits nothing", () => {
    const { host, found } = ask({ pick: "count", where: { "==": [self, v("it.owner")] } });
    expect(found).toBe("2");
    expect(host.asked("count")).toEqual([{ type: "crate", holding: { field: "owner", id: ADA } }]);
    expect(host.asked("visit")).toEqual([]);
  });

  test("the index is used inside an and, and the other tests still hold", () => {
    const where = { and: [{ "!=": [v("it.label"), "a"] }, { "==": [v("it.owner"), self] }] };
    const { host, found } = ask({ pick: "join", of: v("it.label"), where });
    expect([found, host.asked("visit")]).toEqual(["c", ["crate:a", "crate:c"]]);
  });

  test("an equality that varies with the candidate, or is inside an or, is not indexed", () => {
    const mine = { "==": [v("it.owner"), self] };
    expect(ask({ pick: "count", where: { or: [mine, { "==": [load, 1] }] } }).found).toBe("3");
    expect(ask({ pick: "count", where: { "==": [v("it.inside"), v("it.thing")] } }).found).toBe("2");
  });

  test("a draw in where is made afresh for each candidate", () => {
    expect(
      ask({ pick: "join", of: v("it.label"), where: { "==": [{ random: [0, 1] }, 1] } }, [0, 1, 0, 1]).found,
    ).toBe("b, d");
  });

  test("nearest stops at the first match", () => {
    const { host } = ask({ pick: "nearest", near: self, where: { ">": [load, 1] } });
    expect(host.asked("visit")).toEqual(["crate:b", "crate:a"]);
  });

  test("a leading test shields near and the index's key from a null", () => {
    const where = { and: [{ exists: v("self.anchor") }, { "==": [v("it.owner"), v("self.anchor.owner")] }] };
    expect(ask({ pick: "count", near: v("self.anchor.position"), where }).found).toBe("0");
  });
});

describe("effects", () => {
  function perform(...effects) {
    const host = hostUnder(verb({ let: CRATES, effects }));
    return { host, failure: act(host) };
  }
  const pay = (from, to, amount) => ({ effect: "transfer", field: "currency", from, to, amount });
  const balances = (host) => [ADA, BOB].map((id) => host.read(id, "currency"));

  test("transfer conserves, even to oneself", () => {
    expect(balances(perform(pay(self, v("b.owner"), 10)).host)).toEqual([0, 20]);
    expect(balances(perform(pay(self, self, 10)).host)).toEqual([10, 10]);
  });

  test("transfer refuses more than is held without naming the balance, and a negative amount", () => {
    expect(perform(pay(v("b.owner"), self, 11)).failure.reason).toBe(
      "There is not enough currency to transfer.",
    );
    expect(perform(pay(self, self, 11)).failure.reason).toBe("There is not enough currency to transfer.");
    expect(perform(pay(self, v("b.owner"), { "-": 1 })).failure.reason).toBe(
      "The result of `-` is negative.",
    );
  });

  test("a created entity is named for later effects, or null if its if did not hold", () => {
    const { host } = perform(
      {
        effect: "create",
        type: "crate",
        at: v("b"),
        fields: { inside: v("a") },
        owner: v("b.owner"),
        as: "made",
      },
      { effect: "create", type: "crate", if: false, as: "unmade" },
      { effect: "set_field", entity: v("made"), field: "load", value: 4 },
      say({ cat: [v("made.position"), v("made.owner"), v("made.inside"), v("made.load"), v("unmade")] }),
    );
    expect(host.asked("emit")[0][0]).toBe("(2, 0, 0)agent:bobcrate:a4null");
  });

  test("a null place or audience fails, and never falls back to everyone", () => {
    expect(perform({ effect: "create", type: "crate", at: v("d") }).failure.reason).toBe("d is nowhere.");
    expect(perform({ ...say(), to: v("d.owner") }).failure.reason).toBe("d.owner is null.");
    const reveal = { effect: "reveal", entity: v("a"), field: "code", to: v("d.owner") };
    expect(perform(reveal).failure.reason).toBe("d.owner is null.");
  });

  test("an agent behind a ref to anything still cannot be destroyed or given away", () => {
    const point = { effect: "set_field", entity: v("a"), field: "thing", value: self };
    expect(perform(point, { effect: "destroy", entity: v("a.thing") }).failure.reason).toBe(
      "Law cannot destroy an agent.",
    );
    const give = { effect: "set_field", entity: v("a.thing"), field: "owner", value: null };
    expect(perform(point, give).failure.reason).toBe("Law cannot change the owner of an agent.");
    const adopt = { effect: "set_field", entity: v("a"), field: "owner", value: v("c.thing") };
    expect(perform(adopt).failure.reason).toBe("c.thing is not an agent.");
  });

  test("move, reveal and emit hand the host what they were given", () => {
    const { host } = perform(
      { effect: "move", entity: v("a"), by: at(1, 2, 3) },
      { effect: "move", entity: v("d"), to: v("a") },
      { effect: "reveal", entity: v("a"), field: "code" },
      { ...say("near"), near: v("d"), within: 2 },
      { ...say("you"), to: self },
    );
    expect(host.asked("reveal")).toEqual([["crate:a", "code", null]]);
    expect(host.asked("emit")).toEqual([
      ["near", { near: at(6, 2, 3), within: 2 }],
      ["you", { to: ADA }],
    ]);
  });

  test("each finds its matches before it writes, nearest first, up to its limit", () => {
    const { host } = perform({
      effect: "create",
      each: { find: "crate", near: self, limit: 2 },
      type: "crate",
      at: self,
      fields: { label: v("it.label") },
    });
    expect([host.made, host.read("crate:new1", "label"), host.read("crate:new2", "label")]).toEqual([
      2,
      "b",
      "a",
    ]);
  });

  test("repeat binds index, and then come let and if", () => {
    const square = { name: "square", value: { "*": [v("index"), v("index")] } };
    const { host } = perform({
      ...say({ cat: v("square") }),
      repeat: 4,
      let: [square],
      if: { "!=": [v("square"), 1] },
    });
    expect(host.asked("emit").map(([words]) => words)).toEqual(["0", "4", "9"]);
  });

  test("an effect's require sees the writes before it, and may compute its reason", () => {
    const require = [
      { that: { ">": [v("self.currency"), 5] }, else: { cat: ["Only ", v("self.currency"), " left."] } },
    ];
    const { failure } = perform(pay(self, v("a"), 7), { ...say(), require });
    expect(failure).toMatchObject({ kind: "unmet", reason: "Only 3 left." });
  });

  test("a require without an else restates itself", () => {
    const { failure } = perform({ ...say(), require: [{ that: { ">": [v("a.load"), 5] } }] });
    expect(failure.reason).toBe("It is required that a.load > 5.");
  });

  test("a vast repeat that does nothing, or long work on text, runs out of fuel", () => {
    expect(perform({ ...say(), repeat: 1e15, if: false }).failure.kind).toBe("fuel");
    const hashing = (text) => ({ ...say(), repeat: 1000, if: { "==": [{ hash: text }, ""] } });
    expect(perform(hashing("x")).failure).toBeNull();
    expect(perform(hashing("x".repeat(8000))).failure.kind).toBe("fuel");
  });
});

describe("triggers", () => {
  test("a tick trigger lists its subjects, acts for its by, and skips a subject that has gone", () => {
    const each = { name: "box", find: "crate", where: { "==": [v("box.load"), 3] } };
    const host = hostUnder(
      trigger("tick", { every: 3, each, by: v("box.owner"), effects: [say(v("box.label"))] }),
    );
    const watch = host.law.triggers.tick.at(-1);
    expect([watch.every, watch.subjects(host)]).toEqual([3, ["crate:a", "crate:c"]]);
    host.destroy("crate:c");
    expect(["crate:a", "crate:c"].map((subject) => watch.run(host, { subject }))).toEqual([true, false]);
    expect([host.asked("actFor"), host.asked("emit")]).toEqual([[ADA], [["a", "everyone"]]]);
  });

  test("a guard reads a frozen before, and knows it for the same entity as after", () => {
    const require = [
      {
        that: { "==": [v("before.owner"), v("by")] },
        else: { cat: [v("before"), " held ", v("before.load")] },
      },
    ];
    const changed = { and: [{ exists: v("before") }, { "==": [v("before"), v("after")] }] };
    const host = hostUnder(trigger("change", { types: ["crate"], if: changed, require }));
    const [guard] = host.law.triggers.change;
    const before = structuredClone(host.row("crate:a"));
    host.set("crate:a", "load", 0);
    expect(guard.only).toEqual(new Set(["crate"]));
    expect(guard.run(host, { before: null, after: "crate:a", by: BOB })).toBe(false);
    expect(guard.run(host, { before, after: "crate:a", by: ADA })).toBe(true);
    expect(failureOf(() => guard.run(host, { before, after: "crate:a", by: BOB })).reason).toBe(
      "crate:a held 3",
    );
  });

  test("an act trigger on one verb reads its args", () => {
    const host = hostUnder(
      trigger("act", {
        verbs: ["move"],
        effects: [say({ cat: [v("verb"), v("origin.x"), v("args.delta.y")] })],
      }),
    );
    host.law.triggers.act[0].run(host, { self: ADA, verb: "move", origin: at(4), args: { delta: at(0, 2) } });
    expect(host.asked("emit")[0][0]).toBe("move42");
  });
});

describe("the core law", () => {
  test("a move goes up to move_step_max on every axis", () => {
    const host = new PlainHost(firstLaw);
    expect(act(host, { delta: at(4, 4, 4) }, "move")).toBeNull();
    expect(act(host, { delta: at(0, 0, -5) }, "move").reason).toBe(
      "One move goes at most 4 cells on each axis.",
    );
    expect(host.read(ADA, "position")).toEqual(at(4, 4, 4));
  });

  test("a standing verb and trigger follow their amended params", () => {
    const host = hostUnder(param("move_step_max", 9), param("drift_spawn_ticks", 2));
    expect([act(host, { delta: at(9) }, "move"), host.law.triggers.tick[0].every]).toEqual([null, 2]);
  });

  test("a cell takes one mark, which may be four times as long in a cairn", () => {
    const host = new PlainHost(firstLaw);
    const mark = (length) => act(host, { text: "😀".repeat(length) }, "mark")?.reason;
    expect([mark(0), mark(281)]).toEqual(Array(2).fill("A mark here is 1 to 280 characters long."));
    expect([mark(280), mark(1)]).toEqual([undefined, "This cell is already marked."]);
    host.move(ADA, firstLaw.space.anchors.find((anchor) => anchor.class === "cairn").centre);
    expect([mark(1121), mark(1120)]).toEqual(["A mark here is 1 to 1120 characters long.", undefined]);
  });

  test("Drift stop appearing at drift_max, and never step off the lattice", () => {
    const host = new PlainHost(firstLaw);
    const [spawn, walk] = firstLaw.triggers.tick;
    for (let run = 0; run < 50; run++) spawn.run(host, {});
    expect([spawn.every, walk.subjects(host).length]).toEqual([25, 40]);
    host.draws = [1, 1, -1, 1, 0, 1];
    expect([0, 1].map(() => walk.run(host, { subject: "drift:new1" }))).toEqual([false, true]);
    expect(host.read("drift:new1", "position")).toEqual(at(1, 0, 1));
  });
});
