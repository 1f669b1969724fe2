import { expect, test } from "vitest";
import { compileLaw } from "../../src/law/compile.ts";
import { registryDocument } from "../../src/law/document.ts";
import { genesisEntries } from "../../src/law/genesis.ts";
import { ANCHOR_CLASSES, AXES, distance } from "../../src/law/space.ts";
import { CRATE, extend, firstLaw, GENESIS, Statehouse, text, type, verb } from "./statehouse.ts";

const genesis = (changes) => genesisEntries({ ...GENESIS, ...changes });

test("every seed gives 24 anchors of the four classes, 12 apart and clear of the edges", () => {
  const layouts = new Set();
  for (let seed = 0; seed < 100; seed++) {
    const { space } = compileLaw(genesis({ seed: `seed ${seed}` }).entries, 0);
    const { anchors } = space;
    layouts.add(JSON.stringify(anchors));
    expect(ANCHOR_CLASSES.map((name) => anchors.filter((anchor) => anchor.class === name).length)).toEqual([
      4, 8, 8, 4,
    ]);
    const gaps = anchors.flatMap((a, index) =>
      anchors.slice(0, index).map((b) => distance(space, a.centre, b.centre)),
    );
    const coordinates = anchors.flatMap(({ centre }) => AXES.map((axis) => centre[axis]));
    expect(Math.min(...gaps)).toBeGreaterThanOrEqual(12);
    expect(coordinates.filter((value) => value < 4 || value > 59)).toEqual([]);
  }
  expect(layouts.size).toBe(100);
});

test("one spec always gives the same bytes", () => {
  expect(JSON.stringify([...genesis({}).entries])).toBe(JSON.stringify([...firstLaw.entries]));
});

test("statutes build on each other, belong to nobody, and are easier to replace than the core", () => {
  const bills = [
    { name: "crates", patch: [CRATE, verb({})] },
    { name: "more", patch: extend("crate", { more: { type: "bool" } }) },
  ];
  const { entries } = genesis({ bills });
  expect([...entries.values()].filter(({ amendedBy, since }) => amendedBy !== null || since !== 0)).toEqual(
    [],
  );
  expect(
    ["verbs.move", "triggers.drift_walk", "verbs.try", "types.crate.fields.more"].map(
      (path) => entries.get(path).tier,
    ),
  ).toEqual([1, 1, 2, 2]);
});

test("a faulty genesis names the param, text or statute at fault", () => {
  const { tick_seconds, ...others } = GENESIS.params;
  const faults = (changes) => genesis(changes).problems.map(({ path, message }) => `${path}: ${message}`);
  expect(faults({ params: { ...others, tick_seconds: { ...tick_seconds, value: 0 } } })).toEqual([
    "params.tick_seconds: `tick_seconds` must be at least 1.",
  ]);
  expect(faults({ params: others })).toEqual(["params.tick_seconds: `tick_seconds` is missing."]);
  expect(faults({ text: { motto: "x" } })).toEqual(['text.motto: Unknown text "text.motto".']);
  expect(faults({ bills: [{ name: "crates", patch: [type("mark")] }] })).toEqual([
    "crates[0].name: The type name `mark` is taken.",
  ]);
});

test("the document nests rows by path, whatever they are called", () => {
  const house = new Statehouse();
  const [{ designation, centre }] = firstLaw.space.anchors;
  house.enact([
    type("constructor", { fields: { type: "int" } }),
    text(`anchors.${designation}.name`, "Home"),
  ]);
  const document = registryDocument(house.law.entries);
  const stamp = { tier: 2, amendedBy: 1, since: 1 };
  expect(Object.keys(document)).toEqual(["params", "text", "types", "verbs", "triggers", "space"]);
  expect(document.types.constructor).toEqual({
    solid: false,
    doc: "",
    ...stamp,
    fields: { fields: { type: "int", ...stamp } },
  });
  expect(document.text.anchors[designation]).toEqual({ name: "Home", lore: null });
  expect(document.space).toMatchObject({
    seed: "statehouse",
    axes: { x: { size: 64 } },
    anchors: { [designation]: { centre } },
  });
  expect([document.params.feed_lag.value, document.verbs.wait.cost, document.text.world_name]).toEqual([
    100,
    0,
    null,
  ]);
  expect(house.entry("types.constructor")).not.toHaveProperty("fields");
});
