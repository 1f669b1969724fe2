/** A trigger whose share of a tick does not cover all its matches goes on, next time, from where it stopped. */
import type { Draft } from "./draft.ts";
import { ARBITER, type NextTurn } from "./rows.ts";
import type { State } from "./state.ts";

function nextOf(state: State, rule: string): string | null {
  return (state.tables.turns.get(rule) as NextTurn | undefined)?.next ?? null;
}

/** The matches, from the one whose turn it is. If that one matches no more, the next id stands in. */
export function inTurn(state: State, rule: string, matches: readonly string[]): readonly string[] {
  const next = nextOf(state, rule);
  if (next === null) return matches;
  const start = matches.includes(next) ? matches.indexOf(next) : matches.findIndex((id) => id > next);
  return start <= 0 ? matches : [...matches.slice(start), ...matches.slice(0, start)];
}

/** `unserved` is the first match that the share did not cover, if there was one. */
export function passTurn(
  draft: Draft,
  rule: string,
  order: readonly string[],
  unserved: string | null,
): void {
  // One that had the whole share and still ran out must not hold up the rest.
  const next = unserved === order[0] ? (order[1] ?? null) : unserved;
  if (next === nextOf(draft.state, rule)) return;
  draft.put("turns", rule, next === null ? null : { next });
  draft.seal({ type: "trigger.turned", actor: ARBITER, rule, data: { next } });
}
