/** Public events, numbered as they become public, and an index of them by term. */
import type { Space } from "../law/space.ts";
import type { LogEvent, LogRecord } from "../log/record.ts";
import type { EventClass, EventLine, EventPage, EventQuery } from "../view/public.ts";
import type { Database } from "./database.ts";
import { inRegion, termGroups, termsOf } from "./event-terms.ts";

/** Events are stored in blocks, so that a crowded tick costs few writes and they compress together. */
const BLOCK_EVENTS = 32;
const BLOCK_CHARACTERS = 32 * 1024;
/** The index starts afresh every so many ids, so that new entries fall on few pages. */
const SHELF_IDS = 2 ** 18;
const IDS_PER_ENTRY = 256;
/** The most seeks and reads that one page may cost. */
const EFFORT = 4096;

const LINE_HEAD = /^\{"id":(\d+),"seq":\d+,"tick":\d+,"class":"(\w+)","type":"([^"]*)"/;

/** Collects what one transaction makes public. */
export class EventBatch {
  readonly lines: EventLine[] = [];
  private readonly terms = new Map<string, number[]>();

  constructor(public cursor: number) {}

  /** `json` is the event's line in the log. */
  add({ seq, tick }: LogRecord, eventClass: EventClass, event: LogEvent, json: string): void {
    const id = ++this.cursor;
    const numbered = `{"id":${id},"seq":${seq},"tick":${tick},"class":"${eventClass}",${json.slice(1)}`;
    this.lines.push({ id, type: event.type, class: eventClass, json: numbered });
    for (const term of termsOf(event, eventClass)) {
      const ids = this.terms.get(term);
      if (ids === undefined) this.terms.set(term, [id]);
      else if (ids.at(-1) !== id) ids.push(id);
    }
  }

  write({ events, terms }: Database): void {
    for (let at = 0; at < this.lines.length; ) {
      const first = this.lines[at] as EventLine;
      let block = first.json;
      for (at++; at < this.lines.length && block.length < BLOCK_CHARACTERS; at++) {
        const { id, json } = this.lines[at] as EventLine;
        if (id - first.id === BLOCK_EVENTS) break;
        block += `\n${json}`;
      }
      events.putSync(first.id, block, { append: true });
    }
    for (const [term, ids] of this.terms) {
      for (let start = 0, end = 1; start < ids.length; start = end++) {
        const shelf = shelfOf(ids[start] as number);
        while (end < ids.length && end - start < IDS_PER_ENTRY && shelfOf(ids[end] as number) === shelf)
          end++;
        terms.putSync([shelf, term, ids[end - 1] as number], ids.slice(start, end));
      }
    }
  }
}

function shelfOf(id: number): number {
  return Math.floor(id / SHELF_IDS);
}

/** One query's walk through the events up to `newest`. `step` is 1 going forward and -1 going back. */
class Walk {
  effort = 0;
  private block: { first: number; lines: string[] } = { first: 0, lines: [] };
  private readonly entries = new Map<string, number[]>();

  constructor(
    private readonly db: Database,
    private readonly newest: number,
    readonly step: 1 | -1,
  ) {}

  has(id: number): boolean {
    return id >= 1 && id <= this.newest;
  }

  line(id: number): EventLine {
    if (this.block.lines[id - this.block.first] === undefined) {
      this.effort++;
      const [found] = this.db.events.getRange({ start: id, reverse: true, limit: 1 });
      this.block = { first: found?.key ?? 0, lines: found?.value.split("\n") ?? [] };
    }
    const json = this.block.lines[id - this.block.first] as string;
    const head = LINE_HEAD.exec(json) as RegExpExecArray;
    return { id, class: head[2] as EventClass, type: head[3] as string, json };
  }

  /** The first id from `id` on that has one of the terms. It is past the end if there is none. */
  seek(terms: readonly string[], id: number): number {
    const found = terms.map((term) => this.seekTerm(term, id));
    return this.step === 1 ? Math.min(this.newest + 1, ...found) : Math.max(0, ...found);
  }

  private seekTerm(term: string, id: number): number {
    const ahead = (ids: readonly number[] | undefined) =>
      this.step === 1 ? ids?.find((other) => other >= id) : ids?.findLast((other) => other <= id);
    const known = ahead(this.entries.get(term));
    if (known !== undefined) return known;
    const ids = this.entryFrom(term, id) ?? [this.step === 1 ? this.newest + 1 : 0];
    this.entries.set(term, ids);
    return ahead(ids) as number;
  }

  /** An entry is filed under its last id, so the one that could hold `id` is the first at or after it. */
  private entryFrom(term: string, id: number): number[] | undefined {
    const { terms } = this.db;
    for (let shelf = shelfOf(id); shelf >= 0 && shelf <= shelfOf(this.newest); shelf += this.step) {
      this.effort++;
      const start = [shelf, term, id];
      const [later] = terms.getRange({ start, end: [shelf, term, Number.MAX_SAFE_INTEGER], limit: 1 });
      if (later && (this.step === 1 || (later.value[0] as number) <= id)) return later.value;
      const [earlier] =
        this.step === 1 ? [] : terms.getRange({ start, end: [shelf, term], reverse: true, limit: 1 });
      if (earlier) return earlier.value;
    }
    return undefined;
  }
}

export function queryEvents(db: Database, newest: number, space: Space, query: EventQuery): EventPage {
  const { limit, size = Number.POSITIVE_INFINITY, region } = query;
  const walk = new Walk(db, newest, query.descending ? -1 : 1);
  const groups = termGroups(query, space);
  const events: EventLine[] = [];
  let characters = 0;
  let id = query.descending ? Math.min(newest, (query.cursor ?? newest + 1) - 1) : (query.cursor ?? 0) + 1;
  const first = id;

  while (walk.has(id) && walk.effort++ < EFFORT) {
    const candidate = groups.reduce((from, terms) => (walk.has(from) ? walk.seek(terms, from) : from), id);
    if (candidate !== id) {
      id = candidate;
      continue;
    }
    if (events.length === limit || characters >= size) break;
    const line = walk.line(id);
    if (!region || inRegion(JSON.parse(line.json), space, region)) {
      events.push(line);
      characters += line.json.length;
    }
    id += walk.step;
  }
  const next = walk.has(id) || id === first ? id - walk.step : query.descending ? 1 : newest;
  return { events, next, more: walk.has(id) };
}
