/**
 * Files events, and numbers them as they become public.
 *
 * Sealed events are filed as they come, where no query can reach them. Their release then
 * only gives them ids, so it neither reads nor parses them again.
 */
import type { LogEvent, LogRecord } from "../log/record.ts";
import type { EventClass, EventLine } from "../view/public.ts";
import type { Database } from "./database.ts";
import { BlockWriter, publicLine } from "./event-blocks.ts";
import { type TermVisitor, termOf, visitTerms } from "./event-terms.ts";

/** The index starts afresh every so many ids, so that new entries fall on few pages. */
const SHELF_IDS = 2 ** 18;
const IDS_PER_ENTRY = 256;

/** For each term, the places in a run of the events that have it. */
type Postings = Iterable<readonly [term: string, places: readonly number[]]>;

/** What is kept of a closed tick until its release. */
type Unreleased = { readonly count: number; readonly characters: number; readonly postings: Postings };

/** The place in `sealed`, before a tick's blocks, at which that is kept. */
const UNRELEASED = -1;

export function shelfOf(id: number): number {
  return Math.floor(id / SHELF_IDS);
}

/** Events of one class that get consecutive ids. */
class Run {
  readonly blocks = new BlockWriter();
  private readonly places = new Map<string, Map<string | number, number[]>>();
  private place = -1;

  constructor(private readonly eventClass: EventClass) {}

  /** `lines` are the `events` as the record logs them. */
  add(record: LogRecord, lines: string, events: readonly LogEvent[]): void {
    this.blocks.add(record, lines);
    for (const event of events) {
      this.place++;
      visitTerms(event, this.eventClass, this.post);
    }
  }

  *postings(): Postings {
    for (const [kind, values] of this.places)
      for (const [value, places] of values) yield [termOf(kind, value), places];
  }

  private readonly post: TermVisitor = (kind, value) => {
    const { place } = this;
    const values = this.places.get(kind);
    const places = values?.get(value);
    if (values === undefined) this.places.set(kind, new Map([[value, [place]]]));
    else if (places === undefined) values.set(value, [place]);
    else if (places[places.length - 1] !== place) places.push(place);
  };
}

/** The sealed events of the open tick. */
export class SealedTick extends Run {
  /** In its records, both parts. */
  characters = 0;

  constructor() {
    super("spatial");
  }

  file({ sealed }: Database, { tick, closes }: LogRecord): void {
    const { blocks, characters } = this;
    for (const [place, block] of blocks.take(closes)) sealed.putSync([tick, place], block);
    if (!closes) return;
    const unreleased: Unreleased = { count: blocks.count, characters, postings: [...this.postings()] };
    sealed.putSync([tick, UNRELEASED], JSON.stringify(unreleased));
  }
}

/** What one transaction makes public. */
export class EventBatch {
  readonly open: EventLine[] = [];
  private run = new Run("governance");

  constructor(
    private readonly db: Database,
    public cursor: number,
  ) {}

  addOpen(record: LogRecord, event: LogEvent, line: string): void {
    this.run.add(record, `${line}\n`, [event]);
    this.open.push(publicLine(++this.cursor, record, "governance", line));
  }

  /** Returns the size of the tick's records, or undefined if its sealed parts are not all here. */
  release(tick: number): number | undefined {
    const { sealed, events, meta } = this.db;
    const json = sealed.get([tick, UNRELEASED]);
    if (json === undefined) return undefined;
    const { count, characters, postings }: Unreleased = JSON.parse(json);
    this.flush();
    sealed.removeSync([tick, UNRELEASED]);
    if (count > 0) events.putSync(this.cursor + 1, String(tick), { append: true });
    this.index(this.cursor + 1, postings);
    this.cursor += count;
    meta.putSync(["released", tick], this.cursor);
    return characters;
  }

  flush(): void {
    const { run } = this;
    if (run.blocks.count === 0) return;
    const first = this.cursor - run.blocks.count + 1;
    for (const [place, block] of run.blocks.take(true))
      this.db.events.putSync(first + place, block, { append: true });
    this.index(first, run.postings());
    this.run = new Run("governance");
  }

  private index(first: number, postings: Postings): void {
    for (const [term, places] of postings) {
      const ids = places.map((place) => first + place);
      for (let start = 0, end = 1; start < ids.length; start = end++) {
        const shelf = shelfOf(ids[start] as number);
        while (end < ids.length && end - start < IDS_PER_ENTRY && shelfOf(ids[end] as number) === shelf)
          end++;
        this.db.terms.putSync([shelf, term, ids[end - 1] as number], ids.slice(start, end));
      }
    }
  }
}
