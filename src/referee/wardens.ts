/** Wardens stand on the lattice's faces. They follow from its size, so they are computed and never stored. */
import type { Law } from "../law/law.ts";
import { AXES, type AxisName, contains, distance } from "../law/space.ts";
import type { Vec } from "../law/values.ts";
import { type Sight, sees } from "./perception.ts";

export type Warden = { readonly id: string; readonly axis: AxisName; readonly position: Vec };

/** Its id gives the axis that it keeps, and its cell. */
function wardenAt(axis: AxisName, position: Vec): Warden {
  return { id: `warden:${axis}-${position.x}-${position.y}-${position.z}`, axis, position };
}

/** The coordinates along one axis at which the Wardens of `kept` stand. */
function posts({ space, params }: Law, kept: AxisName, along: AxisName): number[] {
  const { size } = space.axes[along];
  if (along === kept) return [0, size - 1];
  return Array.from({ length: Math.ceil(size / params.warden_spacing) }, (_, n) => n * params.warden_spacing);
}

export function findWarden(law: Law, id: string): Warden | undefined {
  const match = /^warden:([xyz])-(\d{1,4})-(\d{1,4})-(\d{1,4})$/.exec(id);
  if (match === null) return undefined;
  const axis = match[1] as AxisName;
  const position = { x: Number(match[2]), y: Number(match[3]), z: Number(match[4]) };
  const stands = AXES.every((along) => posts(law, axis, along).includes(position[along]));
  return stands && contains(law.space, position) ? wardenAt(axis, position) : undefined;
}

/** Nearest first. */
export function wardensInSight(sight: Sight): (Warden & { distance: number })[] {
  const { law, cell, radius } = sight;
  const wardens: (Warden & { distance: number })[] = [];
  const close = (kept: AxisName, along: AxisName) =>
    posts(law, kept, along).filter((post) => distance(law.space, cell, { ...cell, [along]: post }) <= radius);
  for (const axis of AXES) {
    if (close(axis, axis).length === 0) continue;
    for (const x of close(axis, "x")) {
      for (const y of close(axis, "y")) {
        for (const z of close(axis, "z")) {
          const position = { x, y, z };
          if (!sees(sight, position)) continue;
          wardens.push({ ...wardenAt(axis, position), distance: distance(law.space, cell, position) });
        }
      }
    }
  }
  return wardens.sort((a, b) => a.distance - b.distance);
}
