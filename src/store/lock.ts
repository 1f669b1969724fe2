/**
 * One writer to a folder. The writer holds a read transaction on a small LMDB file of its own.
 * LMDB knows from a kernel lock whether that process is alive, so a crash leaves nothing to remove.
 */
import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { open, type RootDatabase } from "lmdb";
import { FolderError } from "./database.ts";

/** The kernel's lock cannot tell one holder in this process from another. */
const heldHere = new Set<string>();

const lockPath = (dir: string) => join(realpathSync(dir), "writer.mdb");

function openLock(path: string): RootDatabase<string, string> {
  const options = { path, noSync: true, overlappingSync: false, permissionsMode: 0o600 };
  return open({ ...options, encoding: "string" });
}

/** The living processes that hold a read transaction. */
function holders(lock: RootDatabase<string, string>): number[] {
  lock.readerCheck();
  return [...lock.readerList().matchAll(/^\s*(\d+) \S+ \d+$/gm)].map(([, pid]) => Number(pid));
}

/** Whether a process is the folder's writer now. Asking takes no lock. */
export async function holdsLock(dir: string, pid: number): Promise<boolean> {
  const path = lockPath(dir);
  if (heldHere.has(path)) return pid === process.pid;
  const lock = openLock(path);
  const held = holders(lock).includes(pid);
  await lock.close();
  return held;
}

/** Returns how to let go. */
export function lockFolder(dir: string): () => Promise<void> {
  const path = lockPath(dir);
  if (heldHere.has(path)) throw new FolderError(`${dir} is already open for writing in this process.`);
  const lock = openLock(path);
  // Hold first and look second: of two that race, at least one sees the other.
  const held = lock.useReadTransaction();
  const rival = holders(lock).find((pid) => pid !== process.pid);
  if (rival !== undefined) {
    const host = lock.get("host") ?? hostname();
    held.done();
    void lock.close();
    throw new FolderError(`${dir} already has a writer: process ${rival} on ${host}. A world has only one.`);
  }
  lock.putSync("host", hostname());
  heldHere.add(path);
  return async () => {
    held.done();
    await lock.close();
    heldHere.delete(path);
  };
}
