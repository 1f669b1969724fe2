/**
 * One writer to a folder. The writer holds a read transaction on a small LMDB file of its own.
 * LMDB knows from a kernel lock whether that process is alive, so a crash leaves nothing to remove.
 */
import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { open } from "lmdb";
import { FolderError } from "./database.ts";

/** The kernel's lock cannot tell one holder in this process from another. */
const heldHere = new Set<string>();

/** Returns how to let go. */
export function lockFolder(dir: string): () => Promise<void> {
  const path = join(realpathSync(dir), "writer.mdb");
  if (heldHere.has(path)) throw new FolderError(`${dir} is already open for writing in this process.`);
  const lock = open<string, string>({ path, encoding: "string", noSync: true, overlappingSync: false });
  const readers = () => [...lock.readerList().matchAll(/^\s*(\d+) \S+ \d+$/gm)].map(([, pid]) => Number(pid));
  // Hold first and look second: of two that race, at least one sees the other.
  const held = lock.useReadTransaction();
  lock.readerCheck();
  const rival = readers().find((pid) => pid !== process.pid);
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
