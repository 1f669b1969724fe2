/**
 * Files events, and numbers them as they become public.
 *
 * Sealed events are filed as they come, where no query can reach them. Their release then
 * only gives them ids, so it neither reads nor parses them again.
 */
import type { LogEvent, LogRecord } from "../log/record.ts";
import type { EventClass, EventLine } from "../view/public.ts";
import type { Database } from "./database.ts";
import { termsOf } from "./event-terms.ts";

/** Events are stored in blocks, so that a crowded tick costs few writes and they compress together. */
const BLOCK_EVENTS = 32;
const BLOCK_CHARACTERS = 32 * 1024;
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

/** A stored line lacks its opening, up to its id. */
export function numbered(id: number, stored: string): string {
  return `{"id":${id},${stored}`;
}

/** Events of one class that get consecutive ids. */
class Run {
  count = 0;
  /** Those that are not yet in a block. */
  private readonly lines: string[] = [];
  readonly postings = new Map<string, number[]>();

  constructor(private readonly eventClass: EventClass) {}

  /** `json` is the event's line in the log. Returns it as it is stored. */
  add({ seq, tick }: LogRecord, event: LogEvent, json: string): string {
    const place = this.count++;
    for (const term of termsOf(event, this.eventClass)) {
      const places = this.postings.get(term);
      if (places === undefined) this.postings.set(term, [place]);
      else if (places[places.length - 1] !== place) places.push(place);
    }
    const line = `"seq":${seq},"tick":${tick},"class":"${this.eventClass}",${json.slice(1)}`;
    this.lines.push(line);
    return line;
  }

  /** Takes blocks off the front, while at least so many lines are left. */
  *takeBlocks(least = 1): Generator<readonly [place: number, block: string]> {
    const { lines } = this;
    const first = this.count - lines.length;
    let end = 0;
    for (let start = 0; lines.length - start >= least; start = end) {
      const last = Math.min(lines.length, start + BLOCK_EVENTS);
      for (let size = 0; end < last && size < BLOCK_CHARACTERS; end++) size += (lines[end] as string).length;
      yield [first + start, lines.slice(start, end).join("\n")];
    }
    lines.splice(0, end);
  }
}

/** The sealed events of the open tick. */
export class SealedTick extends Run {
  /** In its records, both parts. */
  characters = 0;

  constructor() {
    super("spatial");
  }

  /** Where a block ends depends on the events alone, so after a restart the same ones are filed again. */
  file({ sealed }: Database, { tick, closes }: LogRecord): void {
    for (const [place, block] of this.takeBlocks(closes ? 1 : BLOCK_EVENTS))
      sealed.putSync([tick, place], block);
    if (!closes) return;
    const { count, characters, postings } = this;
    const unreleased: Unreleased = { count, characters, postings: [...postings] };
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

  addOpen(record: LogRecord, event: LogEvent, json: string): void {
    const id = ++this.cursor;
    const stored = this.run.add(record, event, json);
    this.open.push({ id, type: event.type, class: "governance", json: numbered(id, stored) });
  }

  /** Returns the size of the tick's records, or undefined if its sealed parts are not all here. */
  release(tick: number): number | undefined {
    const { sealed, events } = this.db;
    const json = sealed.get([tick, UNRELEASED]);
    if (json === undefined) return undefined;
    const { count, characters, postings }: Unreleased = JSON.parse(json);
    this.flush();
    sealed.removeSync([tick, UNRELEASED]);
    if (count > 0) events.putSync(this.cursor + 1, String(tick), { append: true });
    this.index(this.cursor + 1, postings);
    this.cursor += count;
    return characters;
  }

  flush(): void {
    const { run } = this;
    if (run.count === 0) return;
    const first = this.cursor - run.count + 1;
    for (const [place, block] of run.takeBlocks())
      this.db.events.putSync(first + place, block, { append: true });
    this.index(first, run.postings);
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
