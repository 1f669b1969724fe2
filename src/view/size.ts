/** Keeps results small enough for hosts, which cut them near 10 KB. */
import { clip } from "../law/quote.ts";
import { bytesOf, isObject, type Json, own } from "../log/json.ts";

/** What a result may spend on its content. Its other keys come on top. */
export const RESULT_BYTES = 7_200;

const ELIDED = "…";

/** Shows items in order until the bytes are spent. The first is always shown. */
export function fill<Item, Shown extends Json>(
  items: Iterable<Item>,
  bytes: number,
  show: (item: Item) => Shown,
  measure: (shown: Shown) => number = bytesOf,
) {
  const shown: Shown[] = [];
  let left = bytes;
  for (const item of items) {
    const next = show(item);
    left -= measure(next) + 1;
    if (left < 0 && shown.length > 0) break;
    shown.push(next);
  }
  return shown;
}

/** Shrinks a value to about `bytes`: small parts stay whole, and the large share what is left. */
export function abridge(value: Json, bytes: number): Json {
  if (bytesOf(value) <= bytes) return value;
  if (typeof value === "string")
    return clip(value, Math.max(8, Math.floor((bytes * value.length) / bytesOf(value))));
  if (typeof value !== "object" || value === null) return value;

  const isList = Array.isArray(value);
  const all = Object.entries(value as Record<string, Json>);
  const keys = fill(all, bytes * 0.8, ([key]) => (isList ? "a list item" : `${key}: ${ELIDED}  `));
  if (bytes < 48) return ELIDED;
  const parts = all.slice(0, keys.length).map(([key, part]) => ({ key, part, size: bytesOf(part) }));
  let left = bytes - (isList ? parts.length : bytesOf(parts.map(({ key }) => key)) + parts.length);
  for (const [done, entry] of parts.toSorted((a, b) => a.size - b.size).entries()) {
    entry.part = abridge(entry.part, Math.floor(left / (parts.length - done)));
    left -= bytesOf(entry.part);
  }
  const more = all.length - parts.length;
  if (isList) return [...parts.map(({ part }) => part), ...(more > 0 ? [`${ELIDED} ${more} more`] : [])];
  return Object.fromEntries([
    ...parts.map(({ key, part }) => [key, part]),
    ...(more > 0 ? [[ELIDED, `${more} more`]] : []),
  ]);
}

/** Follows a dotted path. If it stops short, `missing` is the key that was not there. */
export function descend(root: Json, path: string): { value: Json; walked: string[]; missing?: string } {
  let value = root;
  const walked: string[] = [];
  for (const key of path.split(".").filter(Boolean)) {
    const inside = isObject(value) || (Array.isArray(value) && /^\d+$/.test(key));
    const next = inside ? own(value as Record<string, Json>, key) : undefined;
    if (next === undefined) return { value, walked, missing: key };
    value = next;
    walked.push(key);
  }
  return { value, walked };
}
