/** A world's folder, open. It stores records and keeps all that follows from them; it decides nothing. */

import { LogError } from "../log/record.ts";
import { OPEN_TABLES, SEALED_TABLES } from "../log/tables.ts";
import { OpenState } from "../referee/open-state.ts";
import { State } from "../referee/state.ts";
import type { EventLine, PublicView } from "../view/public.ts";
import { Archive } from "./archive.ts";
import { type Access, checkFormat, commit, type Database, FolderError, openDatabase } from "./database.ts";
import { EventBatch } from "./event-batch.ts";
import { type Entering, type Head, Indexer } from "./indexer.ts";
import { lockFolder } from "./lock.ts";
import { Mailbox } from "./mailbox.ts";
import { Places } from "./places.ts";
import { publicHandle } from "./public-handle.ts";
import { RowHistory } from "./row-history.ts";
import { Vault, type VaultChange } from "./vault.ts";

/** What one transaction stores. */
export type Batch = { readonly records: readonly Entering[]; readonly vault: readonly VaultChange[] };

export class Store {
  readonly archive: Archive;
  readonly history: RowHistory;
  readonly places: Places;
  readonly mailbox: Mailbox;
  readonly vault: Vault;
  readonly public: PublicView;
  /** The open tables, and the head, as they are on disk. */
  readonly open = new OpenState();
  head: Head;
  readonly listeners = new Set<(events: readonly EventLine[]) => void>();
  /** Called if a segment cannot be written. Its records stay in LMDB, and the next close tries again. */
  onPackingFault: (error: Error) => void = () => {};
  private readonly indexer: Indexer;
  private packing: Promise<void> | null = null;

  private constructor(
    readonly db: Database,
    private readonly unlock: (() => Promise<void>) | null,
  ) {
    this.archive = new Archive(db);
    this.history = new RowHistory(db);
    this.places = new Places(db, this.history);
    this.mailbox = new Mailbox(db, this.history);
    this.vault = new Vault(db);
    this.indexer = new Indexer(db, this);
    this.head = this.indexer.head;
    if (this.head.seq === -1 && [...db.records.getKeys({ limit: 1 })].length > 0)
      throw new Error("the log has no head");
    for (const write of this.indexer.currentRows(OPEN_TABLES)) this.open.write(write);
    this.mailbox.settle(this.head.openTick + 1);
    this.public = publicHandle(this);
  }

  /** A reader sees the world as it was on opening, and may run beside the writer. */
  static async open(dir: string, access: Access): Promise<Store> {
    checkFormat(dir);
    const unlock = access === "read" ? null : lockFolder(dir);
    let db: Database | undefined;
    try {
      db = openDatabase(dir, access);
      return new Store(db, unlock);
    } catch (error) {
      await db?.root.close();
      await unlock?.();
      if (db === undefined || error instanceof LogError) throw error;
      // The cause stays out of the message, because it may quote a sealed row.
      throw new FolderError(
        `The tables in ${dir} cannot be read. \`agora rebuild\` works them out again from the log.`,
        { cause: error },
      );
    }
  }

  /** The whole state, read from current rows. Nothing is replayed but the writes of the open tick. */
  loadState(): State {
    const state = new State();
    for (const table of OPEN_TABLES)
      for (const [key, row] of this.open.tables[table]) state.write([table, key, row]);
    for (const write of this.indexer.currentRows(SEALED_TABLES)) state.write(write);
    return state;
  }

  /** Stores a batch whole, one batch at a time. If it throws, memory is ahead of the disk: stop. */
  async append({ records, vault }: Batch): Promise<void> {
    const published = new EventBatch(this.db, this.head.cursor);
    let open: ReturnType<Indexer["enter"]> = [];
    await commit(this.db, () => {
      open = records.flatMap((entering) => this.indexer.enter(entering, published));
      published.flush();
      this.vault.write(vault);
      this.db.meta.putSync("head", this.indexer.head);
    });

    const closed = this.indexer.head.openTick > this.head.openTick;
    this.head = this.indexer.head;
    for (const { writes } of open) for (const write of writes) this.open.write(write);
    this.vault.settle(vault);
    this.mailbox.settle(this.head.openTick + 1);
    for (const listener of this.listeners) listener(published.open);
    if (closed) this.packing ??= this.packSegments();
  }

  /** Saves how far each inhabitant has observed, which otherwise waits for the tick's close. */
  async fileBookmarks(): Promise<void> {
    if (this.mailbox.hasUnfiledBookmarks) await commit(this.db, () => this.mailbox.fileBookmarks());
  }

  /** Drops what a world that has failed left here, so that the store can go on without it. */
  forgetUnsaved(): void {
    this.vault.unstage();
    // An `observe` that was never answered may have moved one.
    this.mailbox.forgetBookmarks();
  }

  /** Resolves when no segment is being written. */
  async packed(): Promise<void> {
    await this.packing;
  }

  async close(): Promise<void> {
    await this.packed();
    await this.db.root.close();
    await this.unlock?.();
  }

  private async packSegments(): Promise<void> {
    try {
      while (await this.archive.pack(this.open.clock.horizon, this.open.clock.ended));
    } catch (error) {
      this.onPackingFault(error as Error);
    }
    this.packing = null;
  }
}
