/** What is never logged: hashes of credentials, the signing key, the pending tick secret. */
import { LRUCache } from "lru-cache";
import type { Json } from "../log/json.ts";
import type { Database } from "./database.ts";

/** Null removes the key. */
export type VaultChange = readonly [key: string, value: Json];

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

  /** Everything that is on disk. */
  *entries(): Generator<VaultChange> {
    for (const { key, value } of this.db.vault.getRange()) yield [key, value];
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
      else this.db.vault.putSync(key, value);
    }
  }

  settle(changes: readonly VaultChange[]): void {
    for (const change of changes) {
      this.saved.delete(change[0]);
      if (this.unsaved.get(change[0]) === change) this.unsaved.delete(change[0]);
    }
  }

  private load(key: string): Json | undefined {
    const value = this.db.vault.get(key) ?? undefined;
    if (value !== undefined) this.saved.set(key, value);
    return value;
  }
}
