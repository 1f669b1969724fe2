import { expect, test } from "vitest";
import { standingOf } from "../../src/referee/standing.ts";
import { verb } from "../support/laws.ts";
import { MIDDLE, scene, shifted } from "../support/scene.ts";
import { accepted } from "../support/world.ts";

const names = (count) => Array.from({ length: count }, (_, n) => `Person ${n}`);
const fameOf = ({ state }, { id }) => standingOf(state, state.identity(id), "fame");

test("a witnessed mark earns fame when its tick is released, and the ledger cites it", async () => {
  const params = { feed_lag: 2, witness_tenure_min: 2, witness_tenure_full: 2, renown_threshold: 2 };
  const { world, people } = await scene(["Ada", "Bo", "Cy", "Absent"], params);
  const [ada, bo, cy] = people;
  await world.tick();
  for (const person of [bo, cy]) await person.whoami();
  const { intentId } = await ada.act({ verb: "mark", text: "look" });
  await world.tick(2);
  const shown = async () =>
    (await bo.observe({ type: "agent" })).nearby.find(({ id }) => id === ada.id).fields.name;
  expect([fameOf(world, ada), await shown()]).toEqual([0, undefined]);
  await world.tick();
  expect([fameOf(world, ada), await shown()]).toEqual([2, "Ada"]);
  const [{ actor, rule, data }] = (await ada.history({ type: "standing.credited" })).events;
  expect([actor, rule, data.milli, data.cause.intentId, data.cause.witnesses.sort()]).toEqual([
    ada.id,
    "verbs.mark",
    2000,
    intentId,
    [bo.id, cy.id].sort(),
  ]);
});

test("nothing done in a hollow is witnessed", async () => {
  const { world, people, landscape, place } = await scene(["Ada", "Bo"], {
    feed_lag: 0,
    witness_tenure_min: 1,
  });
  const [ada, bo] = people;
  await landscape("hollow");
  await place([ada, MIDDLE], [bo, shifted(MIDDLE, 1)]);
  accepted(await ada.act({ verb: "mark", text: "unseen" }));
  await world.tick();
  expect((await ada.history({ type: "standing.credited" })).events).toEqual([]);
});

test("ten neighbours who mark on every tick for 1,000 ticks stay modestly known", async () => {
  const { world, people, place, landscape } = await scene(names(10));
  await landscape("cairn");
  // Each sweeps a plane of its own, shoulder to shoulder with the rest.
  const cell = (lane, step) => ({ x: 20 + lane, y: step % 60, z: 10 + Math.floor(step / 60) });
  await place(...people.map((person, lane) => [person, cell(lane, 0)]));
  let most = 0;
  for (let step = 1; step <= 1000; step++) {
    const steps = (lane) => [
      { verb: "mark", args: { text: "me" } },
      { verb: "leap", args: { to: cell(lane, step) } },
    ];
    for (const outcome of await Promise.all(people.map((person, lane) => person.act({ steps: steps(lane) }))))
      accepted(outcome);
    await world.tick();
    most = Math.max(most, ...people.map((person) => fameOf(world, person)));
  }
  expect([world.state.entities.ofType("mark").size, most]).toEqual([10_000, 13]);
});

test("fifty fresh identities who witness one another do not become renowned", async () => {
  const { world, people, enact } = await scene(names(50), { feed_lag: 0, arrival_crowd: 50 });
  await enact(verb("preen", { cost: 0, standing: { fame: 1 } }));
  const most = [];
  for (let tick = 0; tick < 40; tick++) {
    await Promise.all(people.map((person) => person.act({ steps: Array(4).fill({ verb: "preen" }) })));
    await world.tick();
    most.push(Math.max(...people.map((person) => fameOf(world, person))));
  }
  expect([most[8], Math.max(...most)]).toEqual([0, 1]);
});
