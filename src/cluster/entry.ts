/** A batch as the journal holds it. */
import { createHash } from "node:crypto";
import { decodeRecords, encodeRecord } from "../log/record.ts";
import type { Batch } from "../store/store.ts";
import type { Position } from "../world/custody.ts";

export type Entry = Position & {
  /** The newest record in it, or before it if it has none. */
  readonly lastSeq: number;
  /** In the log's own encoding, sealed parts included. */
  readonly records: string;
  /** The changes, as JSON. */
  readonly vault: string;
};

export const START: Position = { batch: -1, mark: "" };

/** The log's chain leaves out the vault. This one does not, so equal marks mean equal worlds, secrets and all. */
function markOf(previous: Position, records: string, vault: string): string {
  const hash = createHash("sha256").update(`${previous.mark}/${records.length}/`);
  return hash.update(records).update(vault).digest("hex");
}

export function follows(previous: Position, { mark, records, vault }: Entry): boolean {
  return mark === markOf(previous, records, vault);
}

/** `seq` is the newest record before the batch. */
export function toEntry(previous: Position, seq: number, batch: Batch): Entry {
  const records = batch.records.map(({ record }) => encodeRecord(record)).join("");
  const vault = JSON.stringify(batch.vault);
  const mark = markOf(previous, records, vault);
  return { batch: previous.batch + 1, mark, lastSeq: seq + batch.records.length, records, vault };
}

/** Several entries make one batch, which costs the store one sync. */
export function toBatch(entries: readonly Entry[], firstSeq: number): Batch {
  const text = entries.map(({ records }) => records).join("");
  return {
    records: Array.from(decodeRecords(text, firstSeq), (record) => ({ record })),
    vault: entries.flatMap(({ vault }) => JSON.parse(vault)),
  };
}
