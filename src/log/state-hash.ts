/** The hash of a state: each row's last write as it was logged, a line each, by table and then by key. */
import { createBLAKE3 } from "hash-wasm";
import { type JsonObject, utf8Of } from "./json.ts";
import { TABLES } from "./tables.ts";

export type RowText = readonly [key: string, json: string];

export type Tables = ReadonlyMap<string, ReadonlyMap<string, JsonObject>>;

export type StateHasher = { add(table: string, rows: Iterable<RowText>): void; digest(): string };

/** Rows may come a few at a time, so long as they come in order. */
export async function stateHasher(): Promise<StateHasher> {
  const hasher = await createBLAKE3();
  return {
    add(table, rows) {
      for (const [key, json] of rows) hasher.update(utf8Of(`["${table}",${JSON.stringify(key)},${json}]\n`));
    },
    digest: () => hasher.digest("hex"),
  };
}

export function* rowTexts(rows: ReadonlyMap<string, JsonObject>): Generator<RowText> {
  for (const key of [...rows.keys()].sort()) yield [key, JSON.stringify(rows.get(key))];
}

export async function stateHash(tables: Tables): Promise<string> {
  const hasher = await stateHasher();
  for (const table of TABLES) hasher.add(table, rowTexts(tables.get(table) ?? new Map()));
  return hasher.digest();
}
