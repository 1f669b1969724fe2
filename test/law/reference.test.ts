import { readFileSync } from "node:fs";
import { Compile } from "typebox/schema";
import { describe, expect, test } from "vitest";
import { EFFECTS } from "../../src/law/effects/effects.ts";
import { OPERATORS } from "../../src/law/language/expression.ts";
import { PICKS } from "../../src/law/language/picks.ts";
import { PATCH_FORMS, SPACE_FORMS } from "../../src/law/patches/patches.ts";
import { TEXT_FORMS } from "../../src/law/patches/text-set.ts";
import { languageReference, lawExamples } from "../../src/law/reference.ts";
import { HOOKS } from "../../src/law/trigger.ts";
import { ADA, at, BOB, failureOf, PlainHost } from "./plain-host.ts";
import { BILL_SCHEMA } from "./published-schema.ts";
import { GENESIS, readJson, Statehouse, say, verb } from "./statehouse.ts";

const spec = readFileSync(new URL("../../spec/law.md", import.meta.url), "utf8");
const specBills = [...spec.matchAll(/```json\r?\n(\[.*?)```/gs)].map(([, json]) => JSON.parse(json));
const examples = lawExamples();
const TABLES = [PATCH_FORMS, SPACE_FORMS, EFFECTS, OPERATORS, PICKS, HOOKS];

function hostUnder(patch) {
  const house = new Statehouse();
  house.enact(patch);
  const host = new PlainHost(house.law);
  const act = (name, args = {}, actor = ADA) =>
    failureOf(() => house.law.verbs.get(name).run(host, actor, args))?.reason;
  return { host, act, triggers: house.law.triggers };
}

describe("the reference", () => {
  test("has sections that no host cuts short", () => {
    for (const [name, section] of [...Object.entries(languageReference()), ...Object.entries(examples)]) {
      expect(Buffer.byteLength(JSON.stringify(section)), name).toBeLessThan(7000);
    }
  });

  test("and the spec both name every kind, op, effect, operator, pick and hook", () => {
    const reference = JSON.stringify(languageReference());
    expect(reference).not.toContain("undefined");
    for (const name of TABLES.flatMap(Object.keys)) {
      expect(reference).toContain(`"${name}":`);
      expect(spec).toContain(`\`${name}\``);
    }
    for (const path of Object.keys(TEXT_FORMS)) expect(spec).toContain(path);
  });
});

describe("the examples", () => {
  test("are Layer 2 law that can all stand together", () => {
    const house = new Statehouse();
    for (const { patch } of Object.values(examples))
      expect(house.enactments.get(house.enact(patch)).tier).toBe(2);
  });

  test("grow apples", () => {
    const { host, act, triggers } = hostUnder(examples.orchard.patch);
    expect([act("plant"), act("plant")]).toEqual([undefined, "Another tree is too near."]);
    const ripen = triggers.tick.at(-1);
    for (let run = 0; run < 7; run++)
      for (const subject of ripen.subjects(host)) ripen.run(host, { subject });
    act("pluck", { tree: "tree:new1", count: 2 });
    expect([host.read("tree:new1", "apples"), host.read(ADA, "apples")]).toEqual([3, 2]);
  });

  test("pay for a riddle once", () => {
    const { host, act } = hostUnder(examples.riddle.patch);
    act("pose", { clue: "?", solution: "egg", prize: 4 });
    const guesses = ["hen", "egg", "egg"].map((guess) => act("solve", { riddle: "riddle:new1", guess }, BOB));
    expect(guesses).toEqual(["Wrong.", undefined, "It has been solved."]);
    expect([host.read(ADA, "currency"), host.read(BOB, "currency")]).toEqual([6, 14]);
  });

  test("keep hollows empty", () => {
    const { host, triggers } = hostUnder(examples.sanctuary.patch);
    const make = (cell) =>
      failureOf(() => triggers.change[0].run(host, { before: null, after: host.put("mark:m", cell) }))
        ?.reason;
    const hollow = host.law.space.anchors.find((anchor) => anchor.class === "hollow");
    expect([make(at(0)), make(null), make(hollow.centre)]).toEqual([
      undefined,
      undefined,
      "Nothing may be made in a hollow.",
    ]);
  });

  test("carry a channel", () => {
    const { host, triggers } = hostUnder(examples.crier.patch);
    host.row(ADA).fields.tenure = 10;
    const post = (channel) => triggers.channel[0].run(host, { self: ADA, channel, text: "Hear ye" });
    expect([post("other"), post("elders")]).toEqual([false, true]);
    expect(host.asked("emit")).toEqual([["Ada: Hear ye", { to: ADA }]]);
  });
});

describe("the spec's mining bill", () => {
  test("digs a vein dry", () => {
    const { host, act, triggers } = hostUnder(specBills[0]);
    host.draws = [2, 0, 0];
    triggers.tick.at(-1).run(host, {});
    const dig = (actor) => act("mine", { vein: "vein:new1" }, actor);
    expect(dig(ADA)).toBe("Stand next to the vein.");
    for (let turn = 0; turn < 5; turn++) dig(BOB);
    expect([host.read(BOB, "ore"), host.exists("vein:new1")]).toEqual([5, false]);
  });

  test("reads as the spec says that it does", () => {
    const { rendering } = new Statehouse().try(specBills[0]);
    expect(spec.replaceAll("\r", "")).toContain(`\`\`\`text\n${rendering.join("\n")}\n\`\`\``);
  });
});

describe("the published schema", () => {
  test("is current (`npx vitest run test/law/reference -u` rewrites it)", async () => {
    await expect(`${JSON.stringify(BILL_SCHEMA, null, 2)}\n`).toMatchFileSnapshot(
      "../../spec/schemas/bill.schema.json",
    );
  });

  test("takes real bills, and refuses misshapen ones", () => {
    const validator = Compile(readJson("spec/schemas/bill.schema.json"));
    const real = [GENESIS.core, ...specBills, ...Object.values(examples).map(({ patch }) => patch)];
    expect(real.map((bill) => validator.Check(bill))).toEqual(real.map(() => true));
    const misshapen = [
      [],
      verb({ efects: [] }),
      verb({ effects: [say({ log: 1 })] }),
      verb({ effects: [say({ abs: [1, 2] })] }),
      verb({ effects: [{ effect: "destroy" }] }),
    ];
    expect(misshapen.map((bill) => validator.Check(bill))).toEqual(misshapen.map(() => false));
  });
});
