import { createBLAKE3 } from "hash-wasm";

export type Row = Record<string, unknown>;
export type Write = [table: string, key: string, row: Row | null];
export type Rows = Map<string, Map<string, Row>>;
export type Tables = Record<string, Record<string, Row>>;

export const SEALED_TABLES = ["entities", "intents", "turns", "witnesses", "deeds"];
export const OPEN_TABLES = ["world", "clock", "registry", "identities", "proposals", "ballots"];

const blake3 = await createBLAKE3(256);

export const hash = (bytes: string | Uint8Array): string => blake3.init().update(bytes).digest("hex");

export const noRows = (): Rows =>
  new Map([...SEALED_TABLES, ...OPEN_TABLES].map((name) => [name, new Map()]));

export function apply(rows: Rows, writes: Write[]): void {
  for (const [name, key, row] of writes) {
    const table = rows.get(name);
    if (!table) throw new Error(`There is no table "${name}".`);
    if (row === null) table.delete(key);
    else table.set(key, row);
  }
}

/** Keys are ASCII, so the default sort is byte order. */
export function stateHash(rows: Rows): string {
  const lines = [...rows].flatMap(([name, table]) =>
    [...table.keys()].sort().map((key) => `${JSON.stringify([name, key, table.get(key)])}\n`),
  );
  return hash(lines.join(""));
}

export const tablesOf = (rows: Rows): Tables =>
  Object.fromEntries([...rows].map(([name, table]) => [name, Object.fromEntries(table)]));
