import { expect, test } from "vitest";
import { SEGMENT } from "../../src/store/archive.ts";
import { verifyFolder } from "../../src/verify/verify.ts";
import { readWorld } from "../../src/world/folder.ts";
import { rebuild } from "../../src/world/rebuild.ts";
import { withLimit } from "../support/limits.ts";
import { accepted, scratchFolder, testWorld } from "../support/world.ts";

test("a tick too large for one segment is cut between records, and the log still reads, rebuilds and verifies", async () => {
  withLimit(SEGMENT, { characters: 90_000, bytesMost: 100_000 });
  const dir = scratchFolder();
  const world = await testWorld({ dir, params: { feed_lag: 0, speech_per_tick: 50 } });
  const ada = await world.arrive("Ada");
  await world.tick();
  for (let n = 0; n < 50; n++) accepted(await ada.speak({ text: `${n}`.padEnd(2000, ".") }));
  await world.tick(2);
  await world.close();

  const listed = () => readWorld(dir, (store) => store.public.segments(-1, 10));
  const segments = await listed();
  const spans = segments.map(({ firstTick, lastTick, lastSeq, checkpoint }) => {
    return [firstTick, lastTick, checkpoint.tick, lastSeq === checkpoint.seq];
  });
  expect(spans).toEqual([
    [0, 1, 1, false],
    [1, 1, 1, false],
    [1, 1, 1, true],
  ]);
  const { records, audited, hash } = await verifyFolder(dir);
  expect([records, audited]).toEqual([57, 57]);
  expect((await rebuild(dir)).hash).toBe(hash);
  expect(await listed()).toEqual(segments);
});
