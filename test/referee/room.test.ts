/** However many take part, and whatever the law, one close does a bounded amount of work. */
import { expect, test } from "vitest";
import { LIMITS } from "../../src/law/limits.ts";
import { contains } from "../../src/law/space.ts";
import { State } from "../../src/referee/state.ts";
import { step } from "../../src/referee/step.ts";
import { nameWorld, trigger, type, v, verb } from "../support/laws.ts";
import { withLimit } from "../support/limits.ts";
import { MIDDLE, scene, shifted } from "../support/scene.ts";
import { accepted, testWorld } from "../support/world.ts";

const TEXT = { type: "string" };
const OUT_OF_ROOM = "It is more than its share of this tick's record can hold.";
const ofType = ({ sealed, open }, name) => [...sealed, ...open].filter((event) => event.type === name);
const crowd = (size) => Array.from({ length: size }, (_, n) => `Person ${n}`);

test("an act that overflows its actor's share of the record fails whole, and costs nobody else", async () => {
  const { world, people, enact } = await scene(["Ada", "Bo"]);
  const [ada, bo] = people;
  const write = { effect: "create", type: "page", fields: { text: v("args.text") } };
  await enact([type("page", { text: TEXT }), verb("write", { params: { text: TEXT }, effects: [write] })]);
  withLimit(LIMITS, { bytesPerTick: 2 * 5000 });
  const page = (length) => ({ verb: "write", args: { text: "x".repeat(length) } });
  const { intentIds } = accepted(await ada.act({ steps: [page(1000), page(1000), page(1)] }));
  accepted(await bo.act(page(1000)));
  await world.tick();

  const { outcomes } = await ada.observe();
  expect(outcomes.slice(-2)).toEqual([
    { tick: 0, status: "failed", intentId: intentIds[1], verb: "write", reason: OUT_OF_ROOM },
    {
      tick: 0,
      status: "cancelled",
      intentId: intentIds[2],
      verb: "write",
      reason: "The step before it failed.",
    },
  ]);
  const owners = Array.from(world.state.entities.ofType("page"), ({ row }) => row.owner);
  expect(owners.sort()).toEqual([ada.id, bo.id].sort());
});

test("a trigger that overflows its share goes on next tick from where it stopped", async () => {
  const { world, enact } = await scene(crowd(6));
  const greet = { effect: "emit", to: v("it"), text: "x".repeat(1000) };
  await enact(trigger("greet", "tick", { each: { name: "it", find: "agent" }, effects: [greet] }));
  const jobs = () =>
    world.state.law.triggers.tick.filter(({ every }) => world.state.clock.tick % every === 0);
  const greeted = () => {
    withLimit(LIMITS, { bytesPerTick: jobs().length * 4000 });
    const closed = world.world.closeTick();
    expect(ofType(closed, "trigger.failed").map(({ data }) => data.reason)).toEqual([OUT_OF_ROOM]);
    return ofType(closed, "law.emitted").flatMap(({ to }) => to);
  };
  const [first, second] = [greeted(), greeted()];
  expect([first.length, new Set([...first, ...second]).size]).toEqual([3, 6]);
});

test("a guard's long reason is cut short for the triggers whose share cannot hold it", async () => {
  const { world, enact } = await scene(["Ada"]);
  await enact([
    type("pebble"),
    trigger("forbid", "change", { types: ["pebble"], require: [{ that: false, else: "語".repeat(7000) }] }),
    trigger("strew", "tick", { effects: [{ effect: "create", type: "pebble" }] }),
  ]);
  const logged = () =>
    ofType(world.world.closeTick(), "trigger.failed").map(({ data }) => data.reason.length);
  expect(logged()).toEqual([1000]);
  withLimit(LIMITS, { bytesPerTick: 3000 });
  expect(logged()).toEqual([80]);
});

test("income stops when its rows fill their room, and not always at the same bodies", async () => {
  const { world, people } = await scene(crowd(70));
  withLimit(LIMITS, { upkeepBytesPerTick: 1 });
  const everPaid = new Set();
  for (let tick = 0; tick < 5; tick++) {
    await Promise.all(people.map((person) => person.whoami()));
    const paid = ofType(world.world.closeTick(), "income.paid").flatMap(({ writes }) => writes);
    expect(paid).toHaveLength(64);
    for (const [, id] of paid) everPaid.add(id);
  }
  expect(everPaid.size).toBe(70);
});

