/**
 * All that was said to, done by or done to each inhabitant, worked out from the sealed parts.
 *
 * Bodies move only when a tick closes. So mail is filed by period: the record that closes one tick,
 * and the records of the next. What is said aloud is filed once, with its earshot, and each reader
 * works out from where they stood whether they heard it.
 */
import { LRUCache } from "lru-cache";
import type { Space } from "../law/space.ts";
import type { Entity, Vec } from "../law/values.ts";
import type { JsonObject } from "../log/json.ts";
import type { LogEvent, LogRecord } from "../log/record.ts";
import { type Earshot, hearerAt, reaches } from "../referee/earshot.ts";
import type { Bookmark, Letter, Mail, MailPlace, Note } from "../view/mail.ts";
import { Airings } from "./airings.ts";
import type { Database } from "./database.ts";
import type { RowHistory } from "./row-history.ts";

/** `n` is a note's place in its period. It counts hidden things too, so it never leaves the server. */
type Filed = readonly [n: number, note: Note];
/** By the record from which the lattice was as it was then, oldest first. */
type Aired = Map<number, Airings>;

type Period = {
  count: number;
  /** How many of its notes are on disk as records, and so may be read. */
  durable: number;
  readonly direct: Map<string, Filed[]>;
  readonly aired: Aired;
  readonly said: Note[];
};

const SAID_PER_ROW = 16;
const DIRECT_PER_ROW = 64;

export class Mailbox implements Mail {
  /** The open period, and those whose filing is not yet committed. */
  private readonly periods = new Map<number, Period>();
  private readonly bookmarks = new Map<string, Bookmark>();
  private readonly cache = new LRUCache<string, object>({ maxSize: 4 * 1024 * 1024 });
  private newest = 0;

  constructor(
    private readonly db: Database,
    private readonly history: RowHistory,
  ) {}

  get period(): number {
    return this.newest;
  }

  /** Files the open period, because the record that closes `tick` is next. */
  turnOver(tick: number): void {
    const { mail } = this.db;
    const { direct, aired, said } = this.open(tick);
    const putRows = (key: (string | number)[], notes: readonly unknown[], each: number) => {
      for (let at = 0; at < notes.length; at += each)
        mail.putSync([...key, at], JSON.stringify(notes.slice(at, at + each)));
    };
    for (const [reader, filed] of direct) putRows(["to", tick, reader], filed, DIRECT_PER_ROW);
    for (const [spaceSeq, { bytes }] of aired) this.db.aired.putSync([tick, spaceSeq], bytes);
    putRows(["said", tick], said, SAID_PER_ROW);
    this.fileBookmarks();
  }

  get hasUnfiledBookmarks(): boolean {
    return this.bookmarks.size > 0;
  }

  fileBookmarks(): void {
    const { mail } = this.db;
    for (const [reader, place] of this.bookmarks) mail.putSync(["bookmark", reader], JSON.stringify(place));
    this.bookmarks.clear();
  }

  /** Remembers the lattice from a record on, because who hears what depends on its anchors. */
  fileSpace(seq: number, space: Space): void {
    this.db.mail.putSync(["space", seq], JSON.stringify(space));
  }

  post({ seq, tick, closes }: LogRecord, events: readonly LogEvent[]): void {
    const period = this.open(closes ? tick + 1 : tick);
    let airings: Airings | undefined;
    for (const { type, actor, rule, data, to, earshot } of events) {
      if (to === undefined && earshot === undefined) continue;
      const filed: Filed = [period.count++, { tick, type, actor, rule, data }];
      for (const reader of to ?? []) {
        if (!period.direct.get(reader)?.push(filed)) period.direct.set(reader, [filed]);
      }
      if (earshot === undefined) continue;
      airings ??= this.airingsAt(period, seq);
      airings.add(filed[0], period.said.length, earshot as Earshot);
      period.said.push(filed[1]);
    }
  }

  /** All that was posted is on disk, and `tick` is the open one. */
  settle(tick: number): void {
    this.newest = tick;
    for (const [number, period] of this.periods) {
      if (number < tick) this.periods.delete(number);
      else period.durable = period.count;
    }
  }

  bookmark(reader: string): Bookmark | undefined {
    return (
      this.bookmarks.get(reader) ?? JSON.parse(this.db.mail.get(["bookmark", reader]) ?? "null") ?? undefined
    );
  }

