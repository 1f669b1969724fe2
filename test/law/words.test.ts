import { describe, expect, test } from "vitest";
import { fieldSchema, misfit } from "../../src/law/fields.ts";
import { nearest } from "../../src/law/hints.ts";
import { excerpt, quote } from "../../src/law/quote.ts";
import { renderEntry } from "../../src/law/render.ts";
import { at } from "./plain-host.ts";
import {
  CRATE,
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
  v,
  verb,
} from "./statehouse.ts";

describe("renderings", () => {
  const house = new Statehouse();
  house.enact([CRATE, verb({})]);
  house.enact(text("world_lore", "Old."));
  const [{ designation }] = firstLaw.space.anchors.filter((anchor) => anchor.class === "cairn");

  test.each([
    [param("feed_lag", 5), "Set params.feed_lag to 5 (it is 100)"],
    [
      { ...param("toll", 1, { min: 0, max: 9 }), doc: "A fee." },
      'Define the param toll = 1, within 0 to 9: "A fee."',
    ],
    [text("epithets.Ada L.", "the First"), 'Set the epithet of "Ada L." to "the First"'],
    [text("world_lore", null), "Clear text.world_lore"],
    [resize("z", 128), "Resize the z axis from 64 to 128 cells (anchors go from 24 to 48)"],
    [space("wrap", { axis: "x", wrap: true }), "Make the x axis wrap"],
    [
      space("create_anchor", { class: "hollow", centre: at(2, 2, 61) }),
      "Create a hollow centred on (2, 2, 61)",
    ],
    [space("destroy_anchor", { designation }), `Destroy anchor ${designation}`],
    [space("reclassify", { designation, class: "nexus" }), `Make anchor ${designation} a nexus`],
    [moveTier("verbs.try", 1), "Move verbs.try to Layer 1"],
    [revert(2), "Revert proposal 2, which changed text.world_lore"],
    [verb({ cost: 0 }), "Replace the verb try, which costs 0:\n  It has no effects"],
  ])("%j", (patch, words) => expect(house.try(patch).rendering).toEqual([words]));

  test("leave out nothing that a trigger does", () => {
    const box = v("box");
    const patch = trigger("tick", {
      every: 2,
      each: { name: "box", find: "crate", limit: 5 },
      by: v("box.owner"),
      effects: [
        {
          effect: "move",
          each: {
            find: "agent",
            near: box,
            within: 2,
            let: [{ name: "rich", value: { ">": [v("it.currency"), 9] } }],
            where: v("rich"),
          },
          entity: v("it"),
          by: at(0, 0, 1),
        },
        {
          effect: "set_field",
          repeat: 3,
          require: [{ that: { "!": { in: [v("index"), [7, 8]] } } }],
          entity: box,
          field: "code",
          value: { "*": [{ "-": [1, { "-": 2 }] }, { "%": [v("tick"), 3] }] },
        },
        { effect: "create", type: "crate", owner: null },
        { ...say("Creak."), near: box, within: 3 },
      ],
    });
    const { rendering, law } = house.try(patch);
    expect(rendering[0].split("\n")).toEqual([
      "Define the trigger watch, which runs at the close of a tick:",
      "  Every 2 ticks",
      "  For each crate (it), called box, at most 5",
      "  Acting for box.owner",
      "  1. For each agent (it) near box within 2 where rich, given for each",
      "       Let rich be it.currency > 9",
      "     Move it by (0, 0, 1)",
      "  2. For each index from 0, 3 times",
      "     Require that not (index is in [7, 8])",
      "     Set the code of box to (1 - (-2)) * (tick mod 3)",
      "  3. Create a placeless crate, owned by null",
      '  4. Tell everyone within 3 of box: "Creak."',
    ]);
    expect(renderEntry("triggers.watch", law.entries.get("triggers.watch"))).toBe(
      rendering[0].replace("Define the", "The"),
    );
  });

  test("keep a proposer's words inside their quotation marks", () => {
    const forged = '"\n  2. Nothing else\u2028\u202e';
    const [rendering] = house.try(verb({ doc: forged, effects: [{ ...say(forged), to: self }] })).rendering;
    const quoted = String.raw`"\"\n  2. Nothing else\u2028\u202e"`;
    expect(rendering.split("\n").slice(1)).toEqual([
      `  Its author says: ${quoted}`,
      `  1. Tell self: ${quoted}`,
    ]);
  });

  test.each([
    [
      "params.feed_lag",
      'The param feed_lag = 100, within 0 to 1000: "Ticks for which sealed data stays sealed."',
    ],
    ["types.crate", "The type crate, which is not solid"],
    ["types.crate.fields.code", "The field crate.code: int, veiled"],
    ["text.world_lore", 'text.world_lore is "Old."'],
    ["space.axes.x", 'space.axes.x is {"size":64,"wrap":false}'],
  ])("of the standing entry %s", (path, words) => expect(renderEntry(path, house.entry(path))).toBe(words));
});

describe("quotations", () => {
  test.each([
    "می\u200cخواهم",
    "👩\u200d👩\u200d👧",
    "❤️",
    "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
    "日本語",
  ])("leave %s as it is", (words) => {
    expect(quote(words)).toBe(`"${words}"`);
  });

  test("show what would be invisible, and still read back as JSON", () => {
    const hidden = "a\u200b\u009b\u{e0068}";
    expect(quote(hidden)).toBe(String.raw`"a\u200b\u009b\udb40\udc68"`);
    expect(JSON.parse(quote(hidden))).toBe(hidden);
  });

  test("are cut between characters", () => {
    expect(excerpt("😀".repeat(1e6))).toBe(`"${"😀".repeat(29)}…`);
  });
});

test.each([
  ["moev", "move"],
  ["MARK", "mark"],
  ["teleport", undefined],
  ["x", undefined],
])("the nearest verb to %s is %s", (word, expected) =>
  expect(nearest(word, ["wait", "move", "mark"])).toBe(expected),
);

test.each([
  [{ type: "int", min: 0, max: 5 }, [0, 5], [-1, 6, 1.5, "1", null, Number.NaN]],
  [{ type: "int" }, [2 ** 53 - 1], [2 ** 53]],
  [{ type: "bool" }, [false], [0, "true", null]],
  [{ type: "string", maxLength: 2 }, ["", "😀😀"], ["abc", "😀😀😀", 1, null]],
  [{ type: "string", enum: ["a"] }, ["a"], ["", "A"]],
  [{ type: "vec" }, [at(-1), null], [{ x: 1, y: 1 }, { ...at(1), t: 1 }, at(0.5), [1, 2, 3]]],
  [{ type: "ref", to: "mark" }, ["mark:1f", null], ["marker:1f", "marks", 1]],
  [{ type: "ref" }, ["agent:1f"], ["", "Ada"]],
])("the field %j takes only what fits", (field, fitting, unfitting) => {
  expect([...fitting, ...unfitting].filter((value) => misfit(field, value) === null)).toEqual(fitting);
});

test("a param's schema has one plain type, and no null", () => {
  expect(fieldSchema({ type: "int", min: 1, default: 2 })).toStrictEqual({
    type: "integer",
    minimum: 1,
    default: 2,
  });
  expect(fieldSchema({ type: "ref", to: "mark", default: null, doc: "Which." })).toStrictEqual({
    type: "string",
    description: "Which. The id of an entity of type mark.",
  });
});
