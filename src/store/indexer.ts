/** Derives every table from records, inside the transaction that stores them. There is no other way in. */
import { readSpace } from "../law/catalog.ts";
import type { Entry } from "../law/law.ts";
import type { Entity } from "../law/values.ts";
import type { Checkpoint } from "../log/checkpoint.ts";
import type { JsonObject } from "../log/json.ts";
import {
  eventLines,
  eventsOf,
  LogError,
  type LogEvent,
  type LogRecord,
  NO_HASH,
  RELEASED,
  type Write,
} from "../log/record.ts";
import { isOpenTable, ONLY, OPEN_TABLES, SEALED_TABLES, type Table } from "../log/tables.ts";
import type { Release } from "../referee/release.ts";
import type { Clock, WorldRow } from "../referee/rows.ts";
import type { TickInfo } from "../view/public.ts";
import type { Archive } from "./archive.ts";
import type { Database } from "./database.ts";
import { type EventBatch, SealedTick } from "./event-batch.ts";
import type { Mailbox } from "./mailbox.ts";
import type { Places } from "./places.ts";
import type { RowHistory } from "./row-history.ts";

/** A record, with its events if the caller has them parsed already. */
export type Entering = {
  readonly record: LogRecord;
  readonly open?: readonly LogEvent[];
  readonly sealed?: readonly LogEvent[];
};

export type Head = {
  readonly seq: number;
  readonly hash: string;
  /** The id of the newest public event. */
  readonly cursor: number;
  /** The last record whose sealed part is here. On a mirror it trails `seq`. */
  readonly sealedSeq: number;
  /** The last closed tick whose open rows are filed, and the same for sealed rows. */
  readonly openTick: number;
  readonly sealedTick: number;
  readonly checkpoint: Checkpoint | null;
};

const EMPTY: Head = {
  seq: -1,
  hash: NO_HASH,
  cursor: 0,
  sealedSeq: -1,
  openTick: -1,
  sealedTick: -1,
  checkpoint: null,
};

type Parts = {
  readonly archive: Archive;
  readonly history: RowHistory;
  readonly places: Places;
  readonly mailbox: Mailbox;
};

export class Indexer {
  head: Head;
  /** The rows written since the last close. They are filed at the next, and until then live in the records. */
  private readonly unfiled = new Map<string, Map<string, JsonObject | null>>();
  private sealedEvents = new SealedTick();

  constructor(
    private readonly db: Database,
    private readonly parts: Parts,
  ) {
    this.head = (db.meta.get("head") as Head | undefined) ?? EMPTY;
    const { seq, sealedSeq, openTick, sealedTick } = this.head;
    for (const record of parts.archive.recentRange(this.lastSeqOf(openTick) + 1, seq))
      this.hold(eventsOf(record.open));
    // The open period of mail begins with the last closing record, which packing leaves in place for this.
    const closing = parts.archive.recent(this.lastSeqOf(sealedTick));
    if (closing?.sealed) parts.mailbox.post(closing, eventsOf(closing.sealed));
    for (const record of parts.archive.recentRange(this.lastSeqOf(sealedTick) + 1, sealedSeq)) {
      const events = eventsOf(record.sealed as string);
      this.holdSealed(record, events);
      parts.mailbox.post(record, events);
    }
  }

  /** The rows of some tables as they stand now: those filed at the last close, then those written since. */
  *currentRows(tables: readonly Table[]): Generator<Write> {
    for (const table of tables) {
      const tick = isOpenTable(table) ? this.head.openTick : this.head.sealedTick;
      for (const [key, json] of this.parts.history.rows(table, tick)) yield [table, key, JSON.parse(json)];
      for (const [key, row] of this.unfiled.get(table) ?? []) yield [table, key, row];
    }
  }

