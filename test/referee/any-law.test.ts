import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/law/limits.ts";
import { dice } from "../support/dice.ts";
import { FOUNDATION, mutate, randomPatch, randomTrigger, randomVerb } from "../support/random-law.ts";
import { dump, liveAMoment } from "../support/random-life.ts";
import { accepted, testWorld } from "../support/world.ts";

const seeds = fc.noShrink(fc.nat());
const runs = (count) => ({ seed: 2027, numRuns: count * Number(process.env.AGORA_RUNS ?? 1) });

async function founded(seed, params = {}) {
  const world = await testWorld({
    seed: String(seed),
    params: { proposal_cost: 0, currency_per_tick: 0, action_budget: 16, ...params },
  });
  const [ada, bo] = await world.arriveAll("Ada", "Bo");
  accepted(await ada.propose({ patch: FOUNDATION }));
  const events = [];
  world.world.on("stepped", (_input, { sealed }) => events.push(...sealed));
  return { world, ada, bo, events };
}

const total = (state) =>
  [...state.tables.entities.values()].reduce((sum, { fields }) => sum + (fields.currency ?? 0), 0);

test("law that the checker accepts works, or fails with a reason and writes nothing; and transfer conserves", async () => {
  const seen = {
    accepted: 0,
    refused: 0,
    "intent.done": 0,
    "intent.failed": 0,
    "trigger.ran": 0,
    "trigger.failed": 0,
  };
  const property = fc.asyncProperty(seeds, async (seed) => {
    const d = dice(seed);
    const { world, ada, bo, events } = await founded(seed);
    let minted = false;
    for (let round = 0; round < 12; round++) {
      const patch = d.either(
        () => randomVerb(d),
        () => randomTrigger(d),
      );
      const filed = await ada.propose({ patch: d.chance(40) ? mutate(d, patch) : patch });
      seen[filed.ok ? "accepted" : "refused"]++;
      minted ||= filed.tier === 1;
      for (const verb of world.state.law.verbs.values()) {
        if (verb.params.has("n"))
          await d.pick([ada, bo]).act({ verb: verb.name, n: d.int(-1, 3), who: "Bo" });
      }
      await bo.speak({ text: "hello", ...(d.chance(50) ? { channel: "town" } : {}) });
      await world.tick();
    }
    // Currency can be destroyed with its crate only if a mutation dropped the guard against that.
    if (!minted) expect(total(world.state)).toBeLessThanOrEqual(50);
    if (
      !minted &&
      !events.some(({ writes }) => writes.some(([table, , row]) => table === "entities" && row === null))
    ) {
      expect(total(world.state)).toBe(50);
    }
    for (const { type, data, writes } of events) {
      if (type in seen) seen[type]++;
      if (type.endsWith(".failed")) {
        expect(data.reason).toMatch(/\w/);
        expect(writes.filter(([table]) => table !== "intents")).toEqual([]);
      }
      if (type === "fuel.used") {
        expect(data.actFuel).toBeLessThanOrEqual(LIMITS.actFuelPerTick);
        expect(data.triggerFuel).toBeLessThanOrEqual(LIMITS.triggerFuelPerTick);
      }
    }
    await world.close();
  });
  await fc.assert(property, runs(30));
  // The generator must really reach each kind of outcome, or the property says little.
  for (const [outcome, count] of Object.entries(seen)) expect(count, outcome).toBeGreaterThan(20);
});

test("any other JSON is refused free, and writes nothing", async () => {
  const { world, ada } = await founded("json", { proposal_cost: 10 });
  const { seq } = world.world.store.head;
  const kinds = fc.constantFrom(
    "param.set",
    "text.set",
    "space.op",
    "action.define",
    "rule.define_trigger",
    "revert",
  );
  const patches = fc.oneof(
    fc.jsonValue(),
    fc.record({ kind: kinds, name: fc.jsonValue(), effects: fc.jsonValue() }),
  );
  const property = fc.asyncProperty(patches, async (patch) => {
    expect(await ada.propose({ patch })).toMatchObject({
      ok: false,
      code: expect.stringMatching(/^(invalid_patch|bad_arguments)$/),
    });
  });
  await fc.assert(property, runs(300));
  expect(world.world.store.head.seq).toBe(seq);
});

test("enacting a patch and then reverting it restores the registry", async () => {
  let reverted = 0;
  const property = fc.asyncProperty(seeds, async (seed) => {
    const d = dice(seed);
    const { world, ada } = await founded(seed);
    // `since` is left out: what comes back from absence is new, so that old rows cannot revive with it.
    const registry = () =>
      dump({ registry: world.state.tables.registry }).map((row) => row.replace(/"since":\d+/, ""));
    for (let round = 0; round < 12; round++) {
      const before = registry();
      const filed = await ada.propose({
        patch: randomPatch(d, world.state.law, world.state.tables.proposals.size),
      });
      if (!filed.ok || d.chance(40) || world.state.law.params.proposal_cost > 0) continue;
      accepted(await ada.propose({ patch: { kind: "revert", proposalId: filed.proposalId } }));
      expect(registry()).toEqual(before);
      reverted++;
    }
    await world.close();
  });
  await fc.assert(property, runs(15));
  expect(reverted).toBeGreaterThan(40);
});

test("after any run of law, willing voters can still pass a repair within seven days", async () => {
  const property = fc.asyncProperty(seeds, async (seed) => {
    const d = dice(seed);
    const { world, ada, bo } = await founded(seed, { residency_period: 100_000 });
    const people = [ada, bo];
    // A lone founder can enact anything at all, so this is the worst that votes could do.
    for (let law = 0; law < 40; law++)
      await ada.propose({ patch: randomPatch(d, world.state.law, world.state.tables.proposals.size) });
    people.push(...(await world.arriveAll("Cy", "Di")));
    for (let moment = 0; moment < 20; moment++) await liveAMoment(d, world, people);

    const value = world.state.law.params.proposal_cost === 7 ? 8 : 7;
    const patch = { kind: "param.set", path: "params.proposal_cost", value };
    const { proposalId, resolutionTick } = accepted(await bo.propose({ patch, repair: true }));
    const { clock, law } = world.state;
    expect((resolutionTick - clock.tick) * law.params.tick_seconds).toBeLessThanOrEqual(LIMITS.voteSeconds);
    for (const voter of people) accepted(await voter.vote({ proposalId, position: "for" }));
    expect((await bo.inspect({ target: `proposal:${proposalId}`, path: "tally.carries" })).fields).toEqual({
      "tally.carries": true,
    });
    // Days of ticks under reckless law would take minutes. The tally above is fixed, so only short votes are sat out.
    if (resolutionTick - clock.tick <= 20) {
      await world.tick(resolutionTick - clock.tick + 8);
      expect(world.state.proposal(proposalId).status).toBe("applied");
    }
    await world.close();
  });
  await fc.assert(property, runs(10));
});
