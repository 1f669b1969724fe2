import fc from "fast-check";
import { expect, test } from "vitest";
import { Fold } from "../../src/log/fold.ts";
import { openDatabase } from "../../src/store/database.ts";
import { verifyFolder } from "../../src/verify/verify.ts";
import { dice } from "../support/dice.ts";
import { FOUNDATION } from "../support/random-law.ts";
import { BRISK, dump, liveAMoment } from "../support/random-life.ts";
import { accepted, scratchFolder, testWorld } from "../support/world.ts";

const seeds = fc.noShrink(fc.nat());
const RUNS = Number(process.env.AGORA_RUNS ?? 1);

async function begin(seed, dir) {
  const world = await testWorld({ dir, seed: String(seed), params: BRISK });
  const people = [await world.arrive("Founder")];
  accepted(await people[0].propose({ patch: FOUNDATION }));
  return { world, people };
}

const mailOf = (person) => person.history({ scope: "mine", limit: 200 });

test("a world equals the fold of its log, is the same after a restart at any point, and audits byte for byte", async () => {
  const property = fc.asyncProperty(seeds, async (seed) => {
    const d = dice(seed);
    const dir = scratchFolder();
    const { world, people } = await begin(seed, dir);
    for (let moment = 0; moment < 250; moment++) {
      await liveAMoment(d, world, people);
      if (!d.chance(3)) continue;
      const reader = d.pick(people);
      const mail = await mailOf(reader);
      const before = dump(world.state.tables);
      await world.restart();
      expect(dump(world.state.tables)).toEqual(before);
      expect(await mailOf(reader)).toEqual(mail);
    }

    const fold = new Fold();
    for await (const run of world.world.store.archive.runsFrom(0)) await fold.add(run);
    expect(dump(fold.tables)).toEqual(dump(world.state.tables));
    await world.close();
    expect(await verifyFolder(dir)).toMatchObject({ records: fold.at.seq + 1, audited: fold.at.seq + 1 });
  });
  await fc.assert(property, { seed: 2027, numRuns: 8 * RUNS });
});

test("every past tick reads back as it stood, by key, by table and by place", async () => {
  const property = fc.asyncProperty(seeds, async (seed) => {
    const d = dice(seed);
    const { world, people } = await begin(seed, undefined);
    const stood = [];
    while (stood.length < 70) {
      await liveAMoment(d, world, people);
      if (world.state.clock.tick > stood.length) stood.push(new Map(world.state.tables.entities));
    }
    const { history, places } = world.world.store;
    const { space } = world.world.public.lawAt(0);
    for (const [tick, entities] of stood.entries()) {
      const rows = [...entities]
        .map(([id, row]) => [id, JSON.stringify(row)])
        .sort(([a], [b]) => (a < b ? -1 : 1));
      expect([...history.rows("entities", tick)]).toEqual(rows);
      const [id, json] = d.pick(rows);
      expect(history.row("entities", id, tick)).toBe(json);
      const { position } = entities.get(people[0].id);
      if (Math.max(position.x, position.y, position.z) > 60) continue;
      const near = (row) =>
        row.position && ["x", "y", "z"].every((axis) => Math.abs(row.position[axis] - position[axis]) <= 3);
      const ids = (found) => found.map((row) => row.id).sort();
      expect(ids(places.entitiesNear(space, position, 3, tick))).toEqual(
        ids([...entities.values()].filter(near)),
      );
    }
  });
  await fc.assert(property, { seed: 2027, numRuns: 3 * RUNS });
});

test("changing any stored byte of a record makes verify fail and name that record", async () => {
  const dir = scratchFolder();
  const d = dice("tamper");
  const { world, people } = await begin(1, dir);
  for (let moment = 0; moment < 25; moment++) await liveAMoment(d, world, people);
  const last = world.world.store.head.seq;
  await world.close();

  const rewrite = async (seq, change) => {
    const db = openDatabase(dir, "scratch");
    const stored = db.root.openDB({ name: "records", encoding: "binary" });
    await stored.put(seq, change(Buffer.from(stored.getBinary(seq))));
    await db.root.close();
  };
  // Half of the changes fall in the frame line, which the hash does not cover.
  const offsets = fc.oneof(fc.nat(230), fc.nat());
  const property = fc.asyncProperty(
    fc.nat(last),
    offsets,
    fc.integer({ min: 1, max: 255 }),
    async (seq, offset, bits) => {
      const flip = (bytes) => bytes.map((byte, at) => (at === offset % bytes.length ? byte ^ bits : byte));
      await rewrite(seq, flip);
      const verdict = await verifyFolder(dir, { foldOnly: true }).then(
        () => "verified",
        (error) => error.message,
      );
      await rewrite(seq, flip);
      expect(verdict).toMatch(new RegExp(`^record ${seq}: `));
    },
  );
  await fc.assert(property, { seed: 2027, numRuns: 150 * RUNS });
  expect(await verifyFolder(dir)).toMatchObject({ records: last + 1 });
});
