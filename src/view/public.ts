/**
 * The handle that public routes and strangers read through. It shows only what is on disk, and it
 * cannot reach anything sealed, so no caller has anything to filter.
 */
import type { Law } from "../law/law.ts";
import type { Entity, Vec } from "../law/values.ts";
import type { Checkpoint } from "../log/checkpoint.ts";
import type { LogEvent } from "../log/record.ts";
import type { Table } from "../log/tables.ts";
import type { OpenState } from "../referee/open-state.ts";

/** Open events are governance. Sealed ones are spatial, and become public at their release. */
export const EVENT_CLASSES = ["governance", "spatial"] as const;
export type EventClass = (typeof EVENT_CLASSES)[number];

export type PublicEvent = LogEvent & {
  /** Counts events from 1, without gaps, in the order in which they became public. */
  readonly id: number;
  readonly seq: number;
  readonly tick: number;
  readonly class: EventClass;
};

/** An event as it is stored, with enough beside it to route it unparsed. */
export type EventLine = {
  readonly id: number;
  readonly tick: number;
  readonly type: string;
  readonly class: EventClass;
  /** The whole `PublicEvent`. */
  readonly json: string;
  /** Its line in the log, which lacks the numbering. */
  readonly logged: string;
};

export type EventQuery = {
  /** Exclusive. Without it, a page starts from the first event, or from the newest if `descending`. */
  readonly cursor?: number;
  readonly descending?: boolean;
  readonly limit: number;
  /** A page ends early once its JSON passes this many characters. It always has one event, if any match. */
  readonly size?: number;
  readonly types?: readonly string[];
  readonly class?: EventClass;
  /** Only the items of the Record. */
  readonly record?: boolean;
  readonly actor?: string;
  readonly entity?: string;
  readonly proposal?: number;
  readonly region?: { readonly cell: Vec; readonly within: number };
};

/** `next` is the cursor to go on from. A page may be short, or empty, and still have `more`. */
export type EventPage = {
  readonly events: readonly EventLine[];
  readonly next: number;
  readonly more: boolean;
};

/** A closed tick. */
export type TickInfo = {
  readonly checkpoint: Checkpoint;
  readonly at: number;
  readonly horizon: number | null;
  /** The id of its last public event. */
  readonly cursor: number;
};

export type SegmentInfo = {
  readonly number: number;
  readonly firstSeq: number;
  readonly lastSeq: number;
  readonly firstTick: number;
  readonly lastTick: number;
  readonly bytes: number;
  /** BLAKE3 of the gzip file. */
  readonly hash: string;
  readonly checkpoint: Checkpoint;
};

export interface PublicView {
  readonly state: OpenState;
  /** The id of the newest public event. */
  readonly cursor: number;
  /** The number of the newest record. */
  readonly seq: number;
  /** The number of the last record in a segment, or -1. */
  readonly packedSeq: number;
  readonly checkpoint: Checkpoint;

  events(query: EventQuery): EventPage;
  tick(tick: number): TickInfo | undefined;
  /** The id of the last spatial event of a released tick, or 0 for none. */
  spatialCursor(tick: number | null): number;

  /** Rows as they stood at a tick's close. Each of these throws if that is sealed or has not happened. */
  row(table: Table, key: string, tick: number): string | undefined;
  /** In key order. Do not hold it across an `await`: ask again, `after` the last key. */
  rows(table: Table, tick: number, after?: string): Iterable<readonly [key: string, json: string]>;
  lawAt(tick: number): Law;
  entitiesNear(cell: Vec, within: number, tick: number): Entity[];

  segments(after: number, limit: number): SegmentInfo[];
  segment(number: number): SegmentInfo | undefined;
  /** The gzip file. Throws, naming it, if it is missing or damaged. */
  segmentBytes(segment: SegmentInfo): Promise<Uint8Array>;
  /** Whole records after `seq`, encoded, up to about `size` characters. Unreleased ones carry only their seal. */
  log(after: number, size: number, through?: number): Promise<string>;

  /** Calls back after each commit, with its open events, which tell of any release. Returns how to stop. */
  subscribe(listener: (events: readonly EventLine[]) => void): () => void;
}

const ROUTINE = /^(tick\.|standing\.|ballot\.|world\.recess$|identity\.(present|registered)$)/;

/** The Record is the Arbiter's feed: every open event but the routine ones. */
export function isRecordItem(event: Pick<EventLine, "type" | "class">): boolean {
  return event.class === "governance" && !ROUTINE.test(event.type);
}
