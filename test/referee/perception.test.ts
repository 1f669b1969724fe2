import { describe, expect, test } from "vitest";
import { distance } from "../../src/law/space.ts";
import { setParam } from "../support/laws.ts";
import { MIDDLE, scene, shifted } from "../support/scene.ts";
import { accepted, scratchFolder, testWorld } from "../support/world.ts";

const heard = async (person) => (await person.observe()).heard.map(({ text }) => text);
const sees = async (person, other) => (await person.observe()).nearby.some(({ id }) => id === other.id);

describe("sight and plain speech", () => {
  test.each([
    // The anchor in the middle, where each stands along x from there, whether Ada perceives Bo, and Bo Ada.
    ["cairn", 10, 18, true, true],
    ["cairn", 10, 19, false, false],
    ["vantage", 2, 26, true, false],
    ["vantage", 2, 27, false, false],
    ["vantage", 3, 12, false, false],
    ["hollow", 2, 3, false, false],
    ["hollow", -2, 2, true, true],
    ["hollow", -4, 4, true, true],
  ])("by a %s, at %i and %i", async (anchorClass, adaAt, boAt, adaSees, boSees) => {
    const { people, landscape, place } = await scene(["Ada", "Bo"]);
    const [ada, bo] = people;
    await landscape(anchorClass);
    await place([ada, shifted(MIDDLE, adaAt)], [bo, shifted(MIDDLE, boAt)]);
    const said = await bo.speak({ text: "from Bo" });
    await ada.speak({ text: "from Ada" });
    expect([await heard(ada), await heard(bo)]).toEqual([
      adaSees ? ["from Bo"] : [],
      boSees ? ["from Ada"] : [],
    ]);
    expect([await sees(ada, bo), await sees(bo, ada)]).toEqual([adaSees, boSees]);
    expect(said.heardBy).toEqual(adaSees && boSees ? [ada.id] : []);
  });

  test("reach across the seam of an axis that wraps", async () => {
    const { world, people, enact, place, landscape } = await scene(["Ada", "Bo"]);
    const [ada, bo] = people;
    await landscape("cairn");
    await enact({ kind: "space.op", op: "wrap", axis: "x", wrap: true });
    await place([ada, { x: 62, y: 20, z: 20 }], [bo, { x: 3, y: 20, z: 20 }]);
    await bo.speak({ text: "round the back" });
    expect(await ada.observe()).toMatchObject({
      nearby: [{ id: bo.id, distance: 5 }],
      heard: [{ from: bo.id }],
    });
    await ada.act({ verb: "move", delta: { x: 3, y: 0, z: 0 } });
    await world.tick();
    expect((await ada.whoami()).position.x).toBe(1);
  });
});

describe("speech", () => {
  test.each([
    ["cairn", 12, 13],
    ["nexus", 30, null],
  ])("broadcast from a %s carries %i cells", async (anchorClass, near, far) => {
    const { people, landscape, place } = await scene(["Ada", "Bo", "Cy"]);
    const [ada, bo, cy] = people;
    await landscape(anchorClass);
    await place([ada, MIDDLE], [bo, shifted(MIDDLE, near)], [cy, shifted(MIDDLE, far ?? -30)]);
    expect((await ada.speak({ text: "hear ye", broadcast: true })).heardBy).toEqual([]);
    expect((await bo.observe()).heard).toEqual([
      { tick: 1, type: "speech", from: ada.id, mode: "broadcast", text: "hear ye" },
    ]);
    expect(await heard(cy)).toEqual(far === null ? ["hear ye"] : []);
  });

  test("with a target reaches only them, and has limits", async () => {
    const world = await testWorld();
    const [ada, bo, cy] = await world.arriveAll("Ada", "Bo", "Cy");
    expect((await ada.speak({ text: "psst", target: "bo" })).heardBy).toEqual([bo.id]);
    expect([await heard(bo), await heard(cy)]).toEqual([["psst"], []]);
    expect((await ada.speak({ text: "x".repeat(2001) })).code).toBe("too_long");
    for (let count = 1; count < 20; count++) accepted(await ada.speak({ text: "again" }));
    expect((await ada.speak({ text: "again" })).code).toBe("too_much_speech");
  });

  test("is heard from where one stood then, after moving away, a restart, and the packing of its segment", async () => {
    const { world, people, place } = await scene(["Ada", "Bo"], { feed_lag: 0 }, { dir: scratchFolder() });
    const [ada, bo] = people;
    await ada.speak({ text: "before Cy" });
    const cy = await world.arrive("Cy");
    await ada.speak({ text: "to all three" });
    await place([bo, { x: 0, y: 0, z: 63 }]);
    await ada.speak({ text: "after Bo left" });
    await world.tick(130);
    await world.restart();
    const spoken = async (person) =>
      (await person.history({ scope: "mine", type: "speech" })).events.map(({ data }) => data.text);
    expect([await spoken(bo), await spoken(cy)]).toEqual([
      ["before Cy", "to all three"],
      ["to all three", "after Bo left"],
    ]);
    expect([world.world.public.segments(-1, 9).length, await heard(cy)]).toEqual([
      1,
      ["to all three", "after Bo left"],
    ]);
  });

  test("to a Warden is answered with its axis, the size, and the vote that would move it", async () => {
    const { people, place, enact, landscape } = await scene(["Ada"]);
    const [ada] = people;
    await landscape("cairn");
    expect((await ada.speak({ text: "hail", target: "warden:x-63-32-32" })).code).toBe("out_of_range");
    await place([ada, { x: 60, y: 30, z: 30 }]);
    const [warden] = (await ada.observe()).wardens;
    expect(warden).toEqual({
      id: "warden:x-63-32-32",
      axis: "x",
      position: { x: 63, y: 32, z: 32 },
      distance: 3,
    });
    const { reply } = await ada.speak({ text: "hail", target: warden.id });
    expect(reply).toMatchObject({ axis: "x", size: 64, tier: 1 });
    await enact(reply.patch);
    expect((await ada.observe()).wardens).toEqual([]);
    expect((await ada.inspect({ target: "warden:x-79-32-32" })).fields.size).toBe(80);
  });
});

