import { expect, test } from "vitest";
import { trigger, v } from "../support/laws.ts";
import { MIDDLE, scene, shifted } from "../support/scene.ts";
import { accepted, testWorld } from "../support/world.ts";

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

test("under a flood, observe gives the newest, counts only so many, and keeps an older outcome", async () => {
  const { world, people, enact } = await scene(["Ada"]);
  const [ada] = people;
  const { intentId } = accepted(await ada.act({ verb: "wait" }));
  await world.tick();
  const text = { cat: [v("tick"), "/", v("index")] };
  await enact(trigger("flood", "tick", { effects: [{ effect: "emit", text, repeat: 300 }] }));
  await world.tick(10);
  const { heard, outcomes, missed, catchUp } = await ada.observe();
  expect([heard.at(-1).text, heard.length + missed]).toEqual(["10/299", 1000]);
  expect(outcomes.map((outcome) => outcome.intentId)).toEqual([intentId]);
  expect(catchUp).toContain("history");

  const texts = [];
  for (let page = { next: 0, more: true }; page.more; ) {
    page = await ada.history({ scope: "mine", type: "law.emitted", cursor: page.next, limit: 200 });
    texts.push(...page.events.map(({ data }) => data.text));
  }
  expect(texts).toEqual(Array.from({ length: 3000 }, (_, n) => `${1 + Math.floor(n / 300)}/${n % 300}`));
});

test("a page of one's own history ends after sifting so many notes, and the next goes on", async () => {
  const { world, people, enact } = await scene(["Ada"]);
  await enact(trigger("flood", "tick", { effects: [{ effect: "emit", text: "", repeat: 300 }] }));
  await world.tick(34);
  accepted(await people[0].speak({ text: "At last." }));
  const page = (cursor) => people[0].history({ scope: "mine", type: "speech", cursor });
  const first = await page();
  expect([first.events, first.more]).toEqual([[], true]);
  expect((await page(first.next)).events.map(({ data }) => data.text)).toEqual(["At last."]);
});

test("a notice from far round a wrapped axis is heard where that comes to", async () => {
  const { world, people, enact, place } = await scene(["Ada"]);
  await place([people[0], MIDDLE]);
  const near = shifted(MIDDLE, 2 ** 40);
  await enact([
    { kind: "space.op", op: "wrap", axis: "x", wrap: true },
    trigger("call", "enact", { effects: [{ effect: "emit", text: "Here.", near, within: 0 }] }),
  ]);
  await world.tick(2);
  expect((await people[0].observe()).heard.map(({ text }) => text)).toEqual(["Here."]);
});
