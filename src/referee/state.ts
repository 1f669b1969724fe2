/** All of a world's state: the open tables, the sealed ones, and their indexes. */
import type { Entity, Vec } from "../law/values.ts";
import { OPEN_TABLES, SEALED_TABLES, type Table } from "../log/tables.ts";
import { EntityIndex } from "./entity-index.ts";
import { Groups } from "./groups.ts";
import { emptyTables, OpenState, type Tables } from "./open-state.ts";
import type { Intent } from "./rows.ts";

export type Body = Entity & { readonly position: Vec };

export class State extends OpenState {
  override readonly tables: Tables<Table> = emptyTables([...OPEN_TABLES, ...SEALED_TABLES]);
  readonly intentsByActor = new Groups<string, Intent>();
  readonly deedsByTick = new Groups<number, string>();
  private index: EntityIndex | null = null;

  constructor() {
    super();
    this.indexers = {
      ...this.indexers,
      entities: (id, _before, after) => this.index?.put(id, after),
      intents: (_id, before, after) => {
        if (before) this.intentsByActor.delete(before.actor, before);
        if (after) this.intentsByActor.add(after.actor, after);
      },
      deeds: (key, before, after) => {
        if (before) this.deedsByTick.delete(before.tick, key);
        if (after) this.deedsByTick.add(after.tick, key);
      },
    };
  }

  /** The entities as the law in force sees them. */
  get entities(): EntityIndex {
    const { law } = this;
    if (this.index === null || !this.index.follow(law))
      this.index = new EntityIndex(law, this.tables.entities);
    return this.index;
  }

  /** Hears of all fuel as law burns it. A real world is bounded by the tick; a scratch one may stop here. */
  spend(_fuel: number): void {}

  /** The body of a named identity. */
  body(identityId: string): Body {
    return this.entities.get(identityId) as Body;
  }

  /** In the order in which they were queued. */
  intentsOf(actor: string): Intent[] {
    return [...this.intentsByActor.get(actor)].sort((a, b) => a.number - b.number);
  }
}
