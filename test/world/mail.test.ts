import { expect, test } from "vitest";
import { testWorld } from "../support/world.ts";

test("a crowd's words to one reader are filed in rows of bounded size, and read back in order", async () => {
  const world = await testWorld({ params: { speech_per_tick: 100 } });
  const [ada, ...crowd] = await world.arriveAll("Ada", "Bo", "Cy", "Di");
  const texts = Array.from({ length: 300 }, (_, n) => `${n} ${"x".repeat(1000)}`);
  await Promise.all(texts.map((text, n) => crowd[n % 3].speak({ text, target: "Ada" })));
  await world.tick();
  const { mailbox, db } = world.world.store;
  const longest = Math.max(...db.mail.getRange({}).map(({ value }) => value.length));
  expect(longest).toBeLessThan(100_000);
  expect(mailbox.letters(ada.id, 0).flatMap(({ read }) => read().data.text ?? [])).toEqual(texts);
});
