/** The referee's own dealings in currency: income and fees. No guard can veto them. */
import { drawFrom } from "../log/hash.ts";
import { rewritten } from "./conform.ts";
import type { Draft } from "./draft.ts";
import { upkeep } from "./room.ts";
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
  const fields = { ...body.fields, currency };
  draft.put("entities", identityId, rewritten(body, state.law.version, { fields }));
}

export function payIncome(draft: Draft, secret: string): void {
  const { state } = draft;
  const amount = state.law.params.currency_per_tick;
  if (amount === 0) return;
  const earners = [...state.present].filter((id) => state.entities.get(id)).sort();
  if (earners.length === 0) return;
  // If law has made bodies so large that not all can be paid, it is not always the same who go without.
  const first = drawFrom(`${secret}/constitution.income`) % earners.length;
  const inTurn = [...earners.slice(first), ...earners.slice(0, first)];
  const payments = upkeep(draft);
  for (let start = 0; start < inTurn.length; start += PAID_PER_EVENT) {
    payments(() => {
      for (const id of inTurn.slice(start, start + PAID_PER_EVENT)) pay(draft, id, amount);
      draft.seal({ type: "income.paid", actor: ARBITER, rule: "params.currency_per_tick", data: { amount } });
    });
  }
}
