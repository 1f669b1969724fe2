import fc from "fast-check";
import { expect, test } from "vitest";
import { compileLaw } from "../../src/law/compile.ts";
import { registryDocument } from "../../src/law/document.ts";
import { EXAMPLES } from "../../src/law/examples.ts";
import { renderEntry } from "../../src/law/render.ts";
import { ADA, at, failureOf, PlainHost } from "./plain-host.ts";
import {
  CRATE,
  contentOf,
  extend,
  firstLaw,
  GENESIS,
  moveTier,
  param,
  resize,
  revert,
  Statehouse,
  say,
  space,
  text,
  trigger,
  type,
  v,
  verb,
} from "./statehouse.ts";

const SEED = 20260728;
const BILLS = [...Object.values(EXAMPLES).map(({ patch }) => patch), GENESIS.core.slice(4)];

/** Every value inside some JSON, with the way to it. */
function partsOf(value, path = []) {
  const inner = value && typeof value === "object" ? Object.entries(value) : [];
  return [{ path, value }, ...inner.flatMap(([key, item]) => partsOf(item, [...path, key]))];
}

function withPart(value, [key, ...rest], part) {
  if (key === undefined) return part;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [key]: withPart(value?.[key] ?? {}, rest, part),
  });
}

const PARTS = partsOf(BILLS).map(({ value }) => value);
const EXPRESSIONS = PARTS.filter(
  (part) => part && typeof part === "object" && Object.keys(part).length === 1,
);

const mutants = fc
  .constantFrom(...BILLS)
  .chain((bill) =>
    fc
      .tuple(
        fc.constantFrom(...partsOf(bill)),
        fc.oneof(
          fc.constantFrom(...PARTS),
          fc.constantFrom(...EXPRESSIONS),
          fc.jsonValue({ maxDepth: 2 }),
          fc.constantFrom(undefined, null, 0, -1, 2 ** 53 - 1, "constructor", "__proto__"),
        ),
      )
      .map(([{ path }, part]) => withPart(bill, path, part)),
  );

const SAMPLES = { int: 1, bool: true, string: "s", vec: at(1) };

/** Runs everything that a law defines, with one entity of each type to work on. */
function runAll(law) {
  const host = new PlainHost(law);
  for (const name of law.types.keys())
    host.put(`${name}:one`, at(1), { name: "One", tenure: 1, fame: 0, notoriety: 0 }, ADA);
  const argsOf = ({ params }) =>
    Object.fromEntries(
      [...params].map(([name, field]) => [name, SAMPLES[field.type] ?? `${field.to ?? "mark"}:one`]),
    );
  for (const each of law.verbs.values()) failureOf(() => each.run(host, ADA, argsOf(each)));
  for (const each of Object.values(law.triggers).flat()) {
    const bindings = {
      self: ADA,
      by: ADA,
      before: null,
      after: ADA,
      text: "t",
      channel: "elders",
      verb: "wait",
      origin: at(0),
    };
    failureOf(() => each.run(host, { ...bindings, subject: each.subjects?.(host)[0] }));
  }
}

test("any JSON at all is refused with a problem, and never with a throw", () => {
  const house = new Statehouse();
  fc.assert(
    fc.property(fc.jsonValue(), (value) => house.problems(value).length > 0),
    { seed: SEED, numRuns: 1000 },
  );
});

