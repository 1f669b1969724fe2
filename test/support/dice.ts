import { drawFrom } from "../../src/log/hash.ts";

/** Seeded choices, for generators that are easier to write as code than as arbitraries. */
export function dice(seed) {
  let throws = 0;
  const int = (low, high) => low + (drawFrom(`${seed}/${throws++}`) % (high - low + 1));
  const pick = (items) => items[int(0, items.length - 1)];
  return {
    int,
    pick,
    chance: (percent) => int(0, 99) < percent,
    /** Calls one of the makers. */
    either: (...makers) => pick(makers)(),
    several: (least, most, make) => Array.from({ length: int(least, most) }, (_, index) => make(index)),
  };
}
