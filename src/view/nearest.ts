import { type Found, nearestFirst } from "../referee/entity-index.ts";

/** The nearest `count`, nearest first. Of a crowd, only the distances that they lie at are sorted. */
export function nearestOf(found: readonly Found[], count: number): Found[] {
  const shells: (Found[] | undefined)[] = [];
  for (const one of found) if (!shells[one.distance]?.push(one)) shells[one.distance] = [one];
  let nearest: Found[] = [];
  for (const shell of shells) {
    if (shell && nearest.length < count) nearest = nearest.concat(shell.sort(nearestFirst));
  }
  return nearest.slice(0, count);
}
