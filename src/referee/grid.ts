/** Numbers for cells and for the cubes that spatial indexes file them under. */
import type { Axis, Space } from "../law/space.ts";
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

function cubesAlong({ size, wrap }: Axis, centre: number, within: number, bits: number): number[] {
  const cubes: number[] = [];
  const add = (from: number, to: number) => {
    const first = Math.max(Math.max(from, 0) >> bits, (cubes.at(-1) ?? -1) + 1);
    const last = Math.min(to, size - 1);
    if (from <= last) for (let cube = first; cube <= last >> bits; cube++) cubes.push(cube);
  };
  if (wrap) add(0, centre + within - size);
  add(centre - within, centre + within);
  if (wrap) add(centre - within + size, size - 1);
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
  const xs = cubesAlong(space.axes.x, cell.x, within, bits);
  const ys = cubesAlong(space.axes.y, cell.y, within, bits);
  const zs = cubesAlong(space.axes.z, cell.z, within, bits);
  if (xs.length * ys.length * zs.length > most) return null;
  const keys: number[] = [];
  for (const x of xs) for (const y of ys) for (const z of zs) keys.push(pack(x, y, z));
  return keys;
}
