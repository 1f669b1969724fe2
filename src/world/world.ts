/** A running world. It puts inputs in order, seals and chains their records, and commits them. */
import { EventEmitter } from "node:events";
import { checkpointMessage, needsSignature } from "../log/checkpoint.ts";
import { blake3 } from "../log/hash.ts";
import type { Json } from "../log/json.ts";
import { chainHash, type LogRecord } from "../log/record.ts";
import { writeParts } from "../referee/parts.ts";
import { type Refusal, refuse } from "../referee/refusal.ts";
import type { State } from "../referee/state.ts";
import { type Input, type Stepped, step } from "../referee/step.ts";
import type { Batch, Store } from "../store/store.ts";
import type { Vault } from "../store/vault.ts";
import type { PublicView } from "../view/public.ts";
import { Committer } from "./committer.ts";
import { sweepExpired } from "./expiry.ts";
import { TICK } from "./limits.ts";
import { type Signer, signerFrom } from "./signer.ts";
import { type Sources, systemSources } from "./sources.ts";

export type WorldOptions = {
  readonly sources?: Sources;
  /**
   * An authority that must take each batch before the store does. If it throws, the world fails.
   * It may return the batch with notes of its own added, for the store to take instead.
   */
  readonly journal?: (batch: Batch) => Promise<Batch | undefined>;
  /** Why another process may be running this world by now, if it may. Once it gives a reason, it always does. */
  readonly lapse?: () => Error | undefined;
};

type WorldEvents = {
  /** An input has been applied in memory. It is not on disk yet, so tell nobody outside. */
  stepped: [input: Input, stepped: Stepped];
  /** A batch is on disk. */
  committed: [batch: Batch];
  /** A commit failed. Memory is ahead of the disk, and the world answers nothing more. */
  failed: [error: Error];
};

export const SIGNING_SEED = "signing-seed";
export const TICK_SECRET = "tick-secret";
const SALT_BYTES = 16;

/** False for a mirror's folder, which has the log but cannot add to it. */
export function holdsKeys(vault: Vault): boolean {
  return vault.get(SIGNING_SEED) !== undefined;
}

/** A key for some purpose, the same after a restart and on every node, and known to nobody else. */
export function derivedKey(vault: Vault, purpose: string): string {
  return blake3(`${purpose}/${vault.get<string>(SIGNING_SEED)}`);
}

export class World extends EventEmitter<WorldEvents> {
  /** The state in memory. It may be ahead of the disk: await `durable` before showing any of it. */
  readonly state: State;
  readonly sources: Sources;
  /** Once this gives a reason, memory may be stale: the world takes no input, and vouches for no answer. */
  readonly lapse: () => Error | undefined;
  /** While this is set, it is the answer to every input. */
  pause: Refusal | undefined;
  private readonly committer: Committer;
  private head: { readonly seq: number; readonly hash: string };
  /** The record that closed the last tick. */
  private lastClose: number;
  private signer: Signer | null = null;

  constructor(
    readonly store: Store,
    { sources = systemSources(), journal, lapse = () => undefined }: WorldOptions = {},
  ) {
    super();
    this.state = store.loadState();
    this.head = store.head;
    this.lastClose = store.public.tick(store.head.openTick)?.checkpoint.seq ?? -1;
    const resumed =
      store.head.seq === -1 ? undefined : sources.resume?.(store.head.hash, this.state.clock.at);
    this.sources = resumed ?? sources;
    this.lapse = lapse;
    const append = async (batch: Batch) => {
      await store.append((journal && (await journal(batch))) ?? batch);
      // Answers that were worked out after a lapse may be waiting on this batch too.
      this.checkSound();
      this.emit("committed", batch);
    };
    this.committer = new Committer(append, (error) => this.emit("failed", error));
  }

  get public(): PublicView {
    return this.store.public;
  }

  get backlog(): number {
    return this.committer.backlog;
  }

