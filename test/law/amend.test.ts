import { describe, expect, test } from "vitest";
import { distance } from "../../src/law/space.ts";
import { at } from "./plain-host.ts";
import {
  CRATE,
  contentOf,
  extend,
  firstLaw,
  moveTier,
  param,
  resize,
  revert,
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

const INT = { type: "int" };
const ANCHORS = firstLaw.space.anchors;
const nexuses = ANCHORS.filter((anchor) => anchor.class === "nexus");
const destroy = ({ designation }) => space("destroy_anchor", { designation });
const makeCrate = (fields?) => verb({ effects: [{ effect: "create", type: "crate", fields }] });
const mint = (value) => verb({ effects: [{ effect: "set_field", entity: self, field: "currency", value }] });

function after(...bills) {
  const house = new Statehouse();
  for (const bill of bills) house.enact(bill);
  return house;
}

describe("tiers", () => {
  test.each([
    ["a new verb", verb({}), 2],
    ["a name", text("world_name", "Here"), 2],
    ["a Layer 2 param", param("perception_radius", 9), 2],
    ["a new param", param("fresh", 1, { min: 0, max: 1 }), 2],
    ["a type that holds currency", type("purse", { currency: INT }), 2],
    ["creating an empty purse", makeCrate({ currency: 0 }), 2],
    [
      "a transfer",
      verb({ effects: [{ effect: "transfer", field: "currency", from: self, to: self, amount: 1 }] }),
      2,
    ],
    ["a Layer 1 param", param("feed_lag", 9), 1],
    ["a bill with one Layer 1 patch", [verb({}), param("feed_lag", 9)], 1],
    ["replacing a genesis verb", verb({}, "move"), 1],
    ["replacing a genesis trigger", trigger("tick", { effects: [say()] }, "drift_walk"), 1],
    ["a resize", resize("x", 70), 1],
    ["a new anchor", space("create_anchor", { class: "cairn", centre: at(2, 2, 61) }), 1],
    ["a tier move", moveTier("params.perception_radius", 1), 1],
    ["setting currency", mint(1), 1],
    ["creating with currency", makeCrate({ currency: 1 }), 1],
    ["currency by default", type("purse", { currency: { ...INT, default: 1 } }), 1],
    ["currency by its min", extend("mark", { currency: { ...INT, min: 1 } }), 1],
    ["a debt, which destroying would cancel", type("debt", { currency: { ...INT, default: -1 } }), 1],
  ])("%s", (_, patch, tier) => expect(after(CRATE).try(patch).tier).toBe(tier));

  test("creating a type whose currency starts above 0 is minting", () => {
    const house = after(type("crate", { currency: { ...INT, default: 5 } }));
    expect([makeCrate(), makeCrate({ currency: 0 })].map((patch) => house.try(patch).tier)).toEqual([1, 2]);
  });

  test("a param that a minting law reads is Layer 1", () => {
    const house = after([
      param("wage", 1, { min: 0, max: 99 }),
      mint({ "+": [v("params.wage"), v("params.drift_max")] }),
    ]);
    expect(house.entry("params.wage").tier).toBe(1);
    expect(house.try(param("drift_max", 9999)).tier).toBe(1);
  });

  test("a moved tier governs later patches and outlives them", () => {
    const house = after(moveTier("verbs.move", 2), verb({}, "move"));
    expect([house.enactments.get(2).tier, house.try(verb({ cost: 2 }, "move")).tier]).toEqual([2, 2]);
  });

  test("a revert is at its target's tier, or at that to which its entry has been moved", () => {
    const house = after(
      param("feed_lag", 9),
      param("drift_max", 9),
      param("mark_length_max", 9),
      moveTier("params.drift_max", 1),
    );
    expect([1, 2, 3].map((id) => house.try(revert(id)).tier)).toEqual([1, 1, 2]);
  });

  test("a repair is reverts and settings of existing params", () => {
    const house = after(verb({}));
    const bills = [
      [revert(1), param("proposal_cost", 0)],
      param("fresh", 0, { min: 0, max: 1 }),
      [revert(1), verb({})],
    ];
    expect(bills.map((bill) => house.try(bill).isRepair)).toEqual([true, false, false]);
  });
});

describe("an amendment", () => {
  test("gives the diff and the next law, and leaves the standing law alone", () => {
    const { diff, law } = new Statehouse().try(param("perception_radius", 9));
    const before = firstLaw.entries.get("params.perception_radius");
    expect(diff).toEqual([
      { path: "params.perception_radius", before, after: { ...before, value: 9, amendedBy: 1, since: 1 } },
    ]);
    expect([law.version, law.params.perception_radius, before.value]).toEqual([1, 9, 8]);
  });

  test("keeps an epithet under the identity's id", () => {
    expect(after(text("epithets.Ada L.", "the First")).law.text("epithets.agent:ada")).toBe("the First");
  });

  test("lets narration take back a placeholder that it dropped", () => {
    const house = after(text("narrate.place", "Here."), text("narrate.place", "At {position}."));
    expect(house.law.text("narrate.place")).toBe("At {position}.");
  });

  test("orders triggers by enactment, and a replaced one goes last", () => {
    const named = (id) => trigger("arrive", { effects: [say()] }, id);
    const house = after([named("c"), named("b")], named("a"), named("c"));
    expect(house.law.triggers.arrive.map(({ id }) => id)).toEqual(["b", "a", "c"]);
  });

  test("recompiles only the law that names what it changes", () => {
    const house = after(CRATE, makeCrate());
    const kept = (patch) =>
      ["move", "try"].map((name) => house.try(patch).law.verbs.get(name) === house.law.verbs.get(name));
    expect(kept([param("move_step_max", 9), resize("x", 70), verb({}, "other")])).toEqual([true, true]);
    expect(kept(extend("crate", { more: INT }))).toEqual([true, false]);
  });

  test("cannot take from a verb the args that a standing trigger reads", () => {
    const house = after(trigger("act", { verbs: ["mark"], effects: [say(v("args.text"))] }));
    expect(house.problems(verb({}, "mark"))).toEqual([expect.stringContaining("Proposal 1 depends")]);
    expect(house.problems([verb({}, "mark"), revert(1)])).toEqual([]);
  });
});

describe("revert", () => {
  test("refuses a proposal that does not exist, or is not in force", () => {
    const house = after(verb({}), revert(1));
    expect(house.problems(revert(9999))).toEqual(["$.proposalId: There is no proposal 9999."]);
    expect(house.problems(revert(1))).toEqual([
      "$.proposalId: Proposal 1 is not in force: its status is reverted.",
    ]);
  });

  test("puts back the very rows that were replaced", () => {
    const bill = [
      CRATE,
      verb({}, "move"),
      param("feed_lag", 1),
      moveTier("verbs.wait", 2),
      space("wrap", { axis: "y", wrap: true }),
      resize("y", 128),
    ];
    const house = after(bill, revert(1));
    expect(house.law.entries).toEqual(firstLaw.entries);
    expect(house.enactments.get(2)).toMatchObject({ reverts: [1], restores: [] });
  });

  test("of a revert brings the law back as new, so that its old entities stay inert", () => {
    const house = after(CRATE, revert(1), revert(2));
    expect(house.enactments.get(3)).toMatchObject({ reverts: [2], restores: [1] });
    expect(house.entry("types.crate")).toMatchObject({ amendedBy: 1, since: 3 });
    expect(house.law.types.get("crate").fields.get("load").since).toBe(3);
    house.enact(revert(3));
    expect(house.enactments.get(4)).toMatchObject({ reverts: [1, 3], restores: [2] });
    expect(house.law.entries).toEqual(firstLaw.entries);
  });

  test("of a bill that redefined a type does not hand the new entities to the old type", () => {
    const house = after(
      type("crate", { load: INT }),
      [revert(1), type("crate", { load: { type: "string" } })],
      revert(2),
    );
    expect(house.law.types.get("crate")).toMatchObject({ since: 3 });
    expect(house.law.types.get("crate").fields.get("load")).toMatchObject({ type: "int", since: 3 });
  });

  test("cannot bring back a type whose name has been taken", () => {
    const house = after(CRATE, revert(1), type("crate"));
    expect(house.problems(revert(2))).toEqual([
      expect.stringContaining(
        "Proposal 3 depends on what this would change: it defined its own `types.crate`",
      ),
    ]);
  });

  test.each([
    ["uses its type", makeCrate()],
    ["extends its type", extend("crate", { more: INT })],
    ["points to its type", type("shelf", { holds: { type: "ref", to: "crate" } })],
    ["describes its type", text("types.crate", "a crate")],
    ["reads its param", verb({ effects: [say({ cat: v("params.fresh") })] })],
    ["set its param", param("fresh", 1)],
    ["hooks its verb", trigger("act", { verbs: ["lift"], effects: [say()] })],
    ["moved its verb's tier", moveTier("verbs.lift", 1)],
  ])("is refused while a later law %s, unless both go", (_, later) => {
    const house = after([CRATE, param("fresh", 0, { min: 0, max: 1 }), verb({}, "lift")], later);
    expect(house.problems(revert(1))).toEqual([expect.stringMatching(/^\$\.proposalId: Proposal 2 depends/)]);
    for (const bill of [
      [revert(1), revert(2)],
      [revert(2), revert(1)],
    ]) {
      expect(house.try(bill).law.entries).toEqual(firstLaw.entries);
    }
  });

  test("leaves alone what a later law overwrote, and skips it when that law goes too", () => {
    const house = after([param("drift_max", 1), param("feed_lag", 1)], param("feed_lag", 2), revert(1));
    const values = () => ["drift_max", "feed_lag"].map((name) => house.entry(`params.${name}`).value);
    expect(values()).toEqual([40, 2]);
    house.enact(revert(2));
    expect(values()).toEqual([40, 100]);
    house.enact(revert(3));
    expect(values()).toEqual([1, 1]);
  });

  test("that would change nothing names what superseded its target", () => {
    expect(after(verb({}), verb({ cost: 2 })).problems(revert(1))).toEqual([
      "$.proposalId: Reverting proposal 1 would change nothing: it was superseded by proposal 2.",
    ]);
  });

  test("treats an entry's text and tier, and an axis's size and wrap, separately", () => {
    const house = after(
      param("drift_max", 1),
      moveTier("params.drift_max", 1),
      resize("x", 65),
      space("wrap", { axis: "x", wrap: true }),
    );
    house.enact([revert(1), revert(3)]);
    expect(house.entry("params.drift_max")).toMatchObject({ value: 40, tier: 1 });
    expect(house.law.space.axes.x).toEqual({ size: 64, wrap: true });
    house.enact([revert(2), revert(4)]);
    expect(house.law.entries).toEqual(firstLaw.entries);
  });
});

describe("an unratified law", () => {
  test("goes with its dependants and theirs, and unrelated laws stay", () => {
    const hook = trigger("act", { verbs: ["try"], effects: [say()] });
    const house = after(
      [CRATE, param("drift_max", 1)],
      text("world_name", "Here"),
      makeCrate(),
      param("drift_max", 2),
      hook,
    );
    expect(house.undo(1).reverts).toEqual([1, 3, 5]);
    expect([...house.law.verbs.keys()]).toEqual(["mark", "move", "wait"]);
    expect([house.law.text("world_name"), house.entry("params.drift_max").value]).toEqual(["Here", 2]);
  });

  test("that was wholly superseded goes with an empty diff, and is never restored", () => {
    const house = after(param("feed_lag", 1), param("feed_lag", 2));
    expect(house.undo(1)).toMatchObject({ reverts: [1], diff: [] });
    house.undo(2);
    expect(house.law.params.feed_lag).toBe(100);
  });

  test("that was a revert brings its target back", () => {
    expect(after(verb({}), revert(1)).undo(2)).toMatchObject({ reverts: [2], restores: [1] });
  });

  test("takes with it a law that would now make a vote last too long", () => {
    const house = after(
      param("tick_seconds", 120),
      param("tick_seconds", 1),
      param("voting_ticks_l2", 10080),
      param("feed_lag", 1),
    );
    expect(house.undo(2).reverts).toEqual([2, 3]);
  });

  test("that made the only nexus left takes with it the law that destroyed the others", () => {
    const house = after(
      space("create_anchor", { class: "nexus", centre: at(2, 2, 61) }),
      nexuses.map(destroy),
      verb({}),
    );
    expect(house.undo(1).reverts).toEqual([1, 2]);
    expect(house.law.space).toEqual(firstLaw.space);
  });

  test("that destroyed an anchor takes with it a law that built on the spot", () => {
    const [{ centre, designation }] = ANCHORS;
    const house = after(destroy({ designation }), space("create_anchor", { class: "nexus", centre }));
    expect(house.undo(1).reverts).toEqual([1, 2]);
    expect(house.law.space).toEqual(firstLaw.space);
  });

  test("that had saved an anchor leaves none of the anchor's texts behind", () => {
    const [anchor] = ANCHORS;
    const house = after(destroy(anchor), revert(1), text(`anchors.${anchor.designation}.name`, "Saved"));
    expect(house.undo(2)).toMatchObject({ reverts: [2, 3], restores: [1] });
    expect([...house.law.entries.keys()].filter((path) => path.includes(anchor.designation))).toEqual([]);
  });

  test("that shrank the lattice gives its anchors back once a later shrinking goes too", () => {
    const house = after(resize("x", 50), resize("x", 40));
    house.undo(1);
    expect(house.law.space.axes.x.size).toBe(40);
    house.undo(2);
    expect(contentOf(house.law)).toEqual(contentOf(firstLaw));
  });
});

describe("space", () => {
  const newAnchors = ({ law }) =>
    law.space.anchors.filter(({ designation }) => !firstLaw.entries.has(`space.anchors.${designation}`));

  test("doubling an axis adds 24 nameless anchors in the new half, spaced as at genesis", () => {
    const house = after(resize("y", 128));
    const added = newAnchors(house);
    expect(added).toHaveLength(24);
    for (const { designation, centre } of added) {
      expect(centre.y).toBeGreaterThanOrEqual(66);
      expect(house.entry(`text.anchors.${designation}.name`).value).toBeNull();
      const near = house.law.space.anchors.filter(
        (other) => distance(house.law.space, centre, other.centre) < 12,
      );
      expect(near).toHaveLength(1);
    }
  });

  test("the largest lattice stops at the limit on anchors", () => {
    const house = after(["x", "y", "z"].map((axis) => resize(axis, 4096)));
    expect(house.law.space.anchors).toHaveLength(512);
    expect(house.problems(space("create_anchor", { class: "cairn", centre: at(99, 99, 999) }))).toEqual([
      "$: The lattice holds at most 512 anchors.",
    ]);
  });

  test("shrinking destroys the anchors that no longer fit, and a revert brings back their names", () => {
    const outer = ANCHORS.find(({ centre }) => centre.x >= 38);
    const name = `anchors.${outer.designation}.name`;
    const house = after(text(name, "Edge"), resize("x", 40));
    expect(house.law.space.anchors).toEqual(ANCHORS.filter(({ centre }) => centre.x < 38));
    expect(house.entry(`text.${name}`)).toBeUndefined();
    house.enact(revert(2));
    expect(house.law.text(name)).toBe("Edge");
  });

  test("the last nexus cannot be destroyed or reclassified", () => {
    const [last, ...others] = nexuses;
    const house = after(others.map(destroy));
    for (const patch of [
      destroy(last),
      space("reclassify", { designation: last.designation, class: "cairn" }),
    ]) {
      expect(house.problems(patch)).toEqual(["$: No nexus would be left for newcomers to arrive at."]);
    }
  });

  test("anchors cannot overlap", () => {
    const { centre, designation } = ANCHORS[0];
    const beside = (gap) =>
      space("create_anchor", {
        class: "cairn",
        centre: { ...centre, x: centre.x + (centre.x > 32 ? -gap : gap) },
      });
    expect(after().problems(beside(4))).toEqual([expect.stringMatching(`${designation}.* would overlap`)]);
    expect(after().problems(beside(5))).toEqual([]);
  });

  test("neither a resize nor a revert may leave fewer than two cells for each inhabitant", () => {
    const tiny = [
      ...["x", "y", "z"].map((axis) => resize(axis, 5)),
      space("create_anchor", { class: "nexus", centre: at(2, 2, 2) }),
    ];
    const house = after(tiny, resize("x", 6));
    house.population = 62;
    expect(house.problems(revert(2))).toEqual([]);
    house.population = 63;
    for (const patch of [revert(2), resize("x", 5)]) {
      expect(house.problems(patch)).toEqual([
        "$: The lattice would have 125 cells, and 63 inhabitants need 126.",
      ]);
    }
    house.population = 100;
    expect(house.problems(param("proposal_cost", 0))).toEqual([]);
  });

  test("a growth cannot be reverted from under a law that named, reclassified or placed an anchor in it", () => {
    const [{ designation }] = newAnchors(after(resize("x", 128)));
    for (const later of [
      text(`anchors.${designation}.name`, "Far"),
      space("reclassify", {
        designation,
        class: newAnchors(after(resize("x", 128)))[0].class === "cairn" ? "hollow" : "cairn",
      }),
      space("create_anchor", { class: "cairn", centre: at(125, 2, 2) }),
    ]) {
      expect(after(resize("x", 128), later).problems(revert(1))).toEqual([
        expect.stringContaining("Proposal 2 depends"),
      ]);
    }
  });

  test("growth along another axis does not depend on it", () => {
    const { law } = after(resize("x", 128), resize("y", 128), revert(1));
    expect([law.space.axes.x.size, law.space.axes.y.size]).toEqual([64, 128]);
    expect(law.space.anchors.filter(({ centre }) => centre.x > 61)).toEqual([]);
  });
});
