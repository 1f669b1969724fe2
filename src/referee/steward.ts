/** The Steward's four orders. Each is public, and none changes law, bodies or ballots. */
import type { Draft } from "./draft.ts";
import { type Refusal, refuse } from "./refusal.ts";
import { type Clock, STEWARD } from "./rows.ts";
import { checkLength } from "./speech.ts";
import type { State } from "./state.ts";

export const STEWARD_ORDERS = ["halt", "lift", "bootstrap", "postmortem"] as const;
export type StewardOrder = (typeof STEWARD_ORDERS)[number];
export type StewardInput = { readonly kind: "steward"; readonly order: StewardOrder; readonly text: string };

/** What each order does to the clock, or why it cannot be given. */
const ORDERS: Record<StewardOrder, (state: State, text: string) => Partial<Clock> | string> = {
  halt: ({ clock, law, population }, text) => {
    if (clock.halt !== null) return "The world is already halted.";
    if (clock.owesPostmortem && population >= law.params.steward_postmortem_from) {
      return `With ${population} identities, the Steward must publish a postmortem of the last halt before another.`;
    }
    return { halt: text, owesPostmortem: true };
  },
  lift: ({ clock }) => (clock.halt === null ? "The world is not halted." : { halt: null }),
  bootstrap: ({ belowQuorum, law }) =>
    belowQuorum ? {} : `A bootstrap notice may be given only below ${law.params.quorum_floor} identities.`,
  postmortem: ({ clock }) => {
    if (clock.halt !== null) return "Lift the halt before its postmortem.";
    return clock.owesPostmortem ? { owesPostmortem: false } : "There is no halt that lacks a postmortem.";
  },
};

export function steward(draft: Draft, { order, text }: StewardInput): Refusal | undefined {
  const refusal = order === "lift" && text === "" ? undefined : checkLength(draft.state, text);
  if (refusal) return refusal;
  const changes = ORDERS[order](draft.state, text);
  if (typeof changes === "string") return refuse("order_refused", changes);
  draft.setClock(changes);
  draft.publish({ type: `steward.${order}`, actor: STEWARD, rule: "constitution.steward", data: { text } });
  return undefined;
}