  /** Takes the next record, or, on a mirror, one that it has already and that now has its sealed part. */
  enter({ record, ...parsed }: Entering, published: EventBatch): readonly LogEvent[] {
    const isNew = record.seq > this.head.seq;
    if (isNew && record.seq !== this.head.seq + 1) throw new LogError(this.head.seq + 1, "it is missing");
    this.parts.archive.put(record, isNew);
    const open = isNew ? (parsed.open ?? eventsOf(record.open)) : [];
    this.hold(open);
    if (
      open.some(({ writes }) =>
        writes.some(([table, key]) => table === "registry" && key.startsWith("space.")),
      )
    ) {
      const entries = new Map<string, Entry>();
      for (const [, key, row] of this.currentRows(["registry"]))
        row ? entries.set(key, row as Entry) : entries.delete(key);
      this.parts.mailbox.fileSpace(record.seq, readSpace(entries));
    }
    if (record.sealed !== null) this.enterSealed(record, parsed.sealed ?? eventsOf(record.sealed));
    if (isNew) this.enterOpen(record, open, published);
    return open;
  }

  private enterSealed(record: LogRecord, events: readonly LogEvent[]): void {
    const { seq, tick, closes } = record;
    if (seq !== this.head.sealedSeq + 1)
      throw new LogError(this.head.sealedSeq + 1, "its sealed part is missing");
    this.holdSealed(record, events);
    this.sealedEvents.file(this.db, record);
    if (closes) {
      this.sealedEvents = new SealedTick();
      this.parts.mailbox.turnOver(tick);
      this.parts.places.file(tick, (this.unfiled.get("entities") ?? new Map()) as Map<string, Entity | null>);
      this.file(SEALED_TABLES, tick);
    }
    this.parts.mailbox.post(record, events);
    this.head = { ...this.head, sealedSeq: seq, sealedTick: closes ? tick : this.head.sealedTick };
  }

  private enterOpen(record: LogRecord, events: readonly LogEvent[], published: EventBatch): void {
    const { seq, tick, hash, signature } = record;
    for (const [index, line] of eventLines(record.open).entries()) {
      const event = events[index] as LogEvent;
      published.addOpen(record, event, line);
      if (event.type === RELEASED) this.release(event.data as Release, published);
    }
    const world = signature && this.only<WorldRow>("world").id;
    const checkpoint = world ? { world, tick, seq, hash, signature } : this.head.checkpoint;
    const { cursor } = published;
    if (record.closes) {
      const { at, horizon } = this.only<Clock>("clock");
      this.db.ticks.putSync(tick, { checkpoint: checkpoint as Checkpoint, at, horizon, cursor });
      this.file(OPEN_TABLES, tick);
    }
    this.head = {
      ...this.head,
      seq,
      hash,
      cursor,
      checkpoint,
      openTick: record.closes ? tick : this.head.openTick,
    };
  }

  private release({ from, through }: Release, published: EventBatch): void {
    for (let tick = from; tick <= through; tick++) {
      const characters = published.release(tick);
      if (characters === undefined)
        throw new LogError(this.head.sealedSeq + 1, "it is released, but its sealed part is missing");
      this.parts.archive.noteReleased(tick, characters);
    }
  }

  private holdSealed(record: LogRecord, events: readonly LogEvent[]): void {
    const sealed = record.sealed as string;
    // Every intent that a tick wrote is gone again by its close.
    if (record.closes) this.unfiled.delete("intents");
    this.hold(events, record.closes ? "intents" : undefined);
    this.sealedEvents.characters += record.open.length + sealed.length;
    this.sealedEvents.add(record, sealed.slice(sealed.indexOf("\n") + 1), events);
  }

  private hold(events: readonly LogEvent[], except?: Table): void {
    for (const { writes } of events) {
      for (const [table, key, row] of writes) {
        if (table === except) continue;
        if (!this.unfiled.get(table)?.set(key, row)) this.unfiled.set(table, new Map([[key, row]]));
      }
    }
  }

  private file(tables: readonly Table[], tick: number): void {
    for (const table of tables) {
      const changed = this.unfiled.get(table);
      if (changed) this.parts.history.file(table, tick, changed);
      this.unfiled.delete(table);
    }
  }

  private only<Row>(table: Table): Row {
    const filed = () => JSON.parse(this.parts.history.row(table, ONLY, this.head.openTick) as string);
    return (this.unfiled.get(table)?.get(ONLY) ?? filed()) as Row;
  }

  private lastSeqOf(tick: number): number {
    return tick < 0 ? -1 : (this.db.ticks.get(tick) as TickInfo).checkpoint.seq;
  }
}
