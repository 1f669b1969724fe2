import type { Turn } from "./rows.ts";
import type { State } from "./state.ts";

/** An identity's turn in the open tick, with the budget that it has carried since it last used any. */
export function turnOf(state: State, identityId: string): Turn {
  const { tick, recess } = state.clock;
  const last = state.tables.turns.get(identityId) as Turn;
  if (last.tick === tick) return last.recess === recess ? last : { ...last, spoken: 0, recess };
  const { action_budget: grant, budget_carry_cap: cap } = state.law.params;
  const carried = Math.min(cap, last.budget + grant * (tick - last.tick - 1));
  return { tick, budget: grant + carried, intents: 0, spoken: 0, recess };
}

/** It holds nothing that its owner does not know, such as a count of other people's intents. */
export function intentId(actor: string, tick: number, number: number): string {
  return `intent:${actor.slice(actor.indexOf(":") + 1)}-${tick}-${number}`;
}

export function tickOfIntent(id: string): number | undefined {
  const tick = /^intent:[0-9a-f]+-(\d{1,15})-\d+$/.exec(id)?.[1];
  return tick === undefined ? undefined : Number(tick);
}
