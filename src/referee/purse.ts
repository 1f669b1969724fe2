/** The referee's own dealings in currency: income and fees. No guard can veto them. */
import type { Draft } from "./draft.ts";
import { ARBITER } from "./rows.ts";
import type { State } from "./state.ts";

/** Bodies in one income event, so that no line of a crowded tick grows long. */
const PAID_PER_EVENT = 64;

export function balanceOf(state: State, identityId: string): number {
  return state.body(identityId).fields.currency as number;
}

export function pay(draft: Draft, identityId: string, amount: number): void {
  const { state } = draft;
  const body = state.body(identityId);
  const currency = Math.min(Number.MAX_SAFE_INTEGER, balanceOf(state, identityId) + amount);
  draft.put("entities", identityId, {
    ...body,
    fields: { ...body.fields, currency },
    version: state.law.version,
  });
}

export function payIncome(draft: Draft): void {
  const { state } = draft;
  const amount = state.law.params.currency_per_tick;
  if (amount === 0) return;
  const earners = [...state.present].filter((id) => state.entities.get(id)).sort();
  for (let start = 0; start < earners.length; start += PAID_PER_EVENT) {
    for (const id of earners.slice(start, start + PAID_PER_EVENT)) pay(draft, id, amount);
    draft.seal({ type: "income.paid", actor: ARBITER, rule: "params.currency_per_tick", data: { amount } });
  }
}
