/** Checks a log record by record: its hashes, signatures, releases and commitments. It knows no law. */
import { type Checkpoint, isSignedBy, needsSignature } from "./checkpoint.ts";
import { blake3 } from "./hash.ts";
import { isObject, type JsonObject } from "./json.ts";
import {
  chainHash,
  eventsOf,
  headOf,
  LogError,
  type LogEvent,
  type LogRecord,
  NO_HASH,
  RELEASED,
  type SealedHead,
  type Write,
} from "./record.ts";
import { isOpenTable, ONLY, TABLES } from "./tables.ts";

export type Unsealed = LogRecord & { readonly sealed: string };

/** How far a log has been checked. Sealed parts may come long after their records, so they have their own place. */
export type Place = {
  seq: number;
  hash: string;
  /** The tick that the next record must belong to. */
  tick: number;
  /** The newest released tick, or -1. */
  horizon: number;
  /** The row of the `world` table. */
  world: JsonObject;
  checkpoint: Checkpoint | null;
  /** What the secret of the open tick must hash to. */
  commitment: string;
  /** The last record whose sealed part has been taken, and the last tick that is whole. */
  sealedSeq: number;
  sealedTick: number;
  /** The commitment as it was after that record. */
  sealedCommitment: string;
};

const START: Place = {
  seq: -1,
  hash: NO_HASH,
  tick: 0,
  horizon: -1,
  world: {},
  checkpoint: null,
  sealedSeq: -1,
  sealedTick: -1,
  sealedCommitment: "",
  commitment: "",
};

const tables: ReadonlySet<string> = new Set(TABLES);

/** What an event gains on becoming public. */
const NUMBERING = ["id", "seq", "tick", "class"];

function lastRow(events: readonly LogEvent[], name: string): JsonObject | undefined {
  let last: JsonObject | null = null;
  for (const { writes } of events) for (const [table, , row] of writes) if (table === name) last = row;
  return last ?? undefined;
}

function commitmentAfter(open: readonly LogEvent[], before: string): string {
  const clock = lastRow(open, "clock");
  return clock ? String(clock.commitment) : before;
}

/** Whether the row belongs under that key. */
function fits([table, key, row]: Write): boolean {
  if (table === "world" || table === "clock") return key === ONLY && isObject(row);
  return (
    typeof key === "string" && (row === null || (isObject(row) && (table !== "entities" || row.id === key)))
  );
}

export class Chain {
  readonly at: Place;
  /** In the parts that have been taken. */
  events = 0;
  /** Sealed parts of later ticks are checked against their seals, and otherwise left alone. */
  sealedThrough = Number.POSITIVE_INFINITY;
  private newestShown: Pick<LogRecord, "seq" | "tick"> = { seq: -1, tick: -1 };
  private readonly worlds = new Set<unknown>();

  constructor(from: Place = START) {
    this.at = { ...from };
  }

  /** Adds records in order, calling `each` with every one that holds. Throws a `LogError` at the first fault. */
  async add(records: Iterable<LogRecord>, each?: (record: LogRecord) => unknown): Promise<void> {
    for (const record of records) {
      this.link(record);
      if (record.signature !== null) await this.checkSignature(record, record.signature);
      const called = each?.(record);
      if (called instanceof Promise) await called;
    }
  }

  /** Takes the next sealed part. The caller vouches that the record is one that was added. */
  unseal({ seq, tick, closes, signature, open, sealed }: Unsealed): void {
    const { at } = this;
    if (seq !== at.sealedSeq + 1) throw this.withheld();
    this.apply(seq, sealed, false);
    if (closes && blake3(secretIn(seq, sealed)) !== at.sealedCommitment)
      throw new LogError(seq, "its secret is not the one that was committed to");
    if (signature !== null) at.sealedCommitment = commitmentAfter(eventsOf(open), at.sealedCommitment);
    at.sealedSeq = seq;
    if (closes) at.sealedTick = tick;
  }

  /** Throws if a part that the log has released is not here. */
  checkNoneWithheld(): void {
    if (this.at.sealedTick < this.at.horizon) throw this.withheld();
  }

  /** At a server's newest record, throws if it has shown a part that the log has not released. */
  checkNoneLeaked(): void {
    const { seq, tick } = this.newestShown;
    if (tick > this.at.horizon) throw new LogError(seq, "its sealed part is shown before its release");
  }

