/** Answers law's queries from the indexes, in an order that depends on the state alone. */
import type { Search } from "../law/host.ts";
import type { Law } from "../law/law.ts";
import { AXES, anchorId, distance, wrapped } from "../law/space.ts";
import { ANCHOR, type Entity, type Vec } from "../law/values.ts";
import { type Found, nearestFirst, type Visitor } from "./entity-index.ts";
import type { State } from "./state.ts";

export type Charges = { rows(count: number): void; places(count: number): void };

export function anchorEntities(law: Law): Entity[] {
  return law.space.anchors.map((anchor) => ({
    id: anchorId(anchor),
    type: ANCHOR,
    position: anchor.centre,
    owner: null,
    fields: {
      designation: anchor.designation,
      class: anchor.class,
      name: law.text(`anchors.${anchor.designation}.name`) ?? "",
    },
    version: law.version,
  }));
}

/** `pay` is told how many there are before any is read. */
function listed(state: State, { type, holding }: Search, pay: (count: number) => void): Entity[] {
  if (type === ANCHOR) {
    pay(state.law.space.anchors.length);
    return holding ? [] : anchorEntities(state.law);
  }
  const slots = holding
    ? state.entities.holding(type, holding.field, holding.id)
    : state.entities.ofType(type);
  pay(slots.size);
  return Array.from(slots, ({ row }) => row);
}

/** Widens the search ring by ring, so that the nearest of thousands costs only its neighbours. */
function* outward(state: State, type: string, cell: Vec, within: number, charge: Charges): Generator<string> {
  const { axes } = state.law.space;
  const furthest = Math.max(...AXES.map((axis) => Math.max(cell[axis], axes[axis].size - cell[axis])));
  const last = Math.min(within, furthest);
  for (
    let done = -1, reach = Math.min(last, 4);
    done < last;
    done = reach, reach = Math.min(last, reach * 2)
  ) {
    const ring: Found[] = [];
    let found = 0;
    const visit: Visitor = ({ row }, distance) => {
      found++;
      if (distance > done) ring.push({ entity: row, distance });
    };
    state.entities.near(type, cell, reach, visit, charge.places);
    charge.rows(found);
    if (ring.length === 0) continue;
    // Most searches want only the nearest, which takes no sorting.
    yield ring.reduce((best, other) => (nearestFirst(other, best) < 0 ? other : best)).entity.id;
    for (const { entity } of ring.sort(nearestFirst).slice(1)) yield entity.id;
  }
}

export function find(state: State, search: Search, charge: Charges): Iterable<string> {
  const { type, near, holding } = search;
  const { space } = state.law;
  const within = near?.within ?? Number.POSITIVE_INFINITY;
  if (near && !holding && type !== ANCHOR)
    return outward(state, type, wrapped(space, near.cell), within, charge);

  const entities = listed(state, search, near ? charge.places : charge.rows);
  if (near === undefined) return entities.map(({ id }) => id).sort();
  const found = entities
    .flatMap((entity) =>
      entity.position ? { entity, distance: distance(space, near.cell, entity.position) } : [],
    )
    .filter(({ distance }) => distance <= within);
  charge.rows(found.length);
  return found.sort(nearestFirst).map(({ entity }) => entity.id);
}

export function count(state: State, search: Search, charge: Charges): number {
  const { type, near, holding } = search;
  if (near || type === ANCHOR) return [...find(state, search, charge)].length;
  return (holding ? state.entities.holding(type, holding.field, holding.id) : state.entities.ofType(type))
    .size;
}
