/** The world's time, in the reader's seconds. */
import { computed, effect, signal } from "@preact/signals";
import { isReady, law, world } from "./live.ts";

const BEAT_MS = 250;
/** A tick opens with nobody present, so a world is called dormant only once a tick's length has passed so. */
const LATE_MS = 1500;

const now = signal(Date.now());
setInterval(() => {
  now.value = Date.now();
}, BEAT_MS);

const lengthMs = () => world().tickMs ?? 1000 * (law().params.tick_seconds?.value ?? 0);

/** When the open tick began. Once a close has been seen, this is by the reader's clock, however wrong that is. */
const openedAt = signal(0);
let seen: { tick: number; wasDormant: boolean } | undefined;

const state = computed(() => {
  const { ended, halted, present } = world();
  if (ended) return "ended";
  if (halted) return "halted";
  return present === 0 && now.value - openedAt.value > lengthMs() + LATE_MS ? "dormant" : "running";
});

effect(() => {
  if (!isReady.value) return;
  const { tick, closedAt, present, identities } = world();
  if (seen === undefined) openedAt.value = identities === 0 ? 0 : closedAt;
  // Whoever wakes a dormant world is given a whole tick.
  else if (tick !== seen.tick || (seen.wasDormant && present > 0)) openedAt.value = Date.now();
  seen = { tick, wasDormant: state.value === "dormant" };
});

export const condition = () => state.value;

/** How much of the open tick has passed, from 0 to 1. */
export function tickShare(): number {
  return condition() === "running" ? Math.max(0, Math.min(1, (now.value - openedAt.value) / lengthMs())) : 0;
}

/** Until a tick begins, or null while the clock stands still. */
export function msUntil(tick: number): number | null {
  return condition() === "running" ? (tick - world().tick - tickShare()) * lengthMs() : null;
}