describe("the lattice", () => {
  test("takes in newcomers within sight of one another: a crowd to each nexus, then outward", async () => {
    const world = await testWorld({ params: { arrival_crowd: 10 } });
    const people = await world.arriveAll(...Array.from({ length: 60 }, (_, n) => `Person ${n}`));
    const { space } = world.state.law;
    const nexuses = space.anchors.filter((anchor) => anchor.class === "nexus");
    const cells = people.map(({ grant }) => grant.position);
    const away = cells.map((cell, n) => distance(space, cell, nexuses[Math.floor(n / 10) % 4].centre));
    expect([Math.max(...away.slice(0, 40)), Math.max(...away.slice(40))]).toEqual([2, 3]);
    expect(new Set(cells.map((cell) => JSON.stringify(cell))).size).toBe(60);
  });

  test("relocates stranded bodies and marks when it shrinks", async () => {
    const { world, people, place, enact, landscape } = await scene(["Ada", "Bo"]);
    const [ada, bo] = people;
    await landscape("cairn");
    await place([ada, { x: 60, y: 9, z: 9 }], [bo, { x: 50, y: 9, z: 9 }]);
    await ada.act({ verb: "mark", text: "far out" });
    await world.tick();
    await enact({ kind: "space.op", op: "resize", axis: "x", size: 20 });
    await world.tick();
    const { position, nearby, outcomes } = await ada.observe();
    expect(nearby.map(({ type }) => type).sort()).toEqual(["agent", "mark"]);
    expect(nearby.find(({ type }) => type === "agent").distance).toBe(1);
    expect(nearby.find(({ type }) => type === "mark").position).toEqual({ x: 19, y: 9, z: 9 });
    expect(outcomes.at(-1)).toMatchObject({ type: "entity.relocated", position });
  });

  test("gains a Drift every 25 ticks, and each walks a step at a time", async () => {
    const world = await testWorld({ params: { drift_max: 3 } });
    const drift = () => Array.from(world.state.entities.ofType("drift"), ({ row }) => row);
    await world.tick(26);
    const before = drift();
    await world.tick();
    const steps = before.map(({ id, position }) =>
      distance(world.state.law.space, position, world.state.entities.get(id).position),
    );
    expect([before.length, Math.max(...steps)]).toEqual([2, 1]);
    await world.tick(100);
    expect(drift()).toHaveLength(3);
  });
});

describe("the past", () => {
  test("shows only the echoes of one's own cell while sealed, and all around once released", async () => {
    const { world, people, place, landscape } = await scene(["Ada", "Bo", "Cy"], {
      feed_lag: 6,
      echo_depth: 3,
    });
    const [ada, bo, cy] = people;
    await landscape("cairn");
    await place([bo, MIDDLE], [cy, shifted(MIDDLE, 1)]);
    await place([bo, { x: 60, y: 60, z: 60 }], [cy, { x: 60, y: 60, z: 59 }]);
    await place([ada, MIDDLE]);
    const echo = await ada.observe({ t: 0 });
    expect([echo.sealed, echo.echoes, echo.nearby]).toEqual([
      true,
      [{ tick: 0, id: bo.id, type: "agent" }],
      undefined,
    ]);
    expect((await ada.observe({ t: 1 })).echoes).toEqual([]);
    expect((await ada.observe({ t: 4 })).code).toBe("future");
    await world.tick();
    expect((await ada.observe({ t: 0 })).code).toBe("sealed");
    await world.tick(3);
    expect((await ada.observe({ t: 0 })).nearby.map(({ id }) => id)).toEqual([bo.id, cy.id]);
    expect(await ada.inspect({ target: "Bo" })).toMatchObject({ asOf: 0, fields: { position: MIDDLE } });
  });

  test.each([
    // The lag at first, the lag enacted during tick 2, and the horizon after each of the first nine closes.
    [2, 2, [null, null, 0, 1, 2, 3, 4, 5, 6]],
    [0, 0, [0, 1, 2, 3, 4, 5, 6, 7, 8]],
    [4, 0, [null, null, null, null, 0, 1, 6, 7, 8]],
    [0, 3, [0, 1, 1, 1, 1, 2, 3, 4, 5]],
  ])("is released in order as the lag goes from %i to %i", async (first, then, horizons) => {
    const { world, people } = await scene(["Ada"], { feed_lag: first });
    const seen = [];
    for (let tick = 0; tick < 9; tick++) {
      if (tick === 2 && then !== first)
        accepted(await people[0].propose({ patch: setParam("feed_lag", then) }));
      await world.tick();
      seen.push(world.state.clock.horizon);
    }
    expect(seen).toEqual(horizons);
  });
});
