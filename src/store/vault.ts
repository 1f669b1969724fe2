/** What is never logged: hashes of credentials, the signing key, the pending tick secret. */
import { crc32 } from "node:zlib";
import { LRUCache } from "lru-cache";
import type { Json } from "../log/json.ts";
import { type Database, FolderError } from "./database.ts";

/** Null removes the key. */
export type VaultChange = readonly [key: string, value: Json];

/** LMDB has no checksums, and no log vouches for these rows, so each carries its own. */
type Row = [checksum: number, value: Json];

const checksumOf = (key: string, value: Json) => crc32(key + JSON.stringify(value));

/** `fault` must not quote a value. */
export class DamagedVault extends FolderError {
  constructor({ dir }: Database, fault: string) {
    super(
      `The vault in ${dir} is damaged: ${fault}. Restore the folder from a backup, or fork it with \`--no-credentials\` for new keys.`,
    );
  }
}

/** Changes show at once, and reach the disk in the same transaction as the records beside them. */
export class Vault {
  private readonly unsaved = new Map<string, VaultChange>();
  /** Every call reads its caller's credential, and decoding a row costs more than the rest of the check. */
  private readonly saved = new LRUCache<string, NonNullable<Json>>({ max: 32_768 });

  constructor(private readonly db: Database) {}

  get<Value extends Json>(key: string): Value | undefined {
    const change = this.unsaved.get(key);
    return ((change ? change[1] : (this.saved.get(key) ?? this.load(key))) ?? undefined) as Value | undefined;
  }

  /** What is on disk, under keys that begin with `prefix`. */
  *entries(prefix = ""): Generator<VaultChange> {
    for (const key of this.db.vault.getKeys(prefix === "" ? {} : { start: prefix })) {
      if (!String(key).startsWith(prefix)) return;
      yield [key, this.read(key) ?? null];
    }
  }

  /** Throws at the first damaged row. */
  check(prefix = ""): void {
    for (const _entry of this.entries(prefix));
  }

  /** The keys on disk in a range, less those with a change on its way there. */
  *settledKeys(start: string, end: string, limit: number): Generator<string> {
    for (const key of this.db.vault.getKeys({ start, end, limit })) if (!this.unsaved.has(key)) yield key;
  }

  stage(change: VaultChange): void {
    this.unsaved.set(change[0], change);
  }

  unstage(): void {
    this.unsaved.clear();
  }

  write(changes: readonly VaultChange[]): void {
    for (const [key, value] of changes) {
      if (value === null) this.db.vault.removeSync(key);
      else this.db.vault.putSync(key, [checksumOf(key, value), value] satisfies Row);
    }
  }

  settle(changes: readonly VaultChange[]): void {
    for (const change of changes) {
      this.saved.delete(change[0]);
      if (this.unsaved.get(change[0]) === change) this.unsaved.delete(change[0]);
    }
  }

  private load(key: string): Json | undefined {
    const value = this.read(key) ?? undefined;
    if (value !== undefined) this.saved.set(key, value);
    return value;
  }

  private read(key: string): Json | undefined {
    try {
      const row = this.db.vault.get(key) as Row | undefined;
      if (row === undefined) return undefined;
      if (row?.[0] === checksumOf(key, row?.[1])) return row[1];
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
    throw new DamagedVault(this.db, `its row ${JSON.stringify(key)} cannot be read`);
  }
}
