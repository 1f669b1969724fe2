/** LMDB maps its file, so reading a page that was cut off kills the process without a word. */
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import type { RootDatabase } from "lmdb";

/** The two pages that every database begins with, at their smallest. */
const HEADER_BYTES = 2 * 4096;

/** What `getStats` calls, less the parts that read a page. */
type Environment = { info(): { lastPageNumber: number }; stat(): { pageSize: number } };

const READ_EVERYTHING = `
  const [lmdb, path] = process.argv.slice(1);
  const root = require(lmdb).open({ path, readOnly: true, maxDbs: 16 });
  for (const name of [...root.getKeys()])
    for (const _ of root.openDB({ name, encoding: "binary", keyEncoding: "binary" }).getRange());`;

export function lacksHeader(path: string): boolean {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return size > 0 && size < HEADER_BYTES;
}

/** A sound file may end before pages that were freed unwritten, so another process tries reading a short one. */
export function lacksPages(root: RootDatabase, path: string): boolean {
  const { env } = root as unknown as { env: Environment };
  if (statSync(path).size >= (env.info().lastPageNumber + 1) * env.stat().pageSize) return false;
  const lmdb = createRequire(import.meta.url).resolve("lmdb");
  return (
    spawnSync(process.execPath, ["-e", READ_EVERYTHING, lmdb, path], { stdio: "ignore" }).signal !== null
  );
}
