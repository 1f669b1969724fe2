/** A world's folder, and the LMDB tables in it. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { open as openFile } from "node:fs/promises";
import { join } from "node:path";
import { type Key, open, type RootDatabase, type Database as Table } from "lmdb";
import type { Json } from "../log/json.ts";
import type { SegmentInfo, TickInfo } from "../view/public.ts";
import { lacksHeader, lacksPages } from "./truncation.ts";

/** The layout of a folder and of the log in it. */
export const FORMAT = 1;

const FORMAT_FILE = "format.json";
export const DATABASE_FILE = "world.mdb";

/** A fault that an operator can act on. Its message is the whole report. */
export class FolderError extends Error {}

export type Access = "read" | "write" | "scratch";

export type Database = {
  readonly dir: string;
  readonly root: RootDatabase;
  /** The log's own tables, and the vault. Nothing can rebuild these. */
  readonly records: Table<string, number>;
  readonly segments: Table<SegmentInfo, number>;
  readonly vault: Table<Json, string>;
  /** All the rest follows from the log. */
  readonly meta: Table<Json, Key>;
  readonly ticks: Table<TickInfo, number>;
  readonly rows: Table<string, Key[]>;
  readonly cubes: Table<number, string>;
  readonly events: Table<string, number>;
  readonly sealed: Table<string, [tick: number, place: number]>;
  readonly terms: Table<number[], Key[]>;
  readonly mail: Table<string, Key[]>;
  readonly aired: Table<Uint8Array, [period: number, spaceSeq: number]>;
};

export function holdsWorld(dir: string): boolean {
  return existsSync(join(dir, FORMAT_FILE));
}

/** Read before LMDB is opened, so that a folder from a newer release is left untouched. */
export function checkFormat(dir: string): void {
  if (!holdsWorld(dir)) throw new FolderError(`${dir} holds no world. \`agora init\` creates one.`);
  const path = join(dir, FORMAT_FILE);
  let format: unknown;
  try {
    format = JSON.parse(new TextDecoder().decode(readFileSync(path))).format;
  } catch (error) {
    throw new FolderError(`${path} cannot be read: ${(error as Error).message}`);
  }
  if (format !== FORMAT) {
    throw new FolderError(
      `${dir} is in format ${format}, and this release reads format ${FORMAT}. Upgrade Agora.`,
    );
  }
}

/** Owner-only, because the folder holds the signing key and all that is still sealed. */
export function createFolder(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  writeFileSync(join(dir, FORMAT_FILE), `${JSON.stringify({ format: FORMAT })}\n`, { flush: true });
}

/** Puts a file, or a folder's list of names, on disk. */
export async function syncPath(path: string): Promise<void> {
  // Windows cannot sync a folder, or a file that is open only for reading.
  if (process.platform === "win32") return;
  const handle = await openFile(path, "r");
  await handle.sync().finally(() => handle.close());
}

export function openDatabase(dir: string, access: Access): Database {
  const options = {
    path: join(dir, DATABASE_FILE),
    readOnly: access === "read",
    noSync: access === "scratch",
    // Readers then see a transaction only once it is on disk.
    overlappingSync: false,
    maxDbs: 16,
    permissionsMode: 0o600,
  };
  if (access === "read" && !existsSync(options.path)) throw new FolderError(`${options.path} is missing.`);
  const cutShort = () => new FolderError(`${options.path} is cut short. Restore the folder from a backup.`);
  if (lacksHeader(options.path)) throw cutShort();
  let root: RootDatabase;
  try {
    root = open(options);
  } catch (error) {
    throw new FolderError(`${options.path} cannot be opened: ${(error as Error).message}.`);
  }
  if (lacksPages(root, options.path)) {
    void root.close();
    throw cutShort();
  }
  const table = <Value, TableKey extends Key>(
    name: string,
    encoding: "string" | "json" | "binary",
    compression = false,
  ) => root.openDB<Value, TableKey>({ name, encoding, compression });
  return {
    dir,
    root,
    records: table("records", "string"),
    segments: table("segments", "json"),
    vault: table("vault", "json"),
    meta: table("meta", "json"),
    ticks: table("ticks", "json"),
    rows: table("rows", "string"),
    cubes: table("cubes", "json"),
    events: table("events", "string", true),
    sealed: table("sealed", "string", true),
    terms: table("terms", "json"),
    mail: table("mail", "string", true),
    aired: table("aired", "binary"),
  };
}

/** Runs `work` in one transaction, whose reads see its writes, and resolves when that is on disk. */
export async function commit({ root }: Database, work: () => void): Promise<void> {
  // Only a child transaction is abandoned if `work` throws.
  await root.childTransaction(work).catch(async (error) => {
    // LMDB gives the cause in a second promise, which would end the process if it went unhandled.
    await error.commitError;
    throw error;
  });
  await root.flushed;
}
