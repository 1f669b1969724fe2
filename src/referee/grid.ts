/** Numbers for cells and for the cubes that spatial indexes file them under. */
import { AXES, type Axis, type Space } from "../law/space.ts";
import type { Vec } from "../law/values.ts";

/** Stays a small integer, which maps hash fastest, while no coordinate passes 1,023. */
function pack(x: number, y: number, z: number): number {
  const low = (x & 1023) | ((y & 1023) << 10) | ((z & 1023) << 20);
  const high = (x >> 10) | ((y >> 10) << 2) | ((z >> 10) << 4);
  return high === 0 ? low : low + high * 2 ** 30;
}

export function cellKey({ x, y, z }: Vec): number {
  return pack(x, y, z);
}

/** The cube of side 2^`bits` that holds a cell. */
export function cubeKey({ x, y, z }: Vec, bits: number): number {
  return pack(x >> bits, y >> bits, z >> bits);
}

/** Runs of cubes, so that they can be counted without being listed. */
type Run = readonly [first: number, last: number];

function runsAlong({ size, wrap }: Axis, centre: number, within: number, bits: number): Run[] {
  const runs: Run[] = [];
  const add = (from: number, to: number) => {
    const [low, high] = [Math.max(from, 0), Math.min(to, size - 1)];
    if (low <= high) runs.push([Math.max(low >> bits, (runs.at(-1)?.[1] ?? -1) + 1), high >> bits]);
  };
  if (wrap) add(0, centre + within - size);
  add(centre - within, centre + within);
  if (wrap) add(centre - within + size, size - 1);
  return runs;
}

function countOf(runs: readonly Run[]): number {
  return runs.reduce((count, [first, last]) => count + last - first + 1, 0);
}

function cubesOf(runs: readonly Run[]): number[] {
  const cubes: number[] = [];
  for (const [first, last] of runs) for (let cube = first; cube <= last; cube++) cubes.push(cube);
  return cubes;
}

/** The cubes that reach within some distance of a (wrapped) cell, or null if they are more than `most`. */
export function cubesNear(
  space: Space,
  cell: Vec,
  within: number,
  bits: number,
  most: number,
): number[] | null {
  const runs = AXES.map((axis) => runsAlong(space.axes[axis], cell[axis], within, bits));
  const count = runs.reduce((product, along) => product * countOf(along), 1);
  if (count > most) return null;
  if (count === 0) return [];
  const [xs, ys, zs] = runs.map(cubesOf) as [number[], number[], number[]];
  const keys: number[] = [];
  for (const x of xs) for (const y of ys) for (const z of zs) keys.push(pack(x, y, z));
  return keys;
}
