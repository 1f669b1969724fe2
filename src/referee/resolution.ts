/** Resolves a tick's intents: everyone's first, then everyone's second, in an order drawn for the tick. */
import { LIMITS } from "../law/limits.ts";
import { drawFrom } from "../log/hash.ts";
import { compareText } from "../log/json.ts";
import { describeOrder, ruleOf, withdrawFollower } from "./admission.ts";
import { changesSeenBy, sendNotices } from "./changes.ts";
import type { Draft } from "./draft.ts";
import type { Allowance } from "./fuel.ts";
import { Invocation } from "./invocation.ts";
import { isOrder, type Order, performOrder, transact } from "./perform.ts";
import { witness } from "./witnesses.ts";

/** Law pays nothing for the length of a reason that it spells out. */
const REASON_LENGTH = 1000;

function resolve(draft: Draft, secret: string, intent: Order, allowance: Allowance): void {
  const { state } = draft;
  const { actor } = intent;
  const rule = ruleOf(intent);
  draft.put("intents", intent.id, null);
  const invocation = new Invocation(draft, allowance, secret, intent.id);
  const failure = transact(draft, invocation, () => performOrder(draft, invocation, intent));
  if (failure !== null) {
    const data = { ...describeOrder(intent), reason: failure.reason.slice(0, REASON_LENGTH).toWellFormed() };
    draft.seal({ type: "intent.failed", actor, rule, data, to: [actor] });
    withdrawFollower(draft, intent, "The step before it failed.");
    return;
  }
  allowance.creations -= invocation.created;
  if (intent.kind === "act") witness(draft, intent);
  const changes = changesSeenBy(state, actor, invocation, invocation.touched.keys());
  draft.seal({ type: "intent.done", actor, rule, data: { ...describeOrder(intent), changes }, to: [actor] });
  sendNotices(draft, invocation, rule, actor);
}

/** Returns the fuel that it used. */
export function resolveIntents(draft: Draft, secret: string): number {
  const { state } = draft;
  // Shares go by who is present, which is public. How many of them acted is not.
  const present = Math.max(1, state.present.size);
  const fuel = Math.floor(LIMITS.actFuelPerTick / present);
  const creations = Math.ceil(LIMITS.creationsPerTick / present);
  const actors = Array.from(state.intentsByActor.keys(), (actor) => ({
    actor,
    place: drawFrom(`${secret}/constitution.order/${actor}/0`),
    queue: state.intentsOf(actor).filter(isOrder),
    allowance: { fuel, creations },
  })).sort((a, b) => a.place - b.place || compareText(a.actor, b.actor));

  for (let round = 0, waiting = actors; waiting.length > 0; round++) {
    waiting = waiting.filter(({ queue }) => round < queue.length);
    for (const { queue, allowance } of waiting) {
      const intent = queue[round] as Order;
      if (state.tables.intents.has(intent.id)) resolve(draft, secret, intent, allowance);
    }
  }
  return actors.reduce((used, { allowance }) => used + fuel - allowance.fuel, 0);
}
