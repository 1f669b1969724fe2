/** The one place where the horizon is enforced for the public. */
import { LRUCache } from "lru-cache";
import { compileLaw } from "../law/compile.ts";
import type { Law } from "../law/law.ts";
import type { Checkpoint } from "../log/checkpoint.ts";
import { LogError } from "../log/record.ts";
import { isOpenTable, ONLY, type Table } from "../log/tables.ts";
import type { PublicView } from "../view/public.ts";
import { queryEvents } from "./event-log.ts";
import { readSegment } from "./segment-files.ts";
import type { Store } from "./store.ts";

/** No key of ours is longer, or holds anything else, and LMDB refuses some that are. */
const KEY = /^[ -~]{1,256}$/;

export function publicHandle(store: Store): PublicView {
  const { db, history, archive } = store;
  const laws = new LRUCache<number, Law>({ max: 8 });
  const horizon = () => store.open.clock.horizon ?? -1;

  function checkPublic(table: Table, tick: number): void {
    const newest = isOpenTable(table) ? store.head.openTick : horizon();
    if (tick > newest) throw new Error(`${table} at tick ${tick} is not public`);
  }

  function lawAt(tick: number): Law {
    checkPublic("registry", tick);
    const { version } = JSON.parse(history.row("clock", ONLY, tick) as string);
    if (version === store.open.clock.version) return store.open.law;
    const entries = () =>
      Array.from(history.rows("registry", tick), ([path, json]) => [path, JSON.parse(json)] as const);
    const law = laws.get(version) ?? compileLaw(new Map(entries()), version);
    laws.set(version, law);
    return law;
  }

  return {
    state: store.open,
    get cursor() {
      return store.head.cursor;
    },
    get seq() {
      return store.head.seq;
    },
    get packedSeq() {
      return archive.lastSegment?.lastSeq ?? -1;
    },
    get checkpoint() {
      return store.head.checkpoint as Checkpoint;
    },
    events: (query) => queryEvents(db, store.head.cursor, store.open.law.space, query),
    tick: (tick) => (tick <= store.head.openTick ? db.ticks.get(tick) : undefined),
    spatialCursor(tick) {
      if (tick === null) return 0;
      checkPublic("entities", tick);
      return db.meta.get(["released", tick]) as number;
    },
    row(table, key, tick) {
      checkPublic(table, tick);
      return KEY.test(key) ? history.row(table, key, tick) : undefined;
    },
    rows(table, tick, after) {
      checkPublic(table, tick);
      return history.rows(table, tick, after);
    },
    lawAt,
    entitiesNear(cell, within, tick) {
      checkPublic("entities", tick);
      return store.places.entitiesNear(lawAt(tick).space, cell, within, tick);
    },
    segments: (after, limit) =>
      Array.from(db.segments.getRange({ start: after + 1, limit }), ({ value }) => value),
    segment: (number) => db.segments.get(number),
    segmentBytes: (segment) => readSegment(db.dir, segment),
    async log(after, size, through = Number.POSITIVE_INFINITY) {
      const last = Math.min(through, store.head.seq);
      const released = Math.min(last, db.ticks.get(horizon())?.checkpoint.seq ?? -1);
      const packed = after < released ? archive.packedText(after + 1, released, size) : undefined;
      if (packed) return packed;
      let text = "";
      for (let seq = after + 1; seq <= last && text.length < size; seq++) {
        const record = seq <= released ? db.records.get(seq) : archive.withheld(seq);
        if (record === undefined) throw new LogError(seq, "it is missing");
        text += record;
      }
      return text;
    },
    subscribe(listener) {
      store.listeners.add(listener);
      return () => store.listeners.delete(listener);
    },
  };
}
