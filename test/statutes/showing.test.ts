import { expect, test } from "vitest";
import { accepted, testWorld } from "../support/world.ts";
import { NAMES } from "./book.ts";

async function exchangeAmongThree() {
  const world = await testWorld({
    statutes: NAMES,
    params: { vein_max: 0, beast_max: 0, drift_max: 0, feed_lag: 5 },
  });
  const [ada, bob, eve] = await world.arriveAll("Ada", "Bob", "Eve");
  accepted(await ada.act({ verb: "exchange", to: "Bob", currency: 2, for_ore: 1 }));
  await world.tick();
  const [{ row }] = world.state.entities.ofType("exchange");
  return { world, ada, bob, eve, id: row.id };
}

test("a private entity is perceived by its parties alone, until its tick is released", async () => {
  const { world, ada, bob, eve, id } = await exchangeAmongThree();
  const knows = async (who) => [
    JSON.stringify(await who.observe()).includes(id),
    (await who.observe({ type: "exchange" })).nearby.length,
    (await who.inspect({ target: id })).ok,
  ];
  expect([await knows(ada), await knows(bob), await knows(eve)]).toEqual([
    [true, 1, true],
    [true, 1, true],
    [false, 0, false],
  ]);
  await world.tick(5);
  expect(await knows(eve)).toEqual([false, 0, true]);
});

test("voted types are told through their templates", async () => {
  const { ada, bob, id } = await exchangeAmongThree();
  const [giver, taker] = [ada, bob].map((who) => `an agent (${who.id})`);
  const told = `an exchange: ${giver} gives 2 currency, 0 ore and 0 gems if ${taker} gives 0 currency, 1 ore and 0 gems (${id})`;
  const { narration, nearby } = await bob.observe({ type: "exchange" });
  expect(narration).toContain(`${giver}, with 10 hit points, carrying 0 ore and 0 gems.`);
  expect(narration).toContain(`In no one place: ${told}.`);
  expect([nearby[0].description, (await bob.inspect({ target: id })).description]).toEqual([told, told]);
  expect((await ada.whoami()).fields).toEqual({ gems: 0, hp: 10, ore: 0, ready_tick: 0 });
});

test("`rules` names every verb of the frontier, and says what each does", async () => {
  const { world, ada } = await exchangeAmongThree();
  const verbs = [...world.state.law.verbs.keys()];
  expect((await ada.rules()).registry.verbs).toBe(verbs.join(", "));
  const { value } = await ada.rules({ path: "verbs" });
  expect([Object.keys(value), value.buy]).toEqual([verbs, "(offer, amount) Buy some or all of an offer."]);
});

test("an act trigger's `by` is whom guards see for its own writes, and never for the act's", async () => {
  const world = await testWorld();
  const [ada, bob] = await world.arriveAll("Ada", "Bob");
  const self = { var: "self" };
  const bill = [
    { kind: "action.define", name: "sign", effects: [{ effect: "create", type: "mark", at: self }] },
    {
      kind: "rule.define_trigger",
      id: "vouch",
      when: "act",
      verbs: ["sign", "wait"],
      let: [{ name: "patron", find: "agent", where: { "==": [{ var: "it.name" }, "Ada"] }, pick: "first" }],
      by: { var: "patron" },
      effects: [{ effect: "create", type: "mark", at: self }],
    },
    {
      kind: "rule.define_trigger",
      id: "only_ada",
      when: "change",
      types: ["mark"],
      require: [{ that: { "==": [{ var: "by.name" }, "Ada"] }, else: "Only Ada." }],
    },
  ];
  accepted(await ada.propose({ patch: bill }));
  accepted(await bob.act({ verb: "sign" }));
  accepted(await bob.act({ verb: "wait" }));
  await world.tick();
  expect(JSON.stringify((await bob.observe()).outcomes)).toContain("Only Ada.");
  expect(Array.from(world.state.entities.ofType("mark"), ({ row }) => row.owner)).toEqual([ada.id]);
});
