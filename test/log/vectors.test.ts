import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { decodeRecords, Fold, stateHash } from "../../src/log/index.ts";
import { VECTORS } from "./vectors.ts";

async function fold(log) {
  const folded = new Fold();
  await folded.add(decodeRecords(log, 0));
  folded.checkNoneWithheld();
  folded.checkNoneLeaked();
  return folded;
}

test("the published vectors are these (vitest -u writes them again)", async () => {
  await expect(`${JSON.stringify(VECTORS, null, 2)}\n`).toMatchFileSnapshot("../../spec/vectors/log.json");
});

test("the spec's worked example is from the vectors", () => {
  const spec = readFileSync(new URL("../../spec/log.md", import.meta.url), "utf8");
  const { log, state, stateHash } = VECTORS.valid[1];
  const frames = log.split(/^(?=\{"hash")/m);
  for (const text of [frames[0], frames[1], frames[5], state, stateHash]) expect(spec).toContain(text);
});

test.each(VECTORS.valid)(
  "a log holds when $name",
  async ({ log, seq, hash, horizon, events, ...expected }) => {
    const folded = await fold(log);
    expect(folded.at).toMatchObject({ seq, hash, horizon: horizon ?? -1 });
    expect(folded.events).toBe(events.length);
    expect(await stateHash(folded.tables)).toBe(expected.stateHash);
  },
);

test.each(VECTORS.invalid)("$name is a fault of record $record", async ({ log, record }) => {
  await expect(fold(log)).rejects.toMatchObject({ seq: record });
});
