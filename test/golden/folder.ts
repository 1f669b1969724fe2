/**
 * The golden world is a real folder but for its LMDB file, which is large and tied to a machine's word size
 * and byte order. That is kept as every table's entries, a line each, and is put back entry for entry.
 */
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { commit, openDatabase } from "../../src/store/database.ts";

const GOLDEN = fileURLToPath(new URL("world", import.meta.url));
const ENTRIES = join(GOLDEN, "entries.jsonl.gz");
const FILES = ["format.json", "segments"];

export const EXPECTED = join(GOLDEN, "expected.json");

export async function saveGolden(dir) {
  rmSync(GOLDEN, { recursive: true, force: true });
  mkdirSync(GOLDEN);
  for (const name of FILES) cpSync(join(dir, name), join(GOLDEN, name), { recursive: true });
  const { dir: _, root, ...tables } = openDatabase(dir, "read");
  const lines = Object.entries(tables).flatMap(([name, table]) =>
    Array.from(table.getRange(), ({ key, value }) => JSON.stringify([name, key, value])),
  );
  await root.close();
  writeFileSync(ENTRIES, gzipSync(lines.join("\n"), { level: 9 }));
}

export async function restoreGolden(dir) {
  for (const name of FILES) cpSync(join(GOLDEN, name), join(dir, name), { recursive: true });
  const db = openDatabase(dir, "write");
  const entries = String(gunzipSync(readFileSync(ENTRIES)))
    .split("\n")
    .map((line) => JSON.parse(line));
  await commit(db, () => {
    for (const [name, key, value] of entries)
      db[name].putSync(key, value?.type === "Buffer" ? Buffer.from(value) : value);
  });
  await db.root.close();
}