  setBookmark(reader: string, place: Bookmark): void {
    this.bookmarks.set(reader, place);
  }

  /** Goes back to the bookmarks that were filed at the last close. */
  forgetBookmarks(): void {
    this.bookmarks.clear();
  }

  letters(reader: string, number: number, after = -1, overheard = Number.POSITIVE_INFINITY): Letter[] {
    const live = this.periods.get(number);
    const end = live?.durable ?? Number.POSITIVE_INFINITY;
    if (after + 1 >= end) return [];
    const direct: Filed[] = live ? (live.direct.get(reader) ?? []) : this.sentTo(reader, number);
    const letters = direct
      .filter(([n]) => n > after && n < end)
      .map(([n, note]): Letter => ({ n, type: note.type, own: note.actor === reader, read: () => note }));
    if (overheard === 0) return letters;

    const aired = [...(live?.aired ?? this.airedIn(number))].reverse();
    if (!aired.some(([, airings]) => airings.n(airings.count - 1) > after)) return letters;
    const { cell, since } = this.stand(reader, number, direct);
    if (cell === null) return letters;
    const addressed = new Set(letters.map(({ n }) => n));
    const most = letters.length + overheard;
    for (const [spaceSeq, airings] of aired) {
      const hearer = hearerAt(this.stored<Space>("space", spaceSeq) as Space, cell);
      for (let place = airings.count - 1; place >= 0 && letters.length < most; place--) {
        const n = airings.n(place);
        if (n <= after || n <= since) break;
        if (n >= end || !reaches(airings.earshot(place), hearer) || addressed.has(n)) continue;
        const index = airings.index(place);
        letters.push({
          n,
          type: null,
          own: false,
          read: () => live?.said[index] ?? this.said(number, index),
        });
      }
    }
    return letters.sort((a, b) => a.n - b.n);
  }

  /** The last place in a period that can be read now. */
  end(number: number): MailPlace {
    return { period: number, n: (this.periods.get(number)?.durable ?? 0) - 1 };
  }

  private open(number: number): Period {
    const period = this.periods.get(number) ?? {
      count: 0,
      durable: 0,
      direct: new Map(),
      aired: new Map(),
      said: [],
    };
    this.periods.set(number, period);
    return period;
  }

  /** Where a reader stood in a period, and from which note on. A newcomer hears nothing from before it came. */
  private stand(
    reader: string,
    number: number,
    direct: readonly Filed[],
  ): { cell: Vec | null; since: number } {
    const arrival = direct.find(([, { type }]) => type === "body.appeared");
    if (arrival) return { cell: (arrival[1].data as JsonObject).position as Vec, since: arrival[0] };
    const body: Entity | null = JSON.parse(this.history.row("entities", reader, number - 1) ?? "null");
    return { cell: body?.position ?? null, since: -1 };
  }

  private sentTo(reader: string, number: number): Filed[] {
    const filed: Filed[] = [];
    for (let at = 0; at === filed.length; at += DIRECT_PER_ROW)
      filed.push(...JSON.parse(this.db.mail.get(["to", number, reader, at]) ?? "[]"));
    return filed;
  }

  private said(number: number, index: number): Note {
    const offset = index % SAID_PER_ROW;
    return (this.stored<Note[]>("said", number, index - offset) as Note[])[offset] as Note;
  }

  private airingsAt({ aired }: Period, seq: number): Airings {
    const [key] = this.db.mail.getKeys({ start: ["space", seq], end: ["space"], reverse: true, limit: 1 });
    const spaceSeq = key?.[1] as number;
    const airings = aired.get(spaceSeq) ?? new Airings();
    aired.set(spaceSeq, airings);
    return airings;
  }

  private airedIn(number: number): Aired {
    const rows = this.db.aired.getRange({ start: [number, 0], end: [number + 1, 0] });
    return new Map(rows.map(({ key, value }) => [key[1], new Airings(value)]));
  }

  /** A filed row that many readers share. It never changes once it is there. */
  private stored<Value extends object>(...key: (string | number)[]): Value | undefined {
    const name = key.join();
    const cached = this.cache.get(name);
    if (cached) return cached as Value;
    const json = this.db.mail.get(key);
    if (json === undefined) return undefined;
    const value: Value = JSON.parse(json);
    this.cache.set(name, value, { size: json.length });
    return value;
  }
}
