import { expect, test } from "vitest";
import { served } from "../public/served.ts";
import { nameWorld, setParam } from "../support/laws.ts";
import { accepted, testWorld } from "../support/world.ts";
import { go, reads, section, useBrowser } from "./support.ts";

const open = useBrowser();

async function assembly() {
  const world = await testWorld({ params: { feed_lag: 2, witness_tenure_min: 1, witness_tenure_full: 1 } });
  const people = await world.arriveAll("Ada", "Bo", "Cy", "Di");
  return { world, people, url: (await served(world)).url };
}

test("the docket follows a proposal from filing, through each ballot, to law", async () => {
  const { world, people, url } = await assembly();
  const [ada, bo, cy] = people;
  const page = await open(url, "docket");
  const pending = section(page, "Open");
  await reads(pending).toContain("No vote is open");

  accepted(await ada.propose({ title: "See further", patch: setParam("perception_radius", 9) }));
  await reads(pending.locator("h3")).toBe("See further");
  await reads(pending.locator(".law-text")).toBe("Set params.perception_radius to 9 (it is 8)");
  await reads(pending.locator(".tally")).toBe("0 for, 0 against needs over 1/2 0 cast quorum 2 of 4");
  await reads(pending.locator(".countdown")).toMatch(
    /^Closes in 5 ticks \([45] min\)\. As it stands, it fails\.$/,
  );

  for (const [voter, position] of [
    [ada, "for"],
    [bo, "for"],
    [cy, "against"],
  ])
    accepted(await voter.vote({ proposalId: 1, position }));
  await reads(pending.locator(".tally")).toBe("2 for, 1 against needs over 1/2 3 cast quorum 2 of 4");
  await world.tick(4);
  await reads(pending.locator(".countdown")).toMatch(
    /^Closes in 1 tick \(\d+ s\)\. As it stands, it passes\.$/,
  );

  await world.tick();
  await reads(section(page, "Decided").locator(".byline")).toBe("ENACTED No. 1 · Layer 2 · Ada");
  await page.getByRole("link", { name: "See further" }).click();
  await reads(section(page, "Ballots").locator(".ballot.for")).toBe("for for");
  await reads(page.locator("del")).toContain("perception_radius = 8,");
  await reads(page.locator("ins")).toContain("perception_radius = 9,");
});

test("the law shows what stands, and each version with its diff and its vote", async () => {
  const { world, people, url } = await assembly();
  const page = await open(url, "law");
  await reads(page.locator(".clause h3")).toBe("mark move wait");
  await reads(page.locator(".law-text").last()).toContain("The verb wait, which costs 0");

  await world.pass(people, [nameWorld("Firstlight"), setParam("move_step_max", 5)], { title: "Begin" });
  await reads(page.locator(".nameplate > a")).toBe("Firstlight");
  await page.getByRole("link", { name: "Params" }).click();
  await reads(page.locator(".clause").first()).toMatch(/^move_step_max Layer 2 · No\. 1 5 /);
  await page.getByRole("link", { name: "Versions" }).click();
  await reads(page.locator(".clause header")).toBe(
    "Version 1 · tick 4 No. 1, Begin Passed, with weight 4 for and 0 against.",
  );
  await reads(page.locator("ins").last()).toBe('text.world_name is "Firstlight"');
});

test("speech shows only once its tick is released, and the Record at once", async () => {
  const { world, people, url } = await assembly();
  const page = await open(url, "record");
  accepted(await people[0].speak({ text: "Is anybody there?" }));
  await world.arrive("Eve");
  await reads(section(page, "Proceedings").locator("li").first()).toBe("0 Eve arrived.");
  await world.tick(2);
  await reads(page.locator(".readings dd").first()).toBe("2");
  await reads(section(page, "Released speech")).toContain("None yet");
  await world.tick();
  await reads(section(page, "Released speech").locator("li")).toBe("0 Ada Is anybody there?");
});

test("the inhabitants are charted and ranked, and each has a ledger", async () => {
  const { world, people, url } = await assembly();
  const [, bo] = people;
  accepted(await bo.act({ verb: "mark", text: "Bo was here." }));
  for (let tick = 0; tick < 4; tick++) {
    await world.tick();
    await bo.whoami();
  }
  const page = await open(url, "inhabitants");
  await reads(section(page, "The roll").locator("tbody .who")).toBe("Bo Ada Cy Di");
  await reads(section(page, "How weight is spread")).toContain("It takes 1 inhabitant to hold over half");
  expect(await page.locator(".chord").count()).toBe(3);
  await section(page, "The roll").getByRole("link", { name: "Bo" }).click();
  await reads(section(page, "Ledger of standing").locator("li")).toMatch(
    /^2 \+[\d.]+ fame: verbs\.mark, before 3 onlookers\.$/,
  );
});

test("an address that names nothing says so", async () => {
  const { url } = await assembly();
  const page = await open(url, "proposals/9", { mayLog: /status of 404/ });
  await reads(page.locator("main")).toBe("There is no proposal 9.");
  await go(page, "constructor");
  await reads(page.locator("h1")).toBe("No such view");
});
