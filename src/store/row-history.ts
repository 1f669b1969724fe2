/**
 * Every row as it stood at every tick's close, so that reading the past is a seek.
 *
 * Versions are filed under `table, era, key, tick`. An era opens with a copy of the table, and a new
 * one opens when the versions outnumber that copy a few times. So reading a table costs in step with
 * its size and not with its history, and one tick's writes fall on few pages.
 */
import type { JsonObject } from "../log/json.ts";
import type { Database } from "./database.ts";

type Era = { readonly start: number; readonly copied: number; readonly written: number };

const DELETED = "";
const VERSIONS_PER_COPIED_ROW = 3;
const VERSIONS_AT_LEAST = 64;

export class RowHistory {
  constructor(private readonly db: Database) {}

  row(table: string, key: string, tick: number): string | undefined {
    return this.reader(table, tick)(key);
  }

  /** For many rows of one table at one tick. */
  reader(table: string, tick: number): (key: string) => string | undefined {
    const era = this.eraAt(table, tick)?.start;
    return (key) => {
      if (era === undefined) return undefined;
      const range = { start: [table, era, key, tick], end: [table, era, key], reverse: true, limit: 1 };
      const [version] = this.db.rows.getRange(range);
      return version?.value || undefined;
    };
  }

  *rows(table: string, tick: number, after?: string): Generator<readonly [string, string]> {
    const era = this.eraAt(table, tick)?.start;
    if (era === undefined) return;
    const start = after === undefined ? [table, era] : [table, era, after, Number.MAX_SAFE_INTEGER];
    let key = "";
    let json = DELETED;
    for (const version of this.db.rows.getRange({ start, end: [table, era + 0.5] })) {
      if (version.key[2] !== key) {
        if (json !== DELETED) yield [key, json];
        key = version.key[2] as string;
        json = DELETED;
      }
      if ((version.key[3] as number) <= tick) json = version.value;
    }
    if (json !== DELETED) yield [key, json];
  }

  /** Files the rows of a table that a tick changed. Null is a deletion. */
  file(
    table: string,
    tick: number,
    changed: ReadonlyMap<string, JsonObject | readonly string[] | null>,
  ): void {
    const { rows, meta } = this.db;
    let era = this.eraAt(table, tick);
    if (era === undefined || era.written > era.copied * VERSIONS_PER_COPIED_ROW + VERSIONS_AT_LEAST) {
      const kept = [...this.rows(table, tick)].filter(([key]) => !changed.has(key));
      for (const [key, json] of kept) rows.putSync([table, tick, key, tick], json);
      era = { start: tick, copied: kept.length + changed.size, written: 0 };
    } else {
      era = { ...era, written: era.written + changed.size };
    }
    for (const [key, row] of changed) {
      rows.putSync([table, era.start, key, tick], row === null ? DELETED : JSON.stringify(row));
    }
    meta.putSync(["era", table, era.start], era);
  }

  private eraAt(table: string, tick: number): Era | undefined {
    const [era] = this.db.meta.getRange({
      start: ["era", table, tick],
      end: ["era", table],
      reverse: true,
      limit: 1,
    });
    return era?.value as Era | undefined;
  }
}
