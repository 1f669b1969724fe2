import { contains, nearestCell, type Space, wrapped } from "../law/space.ts";
import type { Vec } from "../law/values.ts";

/** No search looks further than this: 33³ cells is the most work that one may cost. */
const FURTHEST = 16;

/** The nearest cell of the lattice that `suits`, the straightest way first, or null if none is close. */
export function nearestWhere(space: Space, from: Vec, suits: (cell: Vec) => boolean): Vec | null {
  const centre = nearestCell(space, from);
  for (let reach = 0; reach <= FURTHEST; reach++) {
    let best: Vec | null = null;
    let bestSpan = Number.POSITIVE_INFINITY;
    for (let x = -reach; x <= reach; x++) {
      for (let y = -reach; y <= reach; y++) {
        const onRim = Math.abs(x) === reach || Math.abs(y) === reach;
        for (let z = -reach; z <= reach; z += onRim ? 1 : 2 * reach) {
          const span = x * x + y * y + z * z;
          if (span >= bestSpan) continue;
          const cell = wrapped(space, { x: centre.x + x, y: centre.y + y, z: centre.z + z });
          if (contains(space, cell) && suits(cell)) [best, bestSpan] = [cell, span];
        }
      }
    }
    if (best !== null) return best;
  }
  return null;
}
