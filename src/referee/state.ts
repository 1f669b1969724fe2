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
  readonly deedsByTick = new Groups<number, string>();
  /** Each list is short, and is replaced whole. */
  private readonly queues = new Map<string, readonly Intent[]>();
  private index: EntityIndex | null = null;

  constructor() {
    super();
    this.indexers = {
      ...this.indexers,
      entities: (id, _before, after) => this.index?.put(id, after),
      intents: (_id, before, after) => {
        if (before) this.dequeue(before);
        if (after) this.enqueue(after);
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

  /** Those who have queued something. */
  get actors(): Iterable<string> {
    return this.queues.keys();
  }

  /** In the order in which they were queued. */
  intentsOf(actor: string): readonly Intent[] {
    return this.queues.get(actor) ?? [];
  }

  private enqueue(intent: Intent): void {
    const queue = this.intentsOf(intent.actor);
    const place = queue.findLastIndex(({ number }) => number <= intent.number) + 1;
    this.queues.set(intent.actor, queue.toSpliced(place, 0, intent));
  }

  private dequeue(intent: Intent): void {
    const queue = this.intentsOf(intent.actor);
    if (queue.length === 1) this.queues.delete(intent.actor);
    else this.queues.set(intent.actor, queue.toSpliced(queue.indexOf(intent), 1));
  }
}
