import fc from "fast-check";
import { expect, test } from "vitest";
import { publicLine } from "../../src/store/event-blocks.ts";
import { briefEvent, briefEventJson } from "../../src/view/events.ts";
import { joined, listMember, members, WrittenAnswer, write, writeResult } from "../../src/view/written.ts";
import { accepted, testWorld } from "../support/world.ts";

const awkward = fc.string({ unit: fc.constantFrom(...'"\\{}[],:a\né') });
// Node 24's JSON.parse can take an escaped key for an earlier one with a backslash. No logged key has either.
const awkwardKey = awkward.map((text) => text.replaceAll("\\", "/"));
const key = fc.oneof(awkwardKey, fc.constantFrom("to", "writes", "data"));
const value = fc.oneof(awkward, fc.jsonValue(), fc.dictionary(key, fc.array(awkward)));

test("an event cut from its line is the event parsed and shortened, whatever its data holds", () => {
  const head = { type: "speech", actor: "agent:1", rule: "verbs.a" };
  fc.assert(
    fc.property(fc.dictionary(key, value), value, (data, row) => {
      const logged = JSON.stringify({ ...head, data, to: ["agent:1"], writes: [["entities", "a", { row }]] });
      const line = publicLine(7, { seq: 3, tick: 1 }, "spatial", logged);
      expect(briefEventJson(line)).toBe(JSON.stringify(briefEvent(line)));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("an answer that is written in parts is the same text, and size, as one that is not", () => {
  fc.assert(
    fc.property(fc.array(value), value, (items, other) => {
      const parts = [
        listMember("list", items.map(write)),
        members({ absent: undefined }),
        members({ other }),
      ];
      const json = JSON.stringify({ ok: true, list: items, other });
      expect(writeResult(new WrittenAnswer(parts))).toMatchObject(writeResult(JSON.parse(json)));
      expect(joined(parts).bytes).toBe(Buffer.byteLength(json) - '{"ok":true,}'.length);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("what one observer is shown of its own veiled thing is not shown to the next, in either order", async () => {
  const world = await testWorld({ params: { proposal_cost: 0 } });
  const [ada, bo] = await world.arriveAll("Ada", "Bo");
  const fields = { word: { type: "string", visibility: "veiled" } };
  const leave = { effect: "create", type: "note", at: { var: "self" }, fields: { word: "hush" } };
  const patch = [
    { kind: "schema.define_type", name: "note", doc: "A note.", fields },
    { kind: "action.define", name: "leave", doc: "Leave a note.", cost: 1, effects: [leave] },
  ];
  accepted(await ada.propose({ patch }));
  const { position } = await bo.whoami();
  const side = position.x === (await ada.whoami()).position.x - 1 ? -1 : 1;
  await world.walk(ada, { ...position, x: position.x + side });
  accepted(await ada.act({ verb: "leave" }));
  await world.tick();
  // Both now stand one cell from the note.
  await world.walk(ada, { ...position, x: position.x + 2 * side });
  const shownTo = async (observer) => {
    const { distance, fields } = (await observer.observe()).nearby.find(({ type }) => type === "note");
    return { distance, fields };
  };
  for (let turn = 0; turn < 2; turn++) {
    expect(await shownTo(ada)).toEqual({ distance: 1, fields: { word: "hush" } });
    expect(await shownTo(bo)).toEqual({ distance: 1, fields: {} });
  }
});

test("whoami stops counting a long docket at twenty", async () => {
  const world = await testWorld({ params: { proposal_cost: 0, quorum_floor: 1, open_proposals_max: 32 } });
  const ada = await world.arrive("Ada");
  for (let n = 0; n < 21; n++)
    accepted(await ada.propose({ patch: { kind: "text.set", path: "text.world_name", value: `Name ${n}` } }));
  expect((await ada.whoami()).briefing).toContain(
    "More than 20 open proposal(s) lack your ballot, starting with 1,",
  );
  accepted(await ada.vote({ proposalId: 1, position: "for" }));
  expect((await ada.whoami()).briefing).toContain(". 20 open proposal(s) lack your ballot, starting with 2,");
});
