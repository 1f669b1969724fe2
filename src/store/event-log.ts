/** Reads public events, by id and through their index of terms. */
import type { Space } from "../law/space.ts";
import type { EventLine, EventPage, EventQuery } from "../view/public.ts";
import type { Database } from "./database.ts";
import { shelfOf } from "./event-batch.ts";
import { Block } from "./event-blocks.ts";
import { inRegion, termGroups } from "./event-terms.ts";

/** The most seeks and reads that one page may cost. */
const EFFORT = 4096;

/** An entry of `events` is a block of open events, or the number of a released tick, whose blocks are in `sealed`. */
function blockHolding({ events, sealed }: Database, id: number): Block {
  const [entry] = events.getRange({ start: id, reverse: true, limit: 1 });
  const { key: first, value } = entry as NonNullable<typeof entry>;
  if (value.endsWith("\n")) return new Block(first, "governance", value);
  const [found] = sealed.getRange({ start: [Number(value), id - first], reverse: true, limit: 1 });
  const { key, value: block } = found as NonNullable<typeof found>;
  return new Block(first + key[1], "spatial", block);
}

/** One query's walk through the events up to `newest`. `step` is 1 going forward and -1 going back. */
class Walk {
  effort = 0;
  private block: Block | undefined;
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
    const near = this.block?.event(id);
    if (near) return near;
    this.effort++;
    this.block = blockHolding(this.db, id);
    return this.block.event(id) as EventLine;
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
    if (!region || inRegion(JSON.parse(line.logged), space, region)) {
      events.push(line);
      characters += line.json.length;
    }
    id += walk.step;
  }
  const next = walk.has(id) || id === first ? id - walk.step : query.descending ? 1 : newest;
  return { events, next, more: walk.has(id) };
}
