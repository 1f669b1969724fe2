/** Folds and audits a log, wherever its records come from. */
import type { Checkpoint } from "../log/checkpoint.ts";
import { Fold } from "../log/fold.ts";
import { LogError, type LogRecord } from "../log/record.ts";
import { Archive } from "../store/archive.ts";
import { checkFormat, openDatabase } from "../store/database.ts";
import type { Head } from "../store/indexer.ts";
import { Auditor } from "./auditor.ts";

export type Report = {
  readonly records: number;
  readonly events: number;
  readonly audited: number;
  readonly hash: string;
  readonly checkpoint: Checkpoint | null;
};

export async function verifyRecords(runs: AsyncIterable<LogRecord[]>, foldOnly: boolean): Promise<Report> {
  const fold = new Fold();
  const auditor = new Auditor();
  const audit = ({ sealed, ...record }: LogRecord) => sealed !== null && auditor.add({ ...record, sealed });
  for await (const run of runs) await fold.add(run, foldOnly ? undefined : audit);
  const { seq, events, hash, checkpoint } = fold;
  return { records: seq + 1, events, audited: auditor.audited, hash, checkpoint };
}

/** Reads only the log, never the tables derived from it, and may run beside the writer. */
export async function verifyFolder(dir: string, foldOnly = false): Promise<Report> {
  checkFormat(dir);
  const db = openDatabase(dir, "read");
  try {
    const last = (db.meta.get("head") as Head | undefined)?.seq ?? 0;
    const report = await verifyRecords(new Archive(db).runsFrom(0), foldOnly);
    if (report.records <= last) throw new LogError(report.records, "it is missing");
    return report;
  } finally {
    await db.root.close();
  }
}
