/** Runs an intent or a trigger as one transaction: its effects, then its hooks, then the guards. */
import { Failure } from "../law/host.ts";
import type { Bindings, Trigger } from "../law/law.ts";
import { excerpt } from "../law/quote.ts";
import { typeOfId } from "../law/values.ts";
import { checkArgs } from "./args.ts";
import type { Draft } from "./draft.ts";
import { STEP_FUEL } from "./fuel.ts";
import type { Invocation } from "./invocation.ts";
import type { Intent } from "./rows.ts";

/** An intent that has an outcome. Speech waits for the tick only to be handed to triggers. */
export type Order = Exclude<Intent, { kind: "speech" }>;

export function isOrder(intent: Intent): intent is Order {
  return intent.kind !== "speech";
}

export function runTrigger(invocation: Invocation, trigger: Trigger, bindings: Bindings): boolean {
  invocation.rule = `triggers.${trigger.id}`;
  invocation.burn(STEP_FUEL);
  return trigger.run(invocation, bindings);
}

/** Runs a trigger inside somebody else's transaction, so that a veto names the law behind it. */
function runHook(invocation: Invocation, trigger: Trigger, bindings: Bindings): boolean {
  const { actor } = invocation;
  try {
    return runTrigger(invocation, trigger, bindings);
  } catch (thrown) {
    if (!(thrown instanceof Failure) || thrown.kind === "fuel") throw thrown;
    throw new Failure(`${thrown.reason} (triggers.${trigger.id})`, thrown.kind);
  } finally {
    invocation.actor = actor;
  }
}

function performAct(draft: Draft, invocation: Invocation, intent: Order & { kind: "act" }): void {
  const { actor: self, args } = intent;
  const verb = invocation.law.verbs.get(intent.verb);
  // Provisional law applies at once, so the verb may not be the one that admitted this intent.
  if (verb === undefined || !checkArgs(verb, args)) {
    throw new Failure(`The law of \`${intent.verb}\` changed after this was queued.`);
  }
  const origin = draft.state.body(self).position;
  invocation.rule = `verbs.${verb.name}`;
  verb.run(invocation, self, args);
  const hooks = invocation.law.triggers.act;
  invocation.burn(hooks.length >> 2);
  for (const trigger of hooks) {
    if (trigger.only?.has(verb.name) ?? true)
      runHook(invocation, trigger, { self, verb: verb.name, origin, args });
  }
}

function performPost(invocation: Invocation, { actor: self, channel, text }: Order & { kind: "post" }): void {
  const taken = invocation.law.triggers.channel.filter((hook) =>
    runHook(invocation, hook, { self, channel, text }),
  );
  if (taken.length === 0) throw new Failure(`No law carries the channel ${excerpt(channel)}.`, "unmet");
}

export function performOrder(draft: Draft, invocation: Invocation, intent: Order): void {
  invocation.actor = intent.actor;
  invocation.burn(STEP_FUEL);
  if (intent.kind === "act") performAct(draft, invocation, intent);
  else performPost(invocation, intent);
}

function faceGuards(draft: Draft, invocation: Invocation): void {
  const guards = invocation.law.triggers.change;
  if (guards.length === 0) return;
  for (const [id, { before, by }] of invocation.touched) {
    const after = draft.state.entities.get(id) === undefined ? null : id;
    if (before === null && after === null) continue;
    const type = typeOfId(id);
    invocation.burn(guards.length >> 2);
    for (const guard of guards)
      if (guard.only?.has(type) ?? true) runHook(invocation, guard, { before, after, by });
  }
}

/** Does the work and faces the guards, whole or not at all. Returns the failure, if it rolled back. */
export function transact(draft: Draft, invocation: Invocation, work: () => void): Failure | null {
  const { savepoint } = draft;
  try {
    work();
    faceGuards(draft, invocation);
    return null;
  } catch (thrown) {
    draft.rollBack(savepoint);
    if (thrown instanceof Failure) return thrown;
    throw thrown;
  }
}