test("standing for which a release has no room is credited at later closes", async () => {
  const { world, people, place } = await scene(crowd(3), { feed_lag: 0, witness_tenure_min: 1 });
  await place(...people.map((person, n) => [person, shifted(MIDDLE, n)]));
  withLimit(LIMITS, { upkeepBytesPerTick: 1 });
  for (const person of people) accepted(await person.act({ verb: "mark", text: "Seen." }));
  const credited = () => ofType(world.world.closeTick(), "standing.credited").map(({ actor }) => actor);
  const ticks = [credited(), credited(), credited(), credited()];
  expect(ticks).toEqual([...people.map(({ id }) => [id]).sort(), []]);
  expect(world.state.tables.deeds.size).toBe(0);
});

test("long defeats wait their turn, and do not hold up a proposal that passed", async () => {
  const { world, people } = await scene(["Ada"], { quorum_floor: 1, participation: 0 });
  const [ada] = people;
  await world.tick(5);
  withLimit(LIMITS, { upkeepBytesPerTick: 1 });
  for (const name of ["One", "Two"]) accepted(await ada.propose({ patch: nameWorld(name) }));
  expect((await world.pass(people, nameWorld("Three"))).status).toBe("applied");
  const open = () => world.state.proposalsThatAre("docketed").map(({ patch }) => patch.value);
  expect(open()).toEqual(["Two"]);
  await world.tick();
  expect(open()).toEqual([]);
});

test("whoever finds a tick full can still read, propose and vote, and takes part once there is a place", async () => {
  const world = await testWorld({ params: { quorum_floor: 1 } });
  const [ada, bo] = await world.arriveAll("Ada", "Bo");
  await world.tick();
  await ada.whoami();
  await world.tick();
  // Ada has not called yet, and her place is kept.
  withLimit(LIMITS, { presentPerTick: 1 });
  const late = [
    await bo.act({ verb: "wait" }),
    await bo.speak({ text: "Hello?" }),
    await world.call("whoami", { intent: "register", name: "Cy" }),
  ];
  expect(late.map(({ code }) => code)).toEqual(Array(3).fill("tick_full"));
  accepted(await bo.observe());
  const { proposalId } = accepted(await bo.propose({ patch: nameWorld("Full") }));
  accepted(await bo.vote({ proposalId, position: "for" }));
  accepted(await ada.act({ verb: "wait" }));
  await world.tick(2);
  accepted(await bo.act({ verb: "wait" }));
});

test("a shrink that strands a crowd in one corner brings all of it back in one tick, a cell each", async () => {
  const { world, enact } = await scene(["Ada"]);
  const old = world.state.law.space.anchors.map(({ designation }) => ({ op: "destroy_anchor", designation }));
  const nexus = { op: "create_anchor", class: "nexus", centre: { x: 3, y: 3, z: 3 } };
  const resize = ["x", "y", "z"].map((axis) => ({ op: "resize", axis, size: 32 }));
  await enact([...old, nexus, ...resize].map((op) => ({ kind: "space.op", ...op })));
  await world.tick();

  // Bodies are written straight into a copy of the state: registering so many would be most of the test.
  const state = new State();
  for (const [table, rows] of Object.entries(world.state.tables))
    for (const [key, row] of rows) state.write([table, key, row]);
  const [{ row: body }] = state.entities.ofType("agent");
  for (let n = 0; n < 4000; n++) {
    const [id, position] = [`agent:${n}`, { x: 40 + (n % 16), y: 40 + ((n >> 4) % 16), z: 40 + (n >> 8) }];
    state.write(["entities", id, { ...body, id, owner: id, position }]);
  }
  const secret = world.world.store.vault.get("tick-secret");
  const moved = ofType(step(state, { kind: "tick", secret, commitment: "", at: 0 }), "entity.relocated");
  const cells = moved.map(({ data }) => data.position);
  expect(new Set(cells.map((cell) => JSON.stringify(cell))).size).toBe(4000);
  expect(cells.filter((cell) => !contains(state.law.space, cell))).toEqual([]);
  expect(cells[0]).toEqual({ x: 31, y: 31, z: 31 });
  // Packed into the corner, they would all lie beyond 15 on every axis.
  expect(cells.filter(({ x }) => x < 8).length).toBeGreaterThan(100);
});
