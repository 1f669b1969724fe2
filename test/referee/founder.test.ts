/** The ways in which a founder might keep provisional law from the judgement of those who come later. */
import { expect, test } from "vitest";
import { nameWorld, revert, setParam, verb } from "../support/laws.ts";
import { accepted, testWorld } from "../support/world.ts";

/** Ada enacts the patches alone. Then three more arrive, and the patches are put to the vote. */
async function founded(patches, params = {}) {
  const world = await testWorld({ params: { proposal_cost: 0, residency_period: 1, ...params } });
  const ada = await world.arrive("Ada");
  const filed = (await Promise.all(patches.map((patch) => ada.propose({ patch })))).map(accepted);
  const people = [ada, ...(await world.arriveAll("Bo", "Cy", "Di"))];
  await world.tick();
  return { world, people, filed };
}

test("a law that was voted down does not come back when a revert of it is undone", async () => {
  const { world } = await founded([nameWorld("Ada's"), revert(1), revert(2)]);
  const names = new Set();
  await world.tick(10);
  for (let tick = 0; tick < 40; tick++) {
    names.add(world.state.law.text("world_name"));
    await world.tick();
  }
  expect([[...names], world.state.proposal(1).status]).toEqual([[null], "failed"]);
});

test("a provisional move to Layer 2 does not lower the bar for the provisional law after it", async () => {
  const lower = { kind: "tier.move", path: "params.action_budget", tier: 2 };
  const { people } = await founded([lower, setParam("action_budget", 1), nameWorld("Meridian")]);
  const { pending } = await people[0].docket();
  expect(pending.map(({ tally }) => tally.threshold)).toEqual(["2/3", "2/3", "1/2"]);
});

test("a heap of provisional law is bounded, and undoing it does not hold up a vote", async () => {
  const heap = Array.from({ length: 513 }, (_, n) => nameWorld(`World ${n}`));
  const { world, people, filed } = await founded(heap);
  expect(filed.slice(-2).map(({ status }) => status)).toEqual(["provisional", "docketed"]);
  await world.tick(6);
  expect((await world.pass(people, verb("bow"))).status).toBe("applied");
  expect(world.state.proposalsThatAre("docketed")).toHaveLength(512 - 2 * 32);
});