  protected write(_write: Write): void {}

  private withheld(): LogError {
    return new LogError(this.at.sealedSeq + 1, "it is released, but its sealed part is withheld");
  }

  private link(record: LogRecord): void {
    const { at } = this;
    const seq = at.seq + 1;
    if (record.seq !== seq) throw new LogError(seq, `it is missing: record ${record.seq} is in its place`);
    if (chainHash(at.hash, record.open, record.seal) !== record.hash)
      throw new LogError(seq, "its bytes do not give its hash");
    if (record.tick !== at.tick) throw new LogError(seq, `it is in tick ${record.tick}, not ${at.tick}`);

    const open = this.apply(seq, record.open, true);
    const signed = seq === 0 || needsSignature(record.closes, open);
    if (signed !== (record.signature !== null))
      throw new LogError(seq, signed ? "it is not signed" : "it has a signature that it should not have");
    const worldBefore = at.world.id;
    if (signed) this.adopt(seq, lastRow(open, "world") ?? at.world);
    const commitment = commitmentAfter(open, at.commitment);
    if (commitment !== at.commitment && !record.closes && at.world.id === worldBefore)
      throw new LogError(seq, "it changes the commitment in the middle of a tick");
    at.commitment = commitment;
    for (const { type, data } of open) if (type === RELEASED) this.release(record, data);

    if (record.sealed !== null) {
      this.newestShown = record;
      if (seq === at.sealedSeq + 1 && record.tick <= this.sealedThrough) this.unseal(record as Unsealed);
    }
    at.seq = seq;
    at.hash = record.hash;
    if (record.closes) at.tick++;
  }

  /** A new key signs for itself, so it may only begin a new world. Otherwise anybody could take one over. */
  private adopt(seq: number, world: JsonObject): void {
    const { at } = this;
    const isSame = world.id === at.world.id && world.publicKey === at.world.publicKey;
    this.worlds.add(at.world.id);
    if (seq > 0 && !isSame) {
      const { parent } = world;
      const isFork = isObject(parent) && parent.world === at.world.id && parent.hash === at.hash;
      if (!isFork || this.worlds.has(world.id))
        throw new LogError(seq, "it changes the world's key or id, and is not a fork");
    }
    at.world = world;
  }

  private release({ seq, tick, closes }: LogRecord, { from, through }: JsonObject): void {
    const { horizon } = this.at;
    const isClosed = Number.isInteger(through) && (through as number) <= (closes ? tick : tick - 1);
    if (from !== horizon + 1 || !isClosed || (through as number) <= horizon)
      throw new LogError(seq, "it releases ticks out of order");
    this.at.horizon = through as number;
  }

  private apply(seq: number, part: string, isOpen: boolean): LogEvent[] {
    try {
      // JSON allows one as white space, but in a stream of events it would end the line.
      if (part.includes("\r")) throw new Error("it holds a carriage return");
      const events = eventsOf(part);
      for (const event of events) {
        const { type, data, writes } = event;
        if (NUMBERING.some((name) => name in event)) throw new Error("it numbers itself");
        if (typeof type !== "string" || !isObject(data)) throw new Error("it has no type or no data");
        for (const write of writes) {
          const [table] = write;
          if (!tables.has(table) || isOpenTable(table) !== isOpen)
            throw new Error(`its part may not write ${table}`);
          if (!fits(write)) throw new Error(`a write does not fit ${table}`);
          this.write(write);
        }
      }
      this.events += events.length;
      return events;
    } catch (error) {
      throw new LogError(seq, `an event is malformed: ${(error as Error).message}`);
    }
  }

  private async checkSignature({ seq, tick, hash }: LogRecord, signature: string): Promise<void> {
    const { id, publicKey } = this.at.world;
    const checkpoint = { world: String(id), tick, seq, hash, signature };
    if (!(await isSignedBy(String(publicKey), checkpoint)))
      throw new LogError(seq, "its signature is not this world's");
    this.at.checkpoint = checkpoint;
  }
}

function secretIn(seq: number, sealed: string): string {
  try {
    const { secret } = headOf<SealedHead>(sealed).input;
    if (typeof secret === "string") return secret;
  } catch {}
  throw new LogError(seq, "the head of its sealed part holds no secret");
}