  /** Applies an input at once, and queues its record for the next commit. */
  submit(input: Input): Stepped | Refusal {
    this.checkSound();
    const stepped = this.pause ?? this.checkRoomToSpeak(input) ?? step(this.state, input);
    if (!stepped.ok) return stepped;
    try {
      const record = this.seal(input, stepped);
      this.head = record;
      if (record.closes) this.lastClose = record.seq;
      this.committer.batch.records.push({ record, open: stepped.open, sealed: stepped.sealed });
      this.emit("stepped", input, stepped);
    } catch (error) {
      // Memory has the input, and the log would lack its record, or what the caller was to keep beside it.
      this.committer.fail(error as Error);
      throw error;
    }
    return stepped;
  }

  /** Sets a key of the vault, or removes it. It commits with whatever is submitted in the same turn. */
  keep(key: string, value: Json): void {
    this.checkSound();
    const change = [key, value] as const;
    this.committer.batch.vault.push(change);
    this.store.vault.stage(change);
  }

  durable(): Promise<void> | undefined {
    const committing = this.committer.durable();
    const lapse = committing ? undefined : this.lapse();
    return lapse ? Promise.reject(lapse) : committing;
  }

  /** Makes the keys of a new world or a fork. Returns what its first record must say. */
  found(): { world: string; publicKey: string; commitment: string; at: number } {
    const { sources } = this;
    const [seed, secret] = [sources.entropy(32), sources.entropy(32)];
    this.keep(SIGNING_SEED, seed);
    this.keep(TICK_SECRET, secret);
    this.signer = signerFrom(seed);
    const { publicKey } = this.signer;
    return { world: sources.entropy(16), publicKey, commitment: blake3(secret), at: sources.now() };
  }

  derivedKey(purpose: string): string {
    return derivedKey(this.store.vault, purpose);
  }

  /** Reveals this tick's secret and commits to the next. `last` ends the world. */
  closeTick(last = false): Stepped | Refusal {
    const secret = this.store.vault.get<string>(TICK_SECRET) as string;
    const next = this.sources.entropy(32);
    const input = { kind: "tick", secret, commitment: blake3(next), at: this.sources.now() } as const;
    const result = this.submit(last ? { ...input, last } : input);
    if (!result.ok) return result;
    this.keep(TICK_SECRET, next);
    sweepExpired(this);
    return result;
  }

  async close(): Promise<void> {
    try {
      await this.durable();
      await this.store.fileBookmarks();
    } catch {
      // A failed commit has been reported already, and the folder must still be let go.
    }
    await this.store.close();
  }

  private checkSound(): void {
    const fault = this.committer.failure ?? this.lapse();
    if (fault) throw fault;
  }

  /** It counts records, because their number is public. */
  private checkRoomToSpeak({ kind }: Input): Refusal | undefined {
    if (kind !== "speak") return undefined;
    const most = Math.floor(TICK.speechCharacters / this.state.law.params.speech_length_max);
    if (this.head.seq - this.lastClose < most) return undefined;
    return refuse(
      "tick_full",
      `This tick has ${most} records, so speech waits for the next. Proposals and ballots go on.`,
    );
  }

  private seal(input: Input, stepped: Stepped): LogRecord {
    const { tick, closes } = stepped;
    const seq = this.head.seq + 1;
    const { open, sealed } = writeParts(seq, this.sources.entropy(SALT_BYTES), input, stepped);
    const seal = blake3(sealed);
    const hash = chainHash(this.head.hash, open, seal);
    let signature: string | null = null;
    if (needsSignature(closes, stepped.open)) {
      this.signer ??= signerFrom(this.store.vault.get<string>(SIGNING_SEED) as string);
      signature = this.signer.sign(checkpointMessage({ world: this.state.world.id, tick, seq, hash }));
    }
    return { seq, tick, closes, hash, seal, signature, open, sealed };
  }
}
