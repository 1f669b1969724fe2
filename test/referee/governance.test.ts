import { describe, expect, test } from "vitest";
import { nameWorld, revert, setParam, type, v, verb } from "../support/laws.ts";
import { accepted, testWorld } from "../support/world.ts";

async function town(params = {}) {
  const world = await testWorld({ params: { founding_grant: 500, ...params } });
  const people = await world.arriveAll("Ada", "Bo", "Cy", "Di");
  return { world, people, ada: people[0], bo: people[1], cy: people[2], di: people[3] };
}

const statuses = ({ state }) => [...state.tables.proposals.values()].map(({ status }) => status);

async function attend(world, people, ticks) {
  for (let tick = 0; tick < ticks; tick++) {
    await world.tick();
    for (const person of people) await person.whoami();
  }
}

describe("a vote", () => {
  test("at Layer 2 costs ten, stays open for five ticks, and raises the version by one", async () => {
    const { world, ada, bo } = await town({ founding_grant: 25 });
    const filed = await ada.propose({ patch: nameWorld("Meridian") });
    expect(filed).toMatchObject({
      proposalId: 1,
      status: "docketed",
      tier: 2,
      provisional: false,
      resolutionTick: 5,
    });
    expect((await ada.whoami()).currency).toBe(15);
    for (const voter of [ada, bo]) await voter.vote({ proposalId: 1, position: "for" });
    await world.tick(4);
    expect(await ada.rules({ path: "text.world_name" })).toMatchObject({ version: 0, value: null });
    await world.tick();
    expect(await ada.rules({ path: "text.world_name" })).toMatchObject({ version: 1, value: "Meridian" });
    expect((await ada.whoami()).fame).toBe(10);
    expect((await bo.vote({ proposalId: 1, position: "against" })).reason).toBe(
      "proposal not open: proposal 1 has been applied.",
    );
  });

  test("weighs a ballot when it is cast, and casting again replaces it", async () => {
    const { world, ada, bo } = await town();
    await attend(world, [ada], 9);
    await ada.propose({ patch: nameWorld("Meridian") });
    expect((await ada.vote({ proposalId: 1, position: "for" })).weight).toBe(10);
    expect((await bo.vote({ proposal_id: 1, position: "against" })).tally).toMatchObject({
      for: 10,
      against: 2,
      eligibleWeight: 13,
    });
    await world.tick();
    expect((await ada.vote({ proposalId: 1, position: "abstain" })).tally).toMatchObject({
      for: 0,
      against: 2,
      abstain: 11,
      eligibleWeight: 13,
    });
  });

  test("takes 1% of weight for each absent tick, and stops counting the long departed", async () => {
    const { world, people, ada, bo } = await town({ weight_cap: 100 });
    await attend(world, people, 120);
    await attend(world, [ada], 11);
    expect((await ada.inspect({ target: "Bo" })).fields).toMatchObject({ tenure: 121, weight: 90 });
    await attend(world, [ada], 90);
    await ada.propose({ patch: nameWorld("Meridian") });
    expect((await ada.docket()).pending[0].tally.eligibleWeight).toBe(100);
    expect((await bo.whoami()).weight).toBe(38);
  });

  test("keeps the threshold that it was docketed under", async () => {
    const { world, people, ada, bo, cy } = await town();
    await ada.propose({ patch: setParam("threshold_l2", 270) });
    for (const voter of people) await voter.vote({ proposalId: 1, position: "for" });
    await world.tick(7);
    await ada.propose({ patch: nameWorld("Meridian") });
    for (const [voter, position] of [
      [ada, "for"],
      [bo, "for"],
      [cy, "against"],
    ])
      await voter.vote({ proposalId: 2, position });
    await world.tick(5);
    expect(statuses(world)).toEqual(["applied", "applied"]);
  });

  test("enacts three in a tick, in order, and a failure does not count", async () => {
    const { world, people, ada, bo } = await town();
    const patches = [type("well"), type("well"), nameWorld("A"), nameWorld("B"), nameWorld("C")];
    for (const patch of patches) {
      const { proposalId } = accepted(await ada.propose({ patch }));
      for (const voter of people) await voter.vote({ proposalId, position: "for" });
    }
    expect((await ada.propose({ patch: nameWorld("D") })).code).toBe("too_many_proposals");
    await world.tick(5);
    expect(statuses(world)).toEqual(["applied", "failed", "applied", "applied", "docketed"]);
    expect(world.state.proposal(2).reason).toMatch(/^It passed, but no longer fits the law\..*well/);
    expect((await bo.vote({ proposalId: 5, position: "against" })).code).toBe("not_open");
    await world.tick();
    expect(world.state.law.text("world_name")).toBe("C");
  });

  test("that passed at Layer 2 fails if its subject has since moved to Layer 1", async () => {
    const { world, people, ada } = await town();
    await ada.propose({ patch: { kind: "tier.move", path: "params.perception_radius", tier: 1 } });
    await world.tick(6);
    await ada.propose({ patch: setParam("perception_radius", 2) });
    for (const voter of people)
      for (const proposalId of [1, 2]) await voter.vote({ proposalId, position: "for" });
    await world.tick(5);
    expect(statuses(world)).toEqual(["applied", "failed"]);
  });
});

