/** Vault entries that are needed only for a while. Each has a place in a queue, oldest first. */
import type { Json } from "../log/json.ts";
import { MEMORY } from "./limits.ts";
import type { World } from "./world.ts";

const QUEUE = "expiring/";
const TICK_DIGITS = 16;

const placeAt = (tick: number) => `${QUEUE}${String(tick).padStart(TICK_DIGITS, "0")}/`;

export function keepForAWhile(world: World, key: string, value: Json): void {
  world.keep(key, value);
  world.keep(placeAt(world.state.clock.tick) + key, true);
}

/** An entry's age runs from the close of its tick, since that tick may have opened long before it was made. */
export function sweepExpired(world: World): void {
  const { tick, at } = world.state.clock;
  if (tick <= MEMORY.ticks) return;
  const end = placeAt(tick - MEMORY.ticks);
  let oldEnough = -1;
  for (const place of world.store.vault.settledKeys(QUEUE, end, MEMORY.sweptPerTick)) {
    const made = Number(place.slice(QUEUE.length, QUEUE.length + TICK_DIGITS));
    if (made !== oldEnough && at - (world.public.tick(made)?.at ?? at) < MEMORY.ms) return;
    oldEnough = made;
    world.keep(place.slice(end.length), null);
    world.keep(place, null);
  }
}
