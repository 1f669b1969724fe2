/** Follows a world by its public API alone. Nothing is stored, and so nothing is served, until it has been checked. */
import { Chain, type Place, type Unsealed } from "../log/chain.ts";
import { type Checkpoint, isCheckpoint } from "../log/checkpoint.ts";
import { eventsOf, LogError, type LogRecord } from "../log/record.ts";
import { pause, type Remote } from "../log/remote.ts";
import { TABLES } from "../log/tables.ts";
import { State } from "../referee/state.ts";
import { FolderError, holdsWorld } from "../store/database.ts";
import { Store } from "../store/store.ts";
import { isNearlyFull } from "../world/disk.ts";
import { claimFolder } from "../world/folder.ts";
import { DISK } from "../world/limits.ts";
import { Auditor } from "./auditor.ts";

/** In the vault: the id of the world that is followed. A fork's log begins with another's. */
const FOLLOWS = "mirror-of";
const RETRY_MS_MOST = 30_000;

export type Following = {
  readonly pollMs: number;
  /** Told when the source cannot be read, and with null when it can again. */
  readonly onTrouble?: (trouble: string | null) => void;
};

/** Every table as of the last sealed part that the store has, which is where an audit goes on from. */
function auditedState({ head, history, archive, db }: Store): State {
  const state = new State();
  for (const table of TABLES)
    for (const [key, json] of history.rows(table, head.sealedTick))
      state.write([table, key, JSON.parse(json)]);
  const filedSeq = db.ticks.get(head.sealedTick)?.checkpoint.seq ?? -1;
  for (const { open, sealed } of archive.recentRange(filedSeq + 1, head.sealedSeq))
    for (const { writes } of [...eventsOf(open), ...eventsOf(sealed as string)])
      for (const write of writes) state.write(write);
  return state;
}

function placeOf({ head, open }: Store, audited: State): Place {
  const { seq, hash, checkpoint, sealedSeq, sealedTick } = head;
  const { tick, horizon, commitment } = open.clock;
  const sealed = { sealedSeq, sealedTick, sealedCommitment: sealedSeq < 0 ? "" : audited.clock.commitment };
  return { seq, hash, tick, horizon: horizon ?? -1, world: open.world, checkpoint, commitment, ...sealed };
}

export class Mirror {
  private readonly chain: Chain;
  private readonly auditor: Auditor;
  private checked: LogRecord[] = [];

  private constructor(
    readonly store: Store,
    private readonly remote: Remote,
    private readonly world: string,
  ) {
    const state = auditedState(store);
    this.auditor = new Auditor(state);
    this.chain = new Chain(store.head.seq < 0 ? undefined : placeOf(store, state));
  }

  /** A folder that has been a mirror opens whether or not its source answers. */
  static async open(dir: string, remote: Remote): Promise<Mirror> {
    // A wrong URL is found before anything is written.
    const first = holdsWorld(dir) ? undefined : await newestCheckpoint(remote);
    if (first) claimFolder(dir);
    const store = await Store.open(dir, "write");
    try {
      const followed = store.vault.get<string>(FOLLOWS);
      if (followed === undefined && store.head.seq >= 0)
        throw new FolderError(`${dir} holds a world of its own. Choose an empty or new folder for a mirror.`);
      const world = followed ?? (first ?? (await newestCheckpoint(remote))).world;
      return new Mirror(store, remote, world);
    } catch (error) {
      await store.close();
      throw error;
    }
  }

  /** Whether it has enough of the log to be served as that world. */
  get isReady(): boolean {
    return this.store.head.seq >= 0 && this.store.open.world.id === this.world;
  }

  /** Reads up to the source's newest record. After a throw, open the folder again before going on. */
  async catchUp(onProgress?: (records: number, total: number) => void): Promise<void> {
    const { chain, remote } = this;
    const newest = await newestCheckpoint(remote);
    this.compare(newest);
    const isFarBehind = newest.tick > chain.at.tick + 1;
    for await (const run of isFarBehind ? remote.runs(chain.at.seq) : remote.tail(chain.at.seq)) {
      for (const record of run) await this.take(record);
      await this.flush();
      onProgress?.(chain.at.seq + 1, newest.seq + 1);
    }
    chain.checkNoneLeaked();
    this.compare(newest);
  }