describe("a proposal", () => {
  test.each([
    [
      "an effect with a missing field",
      verb("pay", { effects: [{ effect: "transfer", field: "currency", from: v("self"), to: v("self") }] }),
      /amount/,
    ],
    ["a fraction", setParam("perception_radius", 1.5), /whole number|integer/],
    ["a resize to 1", { kind: "space.op", op: "resize", axis: "x", size: 1 }, /No nexus/],
    ["a resize to 10^9", { kind: "space.op", op: "resize", axis: "x", size: 1e9 }, /4096/],
    ["a revert of proposal 9999", revert(9999), /9999/],
    ["a change to the quorum floor", setParam("quorum_floor", 100), /Layer 0/],
  ])("with %s is refused free", async (_what, patch, reason) => {
    const { world, ada } = await town();
    expect(await ada.propose({ patch })).toMatchObject({
      ok: false,
      code: "invalid_patch",
      reason: expect.stringMatching(reason),
    });
    expect([(await ada.whoami()).currency, statuses(world)]).toEqual([500, []]);
  });

  test("can still be filed, as a repair, with proposal_cost at its maximum and no income", async () => {
    const { world, people, ada, bo } = await town();
    await world.pass(people, [setParam("proposal_cost", 1_000_000), setParam("currency_per_tick", 0)]);
    const { code, reason } = await ada.propose({ patch: revert(1) });
    expect(code).toBe("cannot_pay");
    expect((await ada.propose({ patch: revert(1), dryRun: true })).cannotFile).toBe(reason);
    expect((await ada.propose({ patch: revert(1), dryRun: true, repair: true })).fee).toBe(0);
    expect((await ada.propose({ patch: nameWorld("Mine"), repair: true })).code).toBe("not_a_repair");
    expect((await world.pass(people, revert(1), { repair: true })).status).toBe("applied");
    expect(world.state.law.params).toMatchObject({ proposal_cost: 10, currency_per_tick: 1 });
    expect((await ada.propose({ patch: setParam("feed_lag", 1), repair: true })).reason).toBe(
      "Your next free repair is at tick 110.",
    );
    accepted(await bo.propose({ patch: setParam("feed_lag", 1), repair: true }));
  });
});

