import { expect, test } from "vitest";
import { lawExamples } from "../../src/law/reference.ts";
import { accepted, testWorld } from "../support/world.ts";

test("the orchard example works under the real referee", async () => {
  const world = await testWorld();
  const ada = await world.arrive("Ada");
  accepted(await ada.propose({ patch: lawExamples().orchard.patch }));
  accepted(await ada.act({ verb: "plant" }));
  await world.tick(11);
  const [tree] = JSON.stringify(await ada.observe()).match(/tree:[0-9a-f]+/);
  expect(JSON.stringify(await ada.act({ verb: "pluck", tree, count: 5 }))).toContain("not enough apples");
  accepted(await ada.act({ verb: "pluck", tree, count: 2 }));
  await world.tick();
  expect(JSON.stringify(await ada.whoami())).toContain('"apples":2');
});
