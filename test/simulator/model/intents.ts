/** Queueing intents, and what a tick does with them. */
import assert from "node:assert/strict";
import { inLattice, stepped } from "./geometry.ts";
import { hasHook, judged, param, turnOf } from "./model.ts";

const INTENTS_PER_TICK = 16;

export function reasonsNotToQueue(model, person, count, cost) {
  const { budget, intents } = turnOf(model, person);
  return {
    halted: model.halted,
    too_many_intents: intents + count > INTENTS_PER_TICK,
    over_budget: cost > budget,
  };
}

export function queue(model, person, steps, ids) {
  const turn = turnOf(model, person);
  for (const [index, step] of steps.entries()) {
    const id = ids[index];
    assert.ok(!person.queue.some((other) => other.id === id), `${id} is given out twice`);
    person.queue.push({ ...step, id, after: ids[index - 1] });
    turn.budget -= step.cost;
    turn.intents++;
  }
  person.turn = turn;
}

function cancel(person, intent) {
  person.queue.splice(person.queue.indexOf(intent), 1);
  person.turn.budget += intent.cost;
  const follower = person.queue.find(({ after }) => after === intent.id);
  return follower ? [follower, ...cancel(person, follower)] : [];
}

const isTooFar = (model, delta) =>
  Object.values(delta).some((n) => Math.abs(n) > param(model, "move_step_max"));

export function act(model, person, { args, reply }) {
  if (args.cancel !== undefined) {
    const intent = person.queue.find(({ id }) => id === args.cancel);
    if (!judged(reply, { not_queued: !intent })) return;
    cancel(person, intent);
  } else {
    const steps = args.steps.map((step) => ({
      ...step,
      cost: model.registry.get(`verbs.${step.verb}`)?.cost,
    }));
    const cost = steps.reduce((sum, step) => sum + step.cost, 0);
    const [first] = steps;
    const reasons = {
      unknown_verb: Number.isNaN(cost),
      ...reasonsNotToQueue(model, person, steps.length, cost),
      illegal: person.queue.length === 0 && first.verb === "move" && isTooFar(model, first.args.delta),
    };
    const isHarmless = steps.every(({ verb }) => verb === "wait") && !hasHook(model, "act");
    if (!judged(reply, reasons, isHarmless ? [] : ["illegal"])) return;
    assert.equal(reply.cost, cost, "the cost");
    if (!args.dryRun) queue(model, person, steps, reply.intentIds ?? [reply.intentId]);
  }
  assert.equal(reply.budgetRemaining, turnOf(model, person).budget, "the budget that is left");
}

/** The verbs whose outcome the model works out for itself. Each returns whether it should succeed. */
const FORESEEN = {
  wait: () => true,
  give(model, person, { who, amount }) {
    if (!model.registry.has("verbs.give") || amount > person.currency) return false;
    person.currency -= amount;
    model.people.get(who).currency += amount;
    return true;
  },
  move(model, person, { delta }, { data }) {
    const to = stepped(model, person.position, delta);
    const isThere = ({ position }) => ["x", "y", "z"].every((axis) => position[axis] === to[axis]);
    if (isTooFar(model, delta)) return false;
    if (isThere(person)) return true;
    if (!inLattice(model, to) || [...model.people.values()].some(isThere)) return false;
    // It does not follow the solid things that random law makes.
    if (model.hoards.size > 0 && data.reason?.includes("is occupied")) return false;
    person.position = to;
    return true;
  },
};

/** What random law did has to be taken on trust, except that it can neither make nor lose currency. */
function follow(model, { type, rule, writes }) {
  let minted = 0;
  for (const [table, id, row] of writes) {
    if (table !== "entities") continue;
    const person = model.people.get(id);
    const currency = row?.fields.currency;
    minted += (currency ?? 0) - (person?.currency ?? model.hoards.get(id) ?? 0);
    if (person) Object.assign(person, { currency, position: row.position });
    else if (currency === undefined) model.hoards.delete(id);
    else model.hoards.set(id, currency);
  }
  if (type !== "entity.swept") assert.equal(minted, 0, `the currency that ${rule} made`);
}

export function resolveIntents(model, events) {
  const rounds = new Map([...model.people.values()].flatMap((p) => p.queue.map(({ id }, n) => [id, n])));
  let round = 0;
  const cancelled = [];
  for (const event of events) {
    const { type, actor, data } = event;
    if (type === "trigger.ran") follow(model, event);
    if (type === "intent.cancelled") assert.equal(data.intentId, cancelled.shift()?.id, "the step cancelled");
    if (type !== "intent.done" && type !== "intent.failed") continue;

    const person = model.people.get(actor);
    const intent = person.queue.shift();
    assert.equal(data.intentId, intent?.id, "the actor's next intent");
    assert.ok(rounds.get(intent.id) >= round, `${intent.id} was left out of its round`);
    round = rounds.get(intent.id);
    const done = type === "intent.done";
    if (Object.hasOwn(FORESEEN, intent.verb) && !hasHook(model, "act"))
      assert.equal(
        done,
        FORESEEN[intent.verb](model, person, intent.args, event),
        `whether ${intent.id} works`,
      );
    else if (done) follow(model, event);
    else assert.deepEqual(event.writes, [["intents", intent.id, null]], "what a failed intent wrote");
    const follower = !done && person.queue.find(({ after }) => after === intent.id);
    if (follower) cancelled.push(follower, ...cancel(person, follower));
  }
  const unresolved = [...model.people.values()].flatMap((person) => person.queue);
  assert.deepEqual([...cancelled, ...unresolved], [], "intents without an outcome");
}

export function followSweep(model, events) {
  for (const event of events) if (event.rule === "constitution.sweep") follow(model, event);
  for (const { name, position } of model.people.values())
    assert.ok(inLattice(model, position), `${name} is outside the lattice`);
}
