/** Works every derived table out again from the log. The old database stays until a whole new one replaces it. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Chain } from "../log/chain.ts";
import { LogError } from "../log/record.ts";
import { Archive } from "../store/archive.ts";
import {
  checkFormat,
  commit,
  createFolder,
  DATABASE_FILE,
  type Database,
  openDatabase,
  syncPath,
} from "../store/database.ts";
import type { Head } from "../store/indexer.ts";
import { lockFolder } from "../store/lock.ts";
import { SEGMENTS_FOLDER } from "../store/segment-files.ts";
import { Store } from "../store/store.ts";
import { checkEpoch, type Progress } from "./folder.ts";
import { removeTemporary, temporaryFolder } from "./staging.ts";

export type Rebuilt = {
  readonly world: string;
  readonly tick: number;
  readonly records: number;
  readonly hash: string;
};

const VAULT_ENTRIES_AT_ONCE = 50_000;

/** The head is derived too, so it may be unreadable. If not, it shows a log that has lost its end. */
export function lastSeqKnown({ meta }: Database): number {
  try {
    return (meta.get("head") as Head).seq;
  } catch {
    return 0;
  }
}

async function enterLog(source: Database, copy: Store, progress?: Progress): Promise<void> {
  // Listing the segments first keeps the copy from packing them again: their bytes are public, and must not change.
  const segments = Array.from(source.segments.getRange(), ({ value }) => value);
  await commit(copy.db, () => {
    for (const segment of segments) copy.db.segments.putSync(segment.number, segment);
  });
  const chain = new Chain();
  const last = lastSeqKnown(source);
  for await (const run of new Archive(source).runsFrom(0)) {
    await chain.add(run);
    await copy.append({ records: run.map((record) => ({ record })), vault: [] });
    while (segments[0] && segments[0].lastTick <= chain.at.horizon) {
      await copy.archive.adopt(segments[0]);
      segments.shift();
    }
    progress?.(chain.at.seq, last);
  }
  if (chain.at.seq < last) throw new LogError(chain.at.seq + 1, "it is missing");
}

async function copyVault(source: Database, copy: Database): Promise<void> {
  for (let start: string | undefined; ; ) {
    const range = { start, exclusiveStart: start !== undefined, limit: VAULT_ENTRIES_AT_ONCE };
    const entries = [...source.vault.getRange(range)];
    if (entries.length === 0) return;
    await commit(copy, () => {
      for (const { key, value } of entries) copy.vault.putSync(key, value);
    });
    start = entries.at(-1)?.key;
  }
}

async function fill(dir: string, staging: string, progress?: Progress): Promise<Rebuilt> {
  const source = openDatabase(dir, "read");
  let copy: Store | undefined;
  try {
    createFolder(staging);
    copy = await Store.open(staging, "write");
    await enterLog(source, copy, progress);
    checkEpoch({ open: copy.open, db: source });
    await copyVault(source, copy.db);
    const { open, head } = copy;
    return { world: open.world.id, tick: open.clock.tick, records: head.seq + 1, hash: head.hash };
  } finally {
    await copy?.close();
    await source.root.close();
  }
}

async function moveIn(staging: string, dir: string): Promise<void> {
  // The copy packs whatever was due and unpacked. The old database does not list those files, and ignores them.
  const [from, to] = [join(staging, SEGMENTS_FOLDER), join(dir, SEGMENTS_FOLDER)];
  if (existsSync(from)) {
    mkdirSync(to, { recursive: true });
    for (const name of readdirSync(from)) renameSync(join(from, name), join(to, name));
    for (const folder of [to, dir]) await syncPath(folder);
  }
  // A reader that still has the old file keeps its lock table, whose transaction ids do not fit the new one.
  rmSync(join(dir, `${DATABASE_FILE}-lock`), { force: true });
  renameSync(join(staging, DATABASE_FILE), join(dir, DATABASE_FILE));
  await syncPath(dir);
}

export async function rebuild(dir: string, progress?: Progress): Promise<Rebuilt> {
  checkFormat(dir);
  const unlock = lockFolder(dir);
  let staging: string | undefined;
  try {
    staging = temporaryFolder(dir);
    const rebuilt = await fill(dir, staging, progress);
    await moveIn(staging, dir);
    return rebuilt;
  } finally {
    if (staging) removeTemporary(staging);
    await unlock();
  }
}