  /** Runs until the remote's signal aborts. It outlasts a source that is down, and throws at one that lies. */
  async follow({ pollMs, onTrouble }: Following): Promise<void> {
    const { remote, chain } = this;
    const { signal } = remote;
    let failures = 0;
    const wait = (trouble: string) => {
      if (failures === 0) onTrouble?.(trouble);
      return pause(Math.min(RETRY_MS_MOST, pollMs * 2 ** failures++), signal);
    };
    remote.onTrouble = ({ message }) => wait(message);
    try {
      while (!signal?.aborted) {
        await this.catchUp();
        if (remote.newestSeq < chain.at.seq) {
          await wait(
            `${remote.url} ends at record ${remote.newestSeq}, and this mirror has ${chain.at.seq}.`,
          );
          continue;
        }
        if (failures > 0) onTrouble?.(null);
        failures = 0;
        await pause(pollMs, signal);
      }
    } catch (error) {
      if (error !== signal?.reason) throw error;
    }
  }

  /** The chain finds a fork in what is new. This finds one in a source that has nothing new to send. */
  private compare({ world, tick, seq, hash }: Checkpoint): void {
    const { archive, public: view } = this.store;
    if (world !== this.world)
      throw new FolderError(
        `${this.remote.url} serves world ${world}, and this folder mirrors ${this.world}.`,
      );
    const closing = view.tick(tick)?.checkpoint;
    const ours = closing?.seq === seq ? closing.hash : archive.recent(seq)?.hash;
    if (ours !== undefined && ours !== hash)
      throw new LogError(
        seq,
        `the history has forked: the source now has ${hash} here, which is not what it had`,
      );
  }

  private async take(record: LogRecord): Promise<void> {
    const { chain } = this;
    const { at } = chain;
    // If this one has been released, so has every one before it.
    if (record.sealed !== null && at.sealedSeq < at.seq) await this.fetchSealed(at.seq);
    const wasOurs = at.world.id === this.world;
    await chain.add([record]);
    if (wasOurs && at.world.id !== this.world)
      throw new LogError(record.seq, `it forks the world into another, ${at.world.id}`);
    if (record.sealed !== null) this.auditor.add(record as Unsealed);
    if (at.sealedTick < at.horizon) {
      await this.flush();
      await this.fetchSealed(this.store.public.tick(at.horizon)?.checkpoint.seq ?? record.seq - 1);
      chain.checkNoneWithheld();
    }
    this.checked.push(record);
  }

  /** Gets the sealed parts of records that came without them. */
  private async fetchSealed(through: number): Promise<void> {
    const { chain, store } = this;
    await this.flush();
    for await (const run of this.remote.tail(chain.at.sealedSeq, through)) {
      for (const { seq, seal, sealed } of run) {
        const next = chain.at.sealedSeq + 1;
        if (sealed === null) throw new LogError(next, "it is released, but its sealed part is withheld");
        const kept = store.archive.recent(next);
        if (seq !== next || seal !== kept?.seal)
          throw new LogError(next, "its sealed part does not give its seal");
        const record = { ...kept, sealed };
        chain.unseal(record);
        this.auditor.add(record);
        this.checked.push(record);
      }
      await this.flush();
    }
    if (chain.at.sealedSeq < through) throw new LogError(chain.at.sealedSeq + 1, "it is missing");
  }

  private async flush(): Promise<void> {
    const records = this.checked.map((record) => ({ record }));
    this.checked = [];
    if (records.length === 0) return;
    const { signal } = this.remote;
    while (isNearlyFull(this.store.db.dir)) {
      await pause(DISK.lookEveryMs, signal);
      signal?.throwIfAborted();
    }
    await this.store.append({ records, vault: this.store.head.seq < 0 ? [[FOLLOWS, this.world]] : [] });
  }
}

async function newestCheckpoint(remote: Remote): Promise<Checkpoint> {
  const checkpoint = await remote.json("/checkpoint");
  if (!isCheckpoint(checkpoint)) throw remote.stranger("/checkpoint");
  return checkpoint;
}
