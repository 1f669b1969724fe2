/**
 * What the simulator believes about a world. Nothing in this folder imports from src/: it follows
 * docs/world.md, in the plainest way, and takes only the text of the law from the world itself.
 */
import assert from "node:assert/strict";

export function newModel(registry) {
  return {
    registry: new Map(registry),
    genesis: new Map(registry),
    tick: 0,
    halted: false,
    quorumTick: null,
    people: new Map(),
    tokens: new Map(),
    recoveryCodes: new Map(),
    retries: new Map(),
    proposals: [],
    /** The currency of things that are not bodies. */
    hoards: new Map(),
  };
}

export const param = ({ registry }, name) => registry.get(`params.${name}`).value;

export const entriesUnder = ({ registry }, prefix) =>
  [...registry].filter(([path]) => path.startsWith(prefix)).map(([, entry]) => entry);

export const hasHook = (model, when) => entriesUnder(model, "triggers.").some((hook) => hook.when === when);

export const named = (model, name) =>
  [...model.people.values()].find((person) => person.name.toLowerCase() === name.toLowerCase());

export function admit(model, id, name, position) {
  const { tick } = model;
  const person = {
    id,
    name,
    position,
    currency: param(model, "founding_grant"),
    tenure: 1,
    lastPresent: tick,
    weight: 1,
    slack: 0,
    turn: { tick, budget: param(model, "action_budget"), intents: 0, spoken: 0 },
    queue: [],
    repairTick: null,
    everFamous: false,
    /** All the speech that has reached it, and how much of that is on disk, observed, and paged through. */
    letters: [],
    durable: 0,
    observed: 0,
    observedAtClose: 0,
    paged: 0,
    cursor: undefined,
  };
  model.people.set(id, person);
  if (model.people.size === param(model, "quorum_floor")) model.quorumTick = tick;
  return person;
}

function exactWeight(model, person) {
  const missed = Math.max(0, model.tick - person.lastPresent - 1);
  const kept = (1 - param(model, "weight_decay_permille") / 1000) ** missed;
  return Math.min(param(model, "weight_cap"), person.weight * kept);
}

/** The world decays weight in thousandths and rounds down, so it may trail a real number by a little. */
const SLACK_PER_ABSENCE = 0.002;

function weightRange(model, person) {
  const weight = exactWeight(model, person);
  return [Math.round(weight - person.slack - SLACK_PER_ABSENCE), Math.round(weight + 1e-9)];
}

export function checkWeight(model, people, shown, what) {
  const [low, high] = people
    .map((person) => weightRange(model, person))
    .reduce((sum, range) => [sum[0] + range[0], sum[1] + range[1]], [0, 0]);
  assert.ok(low <= shown && shown <= high, `${what} is ${shown}, and should be ${low} to ${high}`);
}

export function attend(model, person) {
  if (person.lastPresent === model.tick) return;
  if (person.lastPresent < model.tick - 1) person.slack += SLACK_PER_ABSENCE;
  person.weight = Math.min(param(model, "weight_cap"), exactWeight(model, person) + 1);
  person.tenure++;
  person.lastPresent = model.tick;
}

/** What is left of its tick. Assign it to `person.turn` to use any. */
export function turnOf(model, { turn }) {
  if (turn.tick === model.tick) return turn;
  const grant = param(model, "action_budget");
  let { budget } = turn;
  for (let tick = turn.tick; tick < model.tick; tick++) {
    budget = grant + Math.min(budget, param(model, "budget_carry_cap"));
  }
  return { tick: model.tick, budget, intents: 0, spoken: 0 };
}

/** Checks a reply against the first reason there is to refuse it. Returns whether it was accepted. */
export function judged(reply, reasons, mayAlsoBe = []) {
  const code = Object.keys(reasons).find((name) => reasons[name]);
  if (code === undefined && mayAlsoBe.includes(reply.code)) return false;
  assert.equal(reply.code, code, `the reply should be ${code ?? "ok"}, and is ${reply.code ?? "ok"}`);
  return reply.ok;
}
