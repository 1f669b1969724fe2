/** A chain that also applies the writes, and so holds the state. */
import { Chain } from "./chain.ts";
import type { JsonObject } from "./json.ts";
import type { Write } from "./record.ts";

export class Fold extends Chain {
  readonly tables = new Map<string, Map<string, JsonObject>>();

  protected override write([table, key, row]: Write): void {
    if (row === null) this.tables.get(table)?.delete(key);
    else if (!this.tables.get(table)?.set(key, row)) this.tables.set(table, new Map([[key, row]]));
  }
}