describe("a revert", () => {
  test("of a Layer 1 law is Layer 1, and earns that law's proposer notoriety", async () => {
    const { world, people, ada } = await town();
    await world.pass(people, setParam("action_budget", 5));
    expect(await world.pass(people.toReversed(), revert(1))).toMatchObject({
      tier: 1,
      status: "applied",
      version: 2,
    });
    expect([world.state.law.params.action_budget, statuses(world)]).toEqual([3, ["reverted", "applied"]]);
    expect((await ada.whoami()).notoriety).toBe(10);
  });

  test("of a revert brings the law back", async () => {
    const { world, people } = await town();
    for (const patch of [nameWorld("Meridian"), revert(1), revert(2)]) await world.pass(people, patch);
    expect([world.state.law.text("world_name"), statuses(world)]).toEqual([
      "Meridian",
      ["applied", "reverted", "applied"],
    ]);
  });

  test("is refused, naming the laws that depend on its target, unless one bill reverts them all", async () => {
    const { world, people, ada } = await town();
    await world.pass(people, type("well"));
    await world.pass(people, verb("sink", { effects: [{ effect: "create", type: "well", at: v("self") }] }));
    expect((await ada.propose({ patch: revert(1) })).reason).toMatch(/roposal 2/);
    await world.pass(people, [revert(1), revert(2)]);
    expect(statuses(world)).toEqual(["reverted", "reverted", "applied"]);
  });
});

describe("provisional law", () => {
  test("applies at once below four identities, and cannot be voted on", async () => {
    const world = await testWorld();
    const ada = await world.arrive("Ada");
    expect(await ada.propose({ patch: nameWorld("Meridian") })).toMatchObject({
      status: "provisional",
      provisional: true,
      version: 1,
    });
    expect((await ada.vote({ proposalId: 1, position: "for" })).reason).toMatch(/^proposal not open/);
    expect(await ada.whoami()).toMatchObject({ provisional: true, founder: true, currency: 15, fame: 0 });
  });

  test("that fails ratification is undone with what depends on it, by genesis rules, and nothing else is", async () => {
    const world = await testWorld({ params: { founding_grant: 500 } });
    const ada = await world.arrive("Ada");
    const sink = verb("sink", { effects: [{ effect: "create", type: "well", at: v("self") }] });
    const entrench = [
      setParam("voting_ticks_l2", 1),
      setParam("threshold_l1", 150),
      setParam("participation", 0),
    ];
    for (const patch of [type("well"), nameWorld("Meridian"), sink, entrench, verb("bow")])
      accepted(await ada.propose({ patch }));
    await world.tick(3);
    const people = [ada, ...(await world.arriveAll("Bo", "Cy", "Di"))];
    await attend(world, people, 49);
    expect(statuses(world)).toEqual(Array(5).fill("provisional"));
    expect((await ada.whoami()).briefing).toContain("5 provisional law(s) go to the vote at tick 53");
    await attend(world, people, 1);
    const { pending } = await ada.docket();
    expect(pending.map(({ fallsWithIt }) => fallsWithIt)).toEqual([[3], ...Array(4).fill(undefined)]);
    expect(
      pending.map(({ proposalId, resolutionTick, tally }) => [proposalId, resolutionTick, tally.threshold]),
    ).toEqual([
      [1, 63, "1/2"],
      [2, 63, "1/2"],
      [3, 63, "1/2"],
      [4, 63, "2/3"],
      [5, 63, "1/2"],
    ]);

    const ayes = { 1: 1, 2: 4, 3: 4, 4: 2, 5: 3 };
    for (const [id, count] of Object.entries(ayes)) {
      for (const [index, voter] of people.entries())
        await voter.vote({ proposalId: Number(id), position: index < count ? "for" : "against" });
    }
    await world.tick(10);
    expect(statuses(world)).toEqual(["failed", "applied", "reverted", "failed", "applied"]);
    expect(world.state.proposal(3).reason).toBe("It depended on proposal 1, which was not ratified.");
    const { law } = world.state;
    expect([[...law.verbs.keys()], law.text("world_name"), law.params.participation]).toEqual([
      ["bow", "mark", "move", "wait"],
      "Meridian",
      100,
    ]);
  });
});
