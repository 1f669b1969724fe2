/** Resolves a tick's intents: everyone's first, then everyone's second, in an order drawn for the tick. */
import type { Failure } from "../law/host.ts";
import { LIMITS } from "../law/limits.ts";
import { drawFrom } from "../log/hash.ts";
import { compareText } from "../log/json.ts";
import { type Description, describeOrder, nameOrder, ruleOf, withdrawFollower } from "./admission.ts";
import { changesSeenBy, sendNotices } from "./changes.ts";
import type { Draft } from "./draft.ts";
import { Invocation } from "./invocation.ts";
import { isOrder, type Order, performOrder, transact } from "./perform.ts";
import { loggedReason, OUT_OF_ROOM, type Share, withinShare } from "./room.ts";
import { witness } from "./witnesses.ts";

function fail(draft: Draft, intent: Order, data: Description, failure: Failure): void {
  const { actor } = intent;
  data.reason = loggedReason(failure);
  draft.seal({ type: "intent.failed", actor, rule: ruleOf(intent), data, to: [actor] });
  withdrawFollower(draft, intent, "The step before it failed.");
}

function perform(draft: Draft, secret: string, intent: Order, share: Share): void {
  const { actor } = intent;
  const invocation = new Invocation(draft, share, secret, intent.id);
  const failure = transact(draft, invocation, () => performOrder(draft, invocation, intent));
  if (failure !== null) {
    fail(draft, intent, describeOrder(intent), failure);
    return;
  }
  share.creations -= invocation.created;
  if (intent.kind === "act") witness(draft, intent);
  const rule = ruleOf(intent);
  const data = describeOrder(intent);
  data.changes = changesSeenBy(draft.state, actor, invocation, invocation.touched.keys());
  draft.seal({ type: "intent.done", actor, rule, data, to: [actor] });
  sendNotices(draft, invocation, rule, actor);
}

function resolve(draft: Draft, secret: string, intent: Order, share: Share): void {
  draft.put("intents", intent.id, null);
  if (!withinShare(draft, share, () => perform(draft, secret, intent, share)))
    fail(draft, intent, nameOrder(intent), OUT_OF_ROOM);
}

/** Returns the fuel that it used. */
export function resolveIntents(draft: Draft, secret: string): number {
  const { state } = draft;
  // Shares go by who is present, which is public. How many of them acted is not.
  const present = Math.max(1, state.present.size);
  const fuel = Math.floor(LIMITS.actFuelPerTick / present);
  const creations = Math.ceil(LIMITS.creationsPerTick / present);
  const bytes = Math.floor(LIMITS.bytesPerTick / present);
  const actors = Array.from(state.actors, (actor) => ({
    actor,
    place: drawFrom(`${secret}/constitution.order/${actor}/0`),
    queue: state.intentsOf(actor).filter(isOrder),
    share: { fuel, creations, bytes },
  })).sort((a, b) => a.place - b.place || compareText(a.actor, b.actor));

  for (let round = 0, waiting = actors; waiting.length > 0; round++) {
    waiting = waiting.filter(({ queue }) => round < queue.length);
    for (const { queue, share } of waiting) {
      const intent = queue[round] as Order;
      if (state.tables.intents.has(intent.id)) resolve(draft, secret, intent, share);
    }
  }
  return actors.reduce((used, { share }) => used + fuel - share.fuel, 0);
}
