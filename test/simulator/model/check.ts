/** Holds each reply and each tick against the model, and moves the model on. */
import assert from "node:assert/strict";
import { closeDocket, propose, vote } from "./docket.ts";
import { act, followSweep, resolveIntents } from "./intents.ts";
import { admit, attend, checkWeight, judged, named, param, turnOf } from "./model.ts";
import { history, observe, speak } from "./speech.ts";

/** All that a call did, beyond marking its caller present. */
export const deedsOf = ({ events }) => events.filter(({ type }) => type !== "identity.present");

function whoami(model, person, { reply }) {
  judged(reply, {});
  const { id, tenure, currency, position } = person;
  const { budget } = turnOf(model, person);
  assert.deepEqual(
    [reply.identityId, reply.tick, reply.tenure, reply.currency, reply.budgetRemaining, reply.position],
    [id, model.tick, tenure, currency, budget, position],
    "id, tick, tenure, currency, budget and position",
  );
  checkWeight(model, [person], reply.weight, "the weight");
}

function register(model, call) {
  const { args, reply } = call;
  if (!judged(reply, { name_taken: named(model, args.name) })) return;
  assert.ok(!model.people.has(reply.identityId), "an id is given out twice");
  const person = admit(model, reply.identityId, args.name, reply.position);
  model.tokens.set(reply.sessionToken, person);
  for (const code of reply.recoveryCodes) model.recoveryCodes.set(code, person);
  whoami(model, person, call);
}

function recover(model, call) {
  const { args, reply } = call;
  const person = model.recoveryCodes.get(args.recoveryCode);
  if (!judged(reply, { bad_recovery_code: !person })) return;
  attend(model, person);
  model.recoveryCodes.delete(args.recoveryCode);
  for (const [token, holder] of model.tokens) if (holder === person) model.tokens.delete(token);
  model.tokens.set(reply.sessionToken, person);
  whoami(model, person, call);
}

function order(model, { args, reply }) {
  const halting = args.halt === true;
  if (judged(reply, { order_refused: halting === model.halted })) model.halted = halting;
}

const TOOLS = { whoami, act, speak, propose, vote, observe, history };

function inhabit(model, call) {
  const { tool, args, reply } = call;
  const { sessionToken, idempotencyKey, ...content } = args;
  const person = model.tokens.get(sessionToken);
  if (person) attend(model, person);
  if (reply === undefined) return;
  if (!person) return judged(reply, { bad_token: true });

  const key = idempotencyKey === undefined || args.dryRun ? null : `${person.id}/${idempotencyKey}`;
  const first = model.retries.get(key);
  const asked = JSON.stringify([tool, content]);
  if (first) {
    if (judged(reply, { key_reused: first.asked !== asked }))
      assert.deepEqual(reply, first.reply, "the retry");
    return assert.deepEqual(deedsOf(call), [], "what a retry did");
  }
  TOOLS[tool](model, person, call);
  if (key !== null && reply.ok) model.retries.set(key, { asked, reply });
}

const CALLERS = {
  register,
  recover,
  order,
  inhabit,
  garble: (_model, { reply }) => reply && judged(reply, { bad_arguments: true }),
};

/** `call.reply` is undefined for a call that was refused, and whose refusal a crash swallowed. */
export function checkCall(model, call) {
  if (!call.reply?.ok || call.args.dryRun)
    assert.deepEqual(deedsOf(call), [], "what a refusal or a dry run did");
  CALLERS[call.kind](model, call);
}

export function checkTick(model, { reply, events }) {
  const people = [...model.people.values()];
  if (!judged(reply, { halted: model.halted })) {
    // The simulator follows a refused tick with a recess.
    for (const { turn } of people) turn.spoken = 0;
    return;
  }
  resolveIntents(model, events);
  closeDocket(model, events);
  followSweep(model, events);
  for (const { type, actor } of events)
    if (type === "standing.credited") model.people.get(actor).everFamous = true;
  for (const person of people) {
    if (person.lastPresent === model.tick) person.currency += param(model, "currency_per_tick");
    person.observedAtClose = person.observed;
  }
  model.tick++;
}

export function noteCommit(model) {
  for (const person of model.people.values()) person.durable = person.letters.length;
}

/** How far `observe` has read is saved with each tick, so a crash may repeat the news since the last. */
export function noteRestart(model, crashed) {
  for (const person of model.people.values()) {
    if (crashed) person.observed = person.observedAtClose;
    else person.observedAtClose = person.observed;
  }
}
