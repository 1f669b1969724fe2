/** Voting weight. It comes from presence alone, never from wealth or standing. */
import { LIMITS } from "../law/limits.ts";
import { decayed, whole } from "./decay.ts";
import type { OpenState, When } from "./open-state.ts";
import type { Identity } from "./rows.ts";

/** In thousandths, after the ticks that it has missed. The open tick is not missed yet. */
export function weightMilliNow({ law, clock }: When, { weightMilli, lastPresent }: Identity): number {
  const absent = Math.max(0, clock.tick - lastPresent - 1);
  return Math.min(
    law.params.weight_cap * 1000,
    decayed(weightMilli, law.params.weight_decay_permille, absent),
  );
}

export function weightOf(state: When, identity: Identity): number {
  return identity.name === null ? 0 : whole(weightMilliNow(state, identity));
}

/** Counts only those lately present, so that the departed cannot block every vote. */
export function eligibleWeight(state: OpenState): number {
  const { tick } = state.clock;
  let total = 0;
  for (let at = tick - LIMITS.recentlyPresentTicks; at <= tick; at++) {
    for (const id of state.lastPresent.get(at)) total += weightOf(state, state.identity(id) as Identity);
  }
  return total;
}
