import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { follow, verifyLog } from "./verifier.ts";

const vectors = JSON.parse(readFileSync(new URL("../../../spec/vectors/log.json", import.meta.url), "utf8"));

describe.each(vectors.valid)("the valid log $name", (vector) => {
  test("folds to its head, events and state", async () => {
    const { seq, hash, horizon, stateHash, events, tables } = await verifyLog(vector.log);
    expect(vector).toMatchObject({ seq, hash, horizon, stateHash });
    expect(events.map((event) => `${event.seq} ${event.type}`)).toEqual(vector.events);
    const rows = Object.entries(tables).flatMap(([name, table]) =>
      Object.keys(table)
        .sort()
        .map((key) => `${JSON.stringify([name, key, table[key]])}\n`),
    );
    expect(rows.join("")).toBe(vector.state);
  });

  test("is followed to the same state from nothing, but not across a gap", async () => {
    const { events } = await verifyLog(vector.log);
    const nothing = { cursor: 0, entities: [], tables: {} };
    expect(await follow(nothing, events)).toBe(vector.stateHash);
    await expect(follow(nothing, events.slice(1))).rejects.toThrow("Event 2 came in place of event 1.");
  });
});

test.each(vectors.invalid)("$name is the fault of record $record", async ({ log, record }) => {
  await expect(verifyLog(log)).rejects.toMatchObject({ record });
});

test("an empty log lacks record 0", async () => {
  await expect(verifyLog("")).rejects.toMatchObject({ record: 0 });
});
