/** The lattice's geometry. Everything here is open: it follows from the registry alone. */
import { compareText } from "../log/json.ts";
import type { Vec } from "./values.ts";

export const AXES = ["x", "y", "z"] as const;
export type AxisName = (typeof AXES)[number];
export type Axis = { readonly size: number; readonly wrap: boolean };

export const ANCHOR_CLASSES = ["nexus", "cairn", "vantage", "hollow"] as const;
export type AnchorClass = (typeof ANCHOR_CLASSES)[number];
export type Anchor = { readonly designation: string; readonly class: AnchorClass; readonly centre: Vec };

/** An anchor is a cube that reaches this far from its centre. It never straddles an edge. */
export const ANCHOR_REACH = 2;

export type Space = {
  readonly axes: Readonly<Record<AxisName, Axis>>;
  /** In order of designation. */
  readonly anchors: readonly Anchor[];
};

export function makeSpace(axes: Space["axes"], anchors: readonly Anchor[]): Space {
  return { axes, anchors: anchors.toSorted((a, b) => compareText(a.designation, b.designation)) };
}

export function anchorId(anchor: Anchor): string {
  return `anchor:${anchor.designation}`;
}

/** The signed way from one coordinate to another: the short way round, where the axis wraps. */
export function wayAlong(axis: Axis, from: number, to: number): number {
  const way = to - from;
  if (!axis.wrap) return way;
  const forward = ((way % axis.size) + axis.size) % axis.size;
  return forward * 2 > axis.size ? forward - axis.size : forward;
}

export function distance({ axes }: Space, a: Vec, b: Vec): number {
  return Math.max(
    Math.abs(wayAlong(axes.x, a.x, b.x)),
    Math.abs(wayAlong(axes.y, a.y, b.y)),
    Math.abs(wayAlong(axes.z, a.z, b.z)),
  );
}

function wrapAlong(axis: Axis, value: number): number {
  return axis.wrap ? ((value % axis.size) + axis.size) % axis.size : value;
}

/** Brings a cell round the axes that wrap. It may still be outside along the others. */
export function wrapped({ axes }: Space, cell: Vec): Vec {
  return { x: wrapAlong(axes.x, cell.x), y: wrapAlong(axes.y, cell.y), z: wrapAlong(axes.z, cell.z) };
}

export function contains({ axes }: Space, { x, y, z }: Vec): boolean {
  return x >= 0 && y >= 0 && z >= 0 && x < axes.x.size && y < axes.y.size && z < axes.z.size;
}

/** The cell of the lattice that is nearest to `cell`. */
export function nearestCell(space: Space, cell: Vec): Vec {
  const round = wrapped(space, cell);
  const clamp = (axis: AxisName) => Math.min(Math.max(round[axis], 0), space.axes[axis].size - 1);
  return { x: clamp("x"), y: clamp("y"), z: clamp("z") };
}

export function sameCell(a: Vec | null, b: Vec | null): boolean {
  return a === b || (a !== null && b !== null && a.x === b.x && a.y === b.y && a.z === b.z);
}

export function showCell({ x, y, z }: Vec): string {
  return `(${x}, ${y}, ${z})`;
}

export function anchorAt(space: Space, { x, y, z }: Vec): Anchor | undefined {
  return space.anchors.find(
    ({ centre }) =>
      Math.abs(centre.x - x) <= ANCHOR_REACH &&
      Math.abs(centre.y - y) <= ANCHOR_REACH &&
      Math.abs(centre.z - z) <= ANCHOR_REACH,
  );
}
