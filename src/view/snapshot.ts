/** The whole public state at one moment, as text that is made a piece at a time. */
import type { JsonObject } from "../log/json.ts";
import { type RowText, rowTexts, type StateHasher, stateHasher } from "../log/state-hash.ts";
import { isOpenTable, ONLY, OPEN_TABLES, TABLES, type Table } from "../log/tables.ts";
import type { When } from "../referee/open-state.ts";
import type { Identity } from "../referee/rows.ts";
import { showIdentity } from "./identities.ts";
import type { PublicView, TickInfo } from "./public.ts";
import { documentOf } from "./registry.ts";

const ROWS_AT_ONCE = 96;

/** It stays as it is, however many ticks close while it is read. */
export type Moment = When & {
  readonly head: {
    readonly world: string;
    readonly tick: number;
    readonly horizon: number | null;
    readonly spatialTick: number | null;
    readonly seq: number;
    readonly cursor: number;
    readonly spatialCursor: number;
  };
  /** A table's rows in key order, in runs that are each quick to read. */
  runs(table: Table): Iterable<RowText[]>;
};

export function listIdentity(when: When, identity: Identity) {
  return { id: identity.id, ...showIdentity(when, identity) };
}

/** Those with a name. */
export function byArrival(identities: Iterable<Identity>): Identity[] {
  const ordered: Identity[] = [];
  for (const identity of identities) if (identity.arrival !== null) ordered[identity.arrival - 1] = identity;
  return ordered;
}

function* inRuns<Item>(items: Iterable<Item>): Generator<Item[]> {
  let run: Item[] = [];
  for (const item of items) {
    if (run.push(item) < ROWS_AT_ONCE) continue;
    yield run;
    run = [];
  }
  if (run.length > 0) yield run;
}

/** Each run is a read of its own, so none is held open while the caller waits. */
export function* filedRuns(view: PublicView, table: Table, tick: number | null, after?: string) {
  for (let last = after; tick !== null; ) {
    const [run] = inRuns(view.rows(table, tick, last));
    if (run === undefined) return;
    yield run;
    last = run.at(-1)?.[0];
  }
}

export function liveMoment(view: PublicView): Moment {
  const { state, seq, cursor } = view;
  const { law, clock } = state;
  const { tick, horizon } = clock;
  // Rows are never changed in place, so copying the maps fixes them.
  const open = new Map(OPEN_TABLES.map((table) => [table, new Map<string, JsonObject>(state.tables[table])]));
  return {
    law,
    clock,
    head: {
      world: state.world.id,
      tick,
      horizon,
      spatialTick: horizon,
      seq,
      cursor,
      spatialCursor: view.spatialCursor(horizon),
    },
    runs: (table) =>
      isOpenTable(table) ? inRuns(rowTexts(open.get(table) ?? new Map())) : filedRuns(view, table, horizon),
  };
}

/** The open tables at a tick's close, and the sealed ones then too, or at `horizon` if that is earlier. */
export function pastMoment(
  view: PublicView,
  { checkpoint, cursor }: TickInfo,
  horizon: number | null,
): Moment {
  const { tick, seq } = checkpoint;
  const spatialTick = horizon === null ? null : Math.min(tick, horizon);
  return {
    law: view.lawAt(tick),
    clock: JSON.parse(view.row("clock", ONLY, tick) as string),
    head: {
      world: view.state.world.id,
      tick,
      horizon,
      spatialTick,
      seq,
      cursor,
      spatialCursor: view.spatialCursor(spatialTick),
    },
    runs: (table) => filedRuns(view, table, isOpenTable(table) ? tick : spatialTick),
  };
}

function* joined<Item>(runs: Iterable<Item[]>, write: (item: Item) => string): Generator<string> {
  let comma = "";
  for (const run of runs) {
    yield comma + run.map(write).join();
    comma = ",";
  }
}

function* hashed(moment: Moment, table: Table, hasher: StateHasher): Generator<RowText[]> {
  for (const run of moment.runs(table)) {
    hasher.add(table, run);
    yield run;
  }
}

/** The pieces of one JSON object. Rows go in as the bytes that were logged. */
export async function* stateText(moment: Moment): AsyncGenerator<string> {
  const { head, law } = moment;
  const hasher = await stateHasher();
  const identities: Identity[] = [];
  yield JSON.stringify({ ...head, version: law.version, registry: documentOf(law) }).slice(0, -1);
  yield ',"entities":[';
  yield* joined(hashed(moment, "entities", hasher), ([, json]) => json);
  yield '],"tables":{';
  for (const [index, table] of TABLES.filter((name) => name !== "entities").entries()) {
    yield `${index === 0 ? "" : ","}"${table}":{`;
    yield* joined(hashed(moment, table, hasher), ([key, json]) => {
      if (table === "identities") identities.push(JSON.parse(json));
      return `${JSON.stringify(key)}:${json}`;
    });
    yield "}";
  }
  yield '},"identities":[';
  yield* joined(inRuns(byArrival(identities)), (identity) => JSON.stringify(listIdentity(moment, identity)));
  yield `],"stateHash":"${hasher.digest()}"}`;
}
