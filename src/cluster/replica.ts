/** A node's folder: a store that holds a prefix of the journal, and nothing else. */
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FolderError, holdsWorld } from "../store/database.ts";
import { type Batch, Store } from "../store/store.ts";
import { CUSTODY, type Custody, custodyOf, type Position } from "../world/custody.ts";
import { isNearlyFull } from "../world/disk.ts";
import { claimFolder, STEWARD_FILE } from "../world/folder.ts";
import { holdsKeys } from "../world/world.ts";
import { type Entry, follows, START, toBatch } from "./entry.ts";
import type { Journal, Status } from "./journal.ts";
import { checkVersion } from "./migrations.ts";

/** A node's own disk is nearly full. It stores no more until there is room. */
export class NoRoom extends FolderError {}

/** A batch that also notes how far the store has come, so that the two can never disagree. */
export function withCustody({ records, vault }: Batch, cluster: string, { batch, mark }: Position): Batch {
  return { records, vault: [...vault, [CUSTODY, { cluster, batch, mark } satisfies Custody]] };
}

/** Checks each entry against the one before, and returns the last. */
export function checkEntries({ db }: Journal, from: Position, entries: readonly Entry[]): Position {
  let at = from;
  for (const entry of entries) {
    if (!follows(at, entry))
      throw new FolderError(`Batch ${at.batch + 1} in ${db.place} is missing or damaged.`);
    at = entry;
  }
  if (at === from) throw new FolderError(`Batch ${at.batch + 1} in ${db.place} is missing.`);
  return at;
}

export function checkNotMoved({ db }: Journal, { movedTo }: Status): void {
  if (movedTo === null) return;
  throw new FolderError(`The world in ${db.place} has been moved out, to ${movedTo}. Serve it from there.`);
}

/** Opens a node's folder, or makes one of an empty or new folder. */
export async function openNodeFolder(dir: string): Promise<Store> {
  if (!holdsWorld(dir)) claimFolder(dir);
  const store = await Store.open(dir, "write");
  if (store.head.seq === -1 || custodyOf(store)) return store;
  const what = holdsKeys(store.vault)
    ? "holds a world of its own. Move that in with `agora postgres import`, or choose"
    : "is a mirror. Choose";
  await store.close();
  throw new FolderError(`${dir} ${what} an empty or new folder.`);
}

export class Replica {
  constructor(
    readonly store: Store,
    readonly journal: Journal,
  ) {}

  get position(): Position {
    return custodyOf(this.store) ?? START;
  }

  /** Reads the journal's status, and refuses a database of which this folder is not a prefix. */
  async compare(): Promise<Status> {
    const { store, journal } = this;
    const custody = custodyOf(store);
    const status = await journal.status(custody ?? START);
    checkVersion(journal.db, status.version);
    if (custody === undefined) return status;
    const [dir, place] = [store.db.dir, journal.db.place];
    if (custody.cluster !== status.cluster)
      throw new FolderError(
        `${dir} belongs to another database than ${place}. Check the URL, or choose a new folder.`,
      );
    if (custody.mark !== status.mark) {
      throw new FolderError(
        `${dir} has diverged from ${place}: it holds batch ${custody.batch}, which the database has lost or replaced. Keep the folder: it may be the only copy of what was acknowledged.`,
      );
    }
    return status;
  }

  /** Takes one page, if the store is behind. Says whether it now has all that `status` told of. */
  async advance({ cluster, batch, nextBytes }: Status): Promise<boolean> {
    const { store, journal, position } = this;
    if (position.batch >= batch) return true;
    if (isNearlyFull(store.db.dir))
      throw new NoRoom(`The disk of ${store.db.dir} is nearly full. Make room.`);
    const entries = await journal.page(position, nextBytes);
    const reached = checkEntries(journal, position, entries);
    await store.append(withCustody(toBatch(entries, store.head.seq + 1), cluster, reached));
    return reached.batch >= batch;
  }

  async catchUp(status: Status, progress?: (done: number, total: number) => void): Promise<void> {
    while (!(await this.advance(status))) progress?.(this.store.head.seq, status.seq);
  }

  /** So that `agora steward` works beside every node. */
  async fetchStewardToken(): Promise<void> {
    const token = await this.journal.stewardToken();
    if (token === null) return;
    const path = join(this.store.db.dir, STEWARD_FILE);
    writeFileSync(`${path}.part`, `${token}\n`, { mode: 0o600, flush: true });
    renameSync(`${path}.part`, path);
  }
}
