/** Finds entities by id, cell, type, place and reference. Its sets have no order that a caller may rely on. */
import type { Law } from "../law/law.ts";
import { contains, distance, sameCell } from "../law/space.ts";
import type { Entity, Value, Vec } from "../law/values.ts";
import { conform } from "./conform.ts";
import { cellKey, cubeKey, cubesNear } from "./grid.ts";
import { Groups } from "./groups.ts";

/**
 * Indexes hold the slot, so a write that changes only fields touches none of them. It repeats the row's
 * position, so that a search through a crowd need not fetch the rows.
 */
export type Slot = { row: Entity; x: number; y: number; z: number };

export type Found = { readonly entity: Entity; readonly distance: number };

export type Visitor = (slot: Slot, distance: number) => void;

type TypeIndex = {
  readonly all: Set<Slot>;
  readonly cubes: Groups<number, Slot>;
  /** By the id in `owner` or in a ref field. Each is built when first asked for. */
  readonly holders: Map<string, Groups<Value, Slot>>;
};

const CUBE_BITS = 3;
/** No lattice contains it. */
const NOWHERE: Vec = { x: -1, y: -1, z: -1 };
const NOBODY: readonly Slot[] = [];

export function nearestFirst(a: Found, b: Found): number {
  return a.distance - b.distance || (a.entity.id < b.entity.id ? -1 : 1);
}

function held(row: Entity, field: string): Value {
  return field === "owner" ? row.owner : (row.fields[field] as Value);
}

/** All that the index takes from the law. */
function shapeOf({ types, space }: Law): string {
  const shapes = [...types.values()].map(({ name, since, fields }) => {
    return `${name}@${since}:${[...fields].map(([field, spec]) => `${field}@${spec.since}`)}`;
  });
  return JSON.stringify([shapes.sort(), space.axes]);
}

export class EntityIndex {
  /** Rows that the sweep has yet to remove, bring up to date, or bring back inside the lattice. */
  readonly outdated = new Set<string>();
  /** Those that everyone perceives, so none of a private type. */
  readonly placeless = new Set<Slot>();
  private readonly slots = new Map<string, Slot>();
  private readonly cells = new Map<number, Slot[]>();
  private readonly types = new Map<string, TypeIndex>();
  private readonly shape: string;

  constructor(
    private law: Law,
    rows: ReadonlyMap<string, Entity>,
  ) {
    this.shape = shapeOf(law);
    for (const name of law.types.keys()) {
      this.types.set(name, { all: new Set(), cubes: new Groups(), holders: new Map() });
    }
    for (const [id, row] of rows) this.put(id, row);
  }

  /** Carries on under a new law, or returns false if its types or lattice need a new index. */
  follow(law: Law): boolean {
    if (law !== this.law && shapeOf(law) !== this.shape) return false;
    this.law = law;
    return true;
  }

  get size(): number {
    return this.slots.size;
  }

  get(id: string): Entity | undefined {
    return this.slots.get(id)?.row;
  }

  at(cell: Vec): readonly Slot[] {
    return this.cells.get(cellKey(cell)) ?? NOBODY;
  }

  hasSolid(cell: Vec): boolean {
    return this.at(cell).some(({ row }) => this.law.types.get(row.type)?.solid);
  }

  ofType(type: string): ReadonlySet<Slot> {
    return this.typeIndex(type).all;
  }

  holding(type: string, field: string, id: string): ReadonlySet<Slot> {
    const { all, holders } = this.typeIndex(type);
    let groups = holders.get(field);
    if (groups === undefined) {
      groups = new Groups();
      for (const slot of all) groups.add(held(slot.row, field), slot);
      holders.set(field, groups);
    }
    return groups.get(id);
  }

  /** Visits the entities of a type within some distance. `pay` is first told how much it must look at. */
  near(type: string, cell: Vec, within: number, visit: Visitor, pay?: (places: number) => void): void {
    const { all, cubes } = this.typeIndex(type);
    const { space } = this.law;
    const gather = (slots: Iterable<Slot>) => {
      for (const slot of slots) {
        const away = distance(space, cell, slot);
        if (away <= within && contains(space, slot)) visit(slot, away);
      }
    };
    if (within === 0) {
      const here = contains(space, cell) ? this.at(cell) : NOBODY;
      pay?.(here.length);
      gather(here.filter(({ row }) => row.type === type));
      return;
    }
    const sets = cubesNear(space, cell, within, CUBE_BITS, all.size)?.map((key) => cubes.get(key)) ?? [all];
    pay?.(sets.reduce((places, slots) => places + 1 + slots.size, 0));
    for (const slots of sets) gather(slots);
  }

  put(id: string, stored: Entity | null): void {
    const row = stored && conform(stored, this.law);
    const stranded = row?.position && !contains(this.law.space, row.position);
    if (row !== stored || stranded) this.outdated.add(id);
    else if (this.outdated.size > 0) this.outdated.delete(id);

    const slot = this.slots.get(id);
    if (slot && row) this.replace(slot, row);
    else if (slot) this.remove(slot);
    else if (row) this.add({ row, x: 0, y: 0, z: 0 });
  }

  private typeIndex(type: string): TypeIndex {
    return this.types.get(type) as TypeIndex;
  }

  private add(slot: Slot): void {
    const index = this.typeIndex(slot.row.type);
    this.slots.set(slot.row.id, slot);
    index.all.add(slot);
    for (const [field, groups] of index.holders) groups.add(held(slot.row, field), slot);
    this.place(index, slot);
  }

  private remove(slot: Slot): void {
    const index = this.typeIndex(slot.row.type);
    this.slots.delete(slot.row.id);
    index.all.delete(slot);
    for (const [field, groups] of index.holders) groups.delete(held(slot.row, field), slot);
    this.lift(index, slot);
  }

  private replace(slot: Slot, row: Entity): void {
    const index = this.typeIndex(row.type);
    for (const [field, groups] of index.holders) {
      if (held(slot.row, field) === held(row, field)) continue;
      groups.delete(held(slot.row, field), slot);
      groups.add(held(row, field), slot);
    }
    const moved = !sameCell(slot.row.position, row.position);
    if (moved) this.lift(index, slot);
    slot.row = row;
    if (moved) this.place(index, slot);
  }

  private place(index: TypeIndex, slot: Slot): void {
    const { position } = slot.row;
    ({ x: slot.x, y: slot.y, z: slot.z } = position ?? NOWHERE);
    if (position === null) {
      if (!this.law.types.get(slot.row.type)?.private) this.placeless.add(slot);
      return;
    }
    index.cubes.add(cubeKey(position, CUBE_BITS), slot);
    const here = this.at(position);
    this.cells.set(cellKey(position), here.length === 0 ? [slot] : here.concat(slot));
  }

  private lift(index: TypeIndex, slot: Slot): void {
    const { position } = slot.row;
    if (position === null) {
      this.placeless.delete(slot);
      return;
    }
    index.cubes.delete(cubeKey(position, CUBE_BITS), slot);
    const here = this.at(position);
    if (here.length === 1) this.cells.delete(cellKey(position));
    else this.cells.set(cellKey(position), here.toSpliced(here.indexOf(slot), 1));
  }
}
