/** Queues and cancels intents. Nothing happens to the world until the tick closes. */
import { didYouMean } from "../law/hints.ts";
import type { Problem } from "../law/law.ts";
import { LIMITS } from "../law/limits.ts";
import { excerpt, quote } from "../law/quote.ts";
import type { Json, JsonObject } from "../log/json.ts";
import { fitArgs } from "./args.ts";
import type { Draft } from "./draft.ts";
import { isOrder, type Order } from "./perform.ts";
import { type Refusal, refuse, refuseFor } from "./refusal.ts";
import { rehearse } from "./rehearsal.ts";
import type { State } from "./state.ts";
import { intentId, turnOf } from "./turn.ts";

export type Step = { readonly verb: string; readonly args: JsonObject };
export type ActInput = { readonly kind: "act"; readonly identity: string; readonly steps: readonly Step[] };
export type CancelInput = { readonly kind: "cancel"; readonly identity: string; readonly intentId: string };

/** Made afresh for each event, which adds its own keys: that is several times quicker than a spread. */
export type Description = Record<string, Json>;

const VERBS_LISTED = 60;

export function ruleOf(intent: Order): string {
  return intent.kind === "act" ? `verbs.${intent.verb}` : "constitution.channels";
}

/** What a receipt says was asked for. */
export function describeOrder(intent: Order): Description {
  return intent.kind === "act"
    ? { intentId: intent.id, verb: intent.verb, args: intent.args }
    : { intentId: intent.id, channel: intent.channel, text: intent.text };
}

/** The same without what its actor wrote, which may be long. */
export function nameOrder(intent: Order): Description {
  return intent.kind === "act" ? { intentId: intent.id, verb: intent.verb } : { intentId: intent.id };
}

export function costOf(intent: Order): number {
  return intent.kind === "act" ? intent.cost : 0;
}

function unknownVerb({ law }: State, verb: string): Refusal {
  const names = [...law.verbs.keys()];
  const rest = names.length > VERBS_LISTED ? ", and more under `rules` path `verbs`" : "";
  const listed = `The verbs are: ${names.slice(0, VERBS_LISTED).join(", ")}${rest}.`;
  const sentences = [`There is no verb ${excerpt(verb)}.`, didYouMean(verb, names), listed];
  return refuse("unknown_verb", sentences.filter(Boolean).join(" "));
}

/** Charges for intents and queues them, all or none, unless a rehearsal shows that one is illegal. */
export function enqueue(draft: Draft, actor: string, intents: readonly Order[]): Refusal | undefined {
  const { state } = draft;
  const { halt, tick } = state.clock;
  if (halt !== null) {
    return refuse(
      "halted",
      `The Steward has halted the world: ${quote(halt)}. You may still read, speak, propose and vote.`,
    );
  }
  const turn = turnOf(state, actor);
  if (turn.intents + intents.length > LIMITS.intentsPerTick) {
    return refuse(
      "too_many_intents",
      `You may queue ${LIMITS.intentsPerTick} intents in a tick, and have queued ${turn.intents}. Wait for tick ${tick + 1}.`,
    );
  }
  const { length } = JSON.stringify(state.intentsOf(actor).filter(isOrder).concat(intents));
  if (length > LIMITS.queuedCharacters) {
    return refuse(
      "too_long",
      `Your queued intents may come to ${LIMITS.queuedCharacters} characters, and would come to ${length}. Send less, or wait for tick ${tick + 1}.`,
    );
  }
  const cost = intents.reduce((sum, intent) => sum + costOf(intent), 0);
  if (cost > turn.budget) {
    return refuse(
      "over_budget",
      `That costs ${cost} and you have ${turn.budget} left in this tick. Call observe with await: true to wait for the next.`,
    );
  }
  const verdict = rehearse(draft, actor, intents);
  if (verdict.outcome === "illegal") {
    const which = intents.length > 1 ? `Step ${verdict.index + 1} would fail, so none was queued: ` : "";
    return refuse("illegal", which + verdict.reason);
  }

  draft.put("turns", actor, { ...turn, budget: turn.budget - cost, intents: turn.intents + intents.length });
  for (const intent of intents) {
    draft.put("intents", intent.id, intent);
    const data = describeOrder(intent);
    data.cost = costOf(intent);
    data.rehearsed = verdict.outcome === "legal";
    draft.seal({ type: "intent.queued", actor, rule: ruleOf(intent), data });
  }
  return undefined;
}

export function act(draft: Draft, { identity: actor, steps }: ActInput): Refusal | undefined {
  const { state } = draft;
  const first = turnOf(state, actor).intents + 1;
  const problems: Problem[] = [];
  const intents: Order[] = [];
  for (const [index, step] of steps.entries()) {
    const verb = state.law.verbs.get(step.verb);
    if (verb === undefined) return unknownVerb(state, step.verb);
    const args = fitArgs(
      state,
      actor,
      verb,
      step.args,
      steps.length > 1 ? `steps[${index}].args.` : "",
      problems,
    );
    const number = first + index;
    const id = intentId(actor, state.clock.tick, number);
    const after = intents.at(-1)?.id ?? null;
    intents.push({ id, actor, number, kind: "act", verb: verb.name, args, cost: verb.cost, after });
  }
  if (problems.length > 0) return refuseFor("bad_arguments", "The arguments do not fit the verb.", problems);
  return enqueue(draft, actor, intents);
}

/** Takes an intent off the queue with the steps that follow from it, and returns their budget. */
export function withdraw(draft: Draft, intent: Order, reason: string): void {
  const { state } = draft;
  const { actor } = intent;
  const turn = turnOf(state, actor);
  draft.put("intents", intent.id, null);
  draft.put("turns", actor, { ...turn, budget: turn.budget + costOf(intent) });
  const data = { ...nameOrder(intent), reason };
  draft.seal({ type: "intent.cancelled", actor, rule: ruleOf(intent), data, to: [actor] });
  withdrawFollower(draft, intent, "The step before it was cancelled.");
}

export function withdrawFollower(draft: Draft, { id, actor }: Order, reason: string): void {
  for (const next of draft.state.intentsOf(actor)) {
    if (next.kind === "act" && next.after === id) withdraw(draft, next, reason);
  }
}

export function cancel(draft: Draft, { identity, intentId }: CancelInput): Refusal | undefined {
  const queued = draft.state.intentsOf(identity).filter(isOrder);
  const intent = queued.find(({ id }) => id === intentId);
  if (intent === undefined) {
    const yours = queued.map(({ id }) => id).join(", ") || "none";
    return refuse(
      "not_queued",
      `You have no queued intent ${excerpt(intentId)}. Queued now: ${yours}. \`inspect\` shows one that has resolved.`,
    );
  }
  withdraw(draft, intent, "You cancelled it.");
  return undefined;
}
