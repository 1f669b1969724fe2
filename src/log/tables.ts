/** An open part writes only open tables and a sealed part only sealed ones, so each folds without the other. */

export const OPEN_TABLES = ["world", "clock", "registry", "identities", "proposals", "ballots"] as const;
export const SEALED_TABLES = ["entities", "intents", "turns", "witnesses", "deeds"] as const;

export type OpenTable = (typeof OPEN_TABLES)[number];
type SealedTable = (typeof SEALED_TABLES)[number];
export type Table = OpenTable | SealedTable;

const open: ReadonlySet<string> = new Set(OPEN_TABLES);

export function isOpenTable(table: string): table is OpenTable {
  return open.has(table);
}

/** The key of the only row of `world`, and of `clock`. */
export const ONLY = "now";

/** The order in which a `stateHash` takes them. */
export const TABLES: readonly Table[] = [...SEALED_TABLES, ...OPEN_TABLES];
