import type { Entity } from "../law/values.ts";
import { compareText } from "../log/json.ts";
import type { Found } from "./entity-index.ts";

type Shells = { count: number; readonly byDistance: (Entity[] | undefined)[] };

const byId = (a: Entity, b: Entity) => compareText(a.id, b.id);

/** Entities around a cell. Of a crowd, only the distances that are asked for are ever sorted. */
export class Nearby {
  private readonly types = new Map<string, Shells>();

  /** Returns a function that adds one entity of the type. */
  gather(type: string): (entity: Entity, distance: number) => void {
    const shells = this.types.get(type) ?? { count: 0, byDistance: [] };
    const { byDistance } = shells;
    this.types.set(type, shells);
    return (entity, distance) => {
      shells.count++;
      while (byDistance.length <= distance) byDistance.push(undefined);
      if (!byDistance[distance]?.push(entity)) byDistance[distance] = [entity];
    };
  }

  count(type: string): number {
    return this.types.get(type)?.count ?? 0;
  }

  counts(): Map<string, number> {
    const counts = new Map<string, number>();
    for (const [type, { count }] of this.types) if (count > 0) counts.set(type, count);
    return counts;
  }

  /** Nearest first, and then by id. */
  *inOrder(type?: string): Generator<Found> {
    const wanted = type === undefined ? [...this.types.values()] : [this.types.get(type)];
    const furthest = Math.max(...wanted.map((shells) => shells?.byDistance.length ?? 0));
    for (let distance = 0; distance < furthest; distance++) {
      let shell: Entity[] = [];
      for (const shells of wanted) {
        const more = shells?.byDistance[distance];
        if (more) shell = shell.length === 0 ? more : shell.concat(more);
      }
      for (const entity of shell.sort(byId)) yield { entity, distance };
    }
  }
}

export function firstOf<Item>(items: Iterable<Item>, count: number): Item[] {
  const first: Item[] = [];
  if (count > 0) for (const item of items) if (first.push(item) === count) break;
  return first;
}
