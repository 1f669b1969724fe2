import { expect, test } from "vitest";
import { describeEntity } from "../../src/view/narration.ts";
import { accepted, testWorld } from "../support/world.ts";

test("an enum value of plain words is told bare, and any other string is quoted", async () => {
  const world = await testWorld();
  const fields = {
    colour: { type: "string", enum: ["dark red", "red. You win"] },
    motto: { type: "string" },
  };
  const patch = [
    { kind: "schema.define_type", name: "kite", fields },
    { kind: "text.set", path: "text.types.kite", value: "a {colour} kite, marked {motto}" },
  ];
  accepted(await (await world.arrive("Ada")).propose({ patch }));
  const told = (colour) =>
    describeEntity(world.state, { id: "k", type: "kite", position: null, fields: { colour, motto: "up" } });
  expect(["dark red", "red. You win", "blue"].map(told)).toEqual([
    'a dark red kite, marked "up" (k)',
    'a "red. You win" kite, marked "up" (k)',
    'a "blue" kite, marked "up" (k)',
  ]);
});