test("a mutated bill is refused, or else it renders, and runs to an end or to a reason", () => {
  const house = new Statehouse();
  const verdicts = { true: 0, false: 0 };
  fc.assert(
    fc.property(mutants, (bill) => {
      const result = house.try(bill);
      verdicts[result.ok]++;
      if (!result.ok) return result.problems.length > 0;
      expect(result.rendering.join("\n")).not.toMatch(/undefined|\[object/);
      runAll(result.law);
    }),
    { seed: SEED, numRuns: 4000 },
  );
  expect(verdicts.true).toBeGreaterThan(200);
  expect(verdicts.false).toBeGreaterThan(2000);
});

test("a stray key is refused in every object of every bill", () => {
  const house = new Statehouse();
  for (const bill of BILLS) {
    for (const { path, value } of partsOf(bill)) {
      if (!value || typeof value !== "object" || Array.isArray(value)) continue;
      expect(house.try(withPart(bill, [...path, "stray"], 1)).ok, path.join(".")).toBe(false);
    }
  }
});

const [first, second] = firstLaw.space.anchors;
const patches = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.constantFrom(
      CRATE,
      type("crate"),
      extend("crate", { more: { type: "int" } }),
      extend("agent", { pack: { type: "ref", to: "crate" } }),
      text("types.crate", "a crate of {load}"),
      param("fresh", 1, { min: 1, max: 9 }),
      param("fresh", 2),
      param("tick_seconds", 3600),
      param("tick_seconds", 1),
      param("voting_ticks_l2", 9000),
      verb({}),
      verb({ params: { n: { type: "int" } } }),
      verb({ effects: [{ effect: "create", type: "crate", fields: { currency: v("params.fresh") } }] }),
      trigger("act", { verbs: ["try"], effects: [say({ cat: v("args.n") })] }),
      trigger("tick", { every: v("params.fresh"), effects: [say()] }),
      moveTier("verbs.try", 1),
      moveTier("verbs.try", 2),
      moveTier("params.fresh", 1),
      resize("x", 30),
      resize("x", 50),
      resize("x", 90),
      resize("y", 90),
      space("wrap", { axis: "x", wrap: true }),
      space("wrap", { axis: "x", wrap: false }),
      space("create_anchor", { class: "nexus", centre: first.centre }),
      space("create_anchor", { class: "cairn", centre: at(87, 2, 2) }),
      space("destroy_anchor", { designation: first.designation }),
      space("reclassify", {
        designation: second.designation,
        class: second.class === "hollow" ? "cairn" : "hollow",
      }),
      text(`anchors.${first.designation}.name`, "First"),
    ),
  },
  fc.integer({ min: 1, max: 8 }).map(revert),
);
const steps = fc.oneof(
  { weight: 8, arbitrary: fc.array(patches, { minLength: 1, maxLength: 2 }) },
  fc.integer({ min: 1, max: 8 }),
);
const histories = fc.array(steps, { maxLength: 30, size: "max" });

/** A number is a failed ratification, and anything else a bill. */
function live(history, afterEach = () => {}) {
  const house = new Statehouse();
  for (const step of history) {
    if (typeof step !== "number") {
      const result = house.try(step);
      if (result.ok) house.record(result);
    } else if (house.enactments.get(step)?.inForce) house.undo(step);
    afterEach(house);
  }
  return house;
}

const RUNS = { seed: SEED, numRuns: 100 };

test("after any history the registry holds only law in force, survives a restart, and can be repaired", () => {
  const check = (house) => {
    const { law } = house;
    const authors = [...law.entries.values()].flatMap((row) => [
      row.amendedBy,
      row.tierAmendedBy,
      row.wrapAmendedBy,
    ]);
    expect(authors.filter((id) => id && !house.enactments.get(id).inForce)).toEqual([]);
    expect(house.problems(param("proposal_cost", 0))).toEqual([]);
    // What an amendment carries over from the standing law, a fresh check must find no different.
    const fresh = Object.assign(new Statehouse(compileLaw(law.entries, law.version)), {
      enactments: house.enactments,
    });
    const probe = param("fresh", 3);
    expect(house.try(probe).tier).toBe(fresh.try(probe).tier);
    expect(law.triggers.tick.map(({ every }) => every)).toEqual(
      fresh.law.triggers.tick.map(({ every }) => every),
    );
  };
  fc.assert(
    fc.property(histories, (history) => {
      const { law } = live(history, check);
      const restarted = compileLaw(
        new Map(JSON.parse(JSON.stringify([...law.entries])).reverse()),
        law.version,
      );
      expect(restarted.entries).toStrictEqual(law.entries);
      expect(JSON.stringify(registryDocument(restarted.entries))).toBe(
        JSON.stringify(registryDocument(law.entries)),
      );
      expect([
        restarted.space,
        [...restarted.verbs.keys()],
        restarted.triggers.tick.map(({ id }) => id),
      ]).toEqual([law.space, [...law.verbs.keys()], law.triggers.tick.map(({ id }) => id)]);
      for (const [path, entry] of law.entries) expect(renderEntry(path, entry)).not.toContain("undefined");
    }),
    RUNS,
  );
});

test("after any history, enacting a bill and reverting it restores the registry", () => {
  fc.assert(
    fc.property(histories, fc.array(patches, { minLength: 1, maxLength: 2 }), (history, bill) => {
      const house = live(history);
      const [before, result] = [contentOf(house.law), house.try(bill)];
      if (!result.ok || result.diff.length === 0) return;
      house.enact(revert(house.record(result)));
      expect(contentOf(house.law)).toEqual(before);
    }),
    RUNS,
  );
});

test("after any history, undoing every law from the oldest on gives back genesis", () => {
  fc.assert(
    fc.property(histories, (history) => {
      // A destroyed anchor stays gone if the lattice has no room for it when its destruction is undone.
      const house = live(history.filter((step) => ![step].flat().some(({ op }) => op === "destroy_anchor")));
      const standing = () => [...house.enactments].find(([, { inForce }]) => inForce)?.[0];
      for (let id = standing(); id; id = standing()) house.undo(id);
      expect(contentOf(house.law)).toEqual(contentOf(firstLaw));
    }),
    RUNS,
  );
});
