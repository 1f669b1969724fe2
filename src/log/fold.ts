/** Checks a log's chain, seals and signatures, and applies its writes. It knows no law. */
import { type Checkpoint, isSignedBy, needsSignature } from "./checkpoint.ts";
import type { JsonObject } from "./json.ts";
import { chainHash, eventsOf, LogError, type LogEvent, type LogRecord, NO_HASH } from "./record.ts";
import { isOpenTable, ONLY } from "./tables.ts";

export class Fold {
  readonly tables = new Map<string, Map<string, JsonObject>>();
  seq = -1;
  hash = NO_HASH;
  /** The tick that the next record must belong to. */
  tick = 0;
  events = 0;
  checkpoint: Checkpoint | null = null;

  /** Adds records in order, calling `each` with every one that holds. Throws a `LogError` at the first fault. */
  async add(records: Iterable<LogRecord>, each?: (record: LogRecord) => void): Promise<void> {
    for (const record of records) {
      if (this.link(record)) await this.checkSignature(record);
      each?.(record);
    }
  }

  table(name: string): Map<string, JsonObject> {
    let rows = this.tables.get(name);
    if (rows === undefined) {
      rows = new Map();
      this.tables.set(name, rows);
    }
    return rows;
  }

  /** Returns whether the record has a signature to check. */
  private link(record: LogRecord): boolean {
    const seq = this.seq + 1;
    if (record.seq !== seq) throw new LogError(seq, `it is missing: record ${record.seq} is in its place`);
    if (chainHash(this.hash, record.open, record.seal) !== record.hash) {
      throw new LogError(seq, "its bytes do not give its hash");
    }
    if (record.tick !== this.tick) throw new LogError(seq, `it is in tick ${record.tick}, not ${this.tick}`);

    const open = this.apply(seq, record.open, true);
    if (record.sealed !== null) this.apply(seq, record.sealed, false);
    const signed = needsSignature(record.closes, open);
    if (signed !== (record.signature !== null)) {
      throw new LogError(seq, signed ? "it is not signed" : "it has a signature that it should not have");
    }
    this.seq = seq;
    this.hash = record.hash;
    if (record.closes) this.tick++;
    return signed;
  }

  private apply(seq: number, part: string, isOpen: boolean): LogEvent[] {
    try {
      const events = eventsOf(part);
      for (const { writes } of events) {
        for (const [table, key, row] of writes) {
          if (isOpenTable(table) !== isOpen) throw new Error(`it writes ${table} from the wrong part`);
          if (row === null) this.table(table).delete(key);
          else this.table(table).set(key, row);
        }
      }
      this.events += events.length;
      return events;
    } catch (error) {
      throw new LogError(seq, `an event is malformed: ${(error as Error).message}`);
    }
  }

  private async checkSignature({ seq, tick, hash, signature }: LogRecord): Promise<void> {
    const world = this.table("world").get(ONLY);
    const checkpoint = { world: String(world?.id), tick, seq, hash, signature: signature as string };
    if (!(await isSignedBy(String(world?.publicKey), checkpoint))) {
      throw new LogError(seq, "its signature is not this world's");
    }
    this.checkpoint = checkpoint;
  }
}
