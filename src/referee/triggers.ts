/** Runs the triggers that are due at a tick's close. Each run is its own transaction, and fails alone. */
import type { Failure } from "../law/host.ts";
import type { Bindings, Trigger } from "../law/law.ts";
import { LIMITS } from "../law/limits.ts";
import { compareText } from "../log/json.ts";
import { sendNotices } from "./changes.ts";
import type { Draft } from "./draft.ts";
import { Invocation } from "./invocation.ts";
import { runTrigger, transact } from "./perform.ts";
import { loggedReason, OUT_OF_ROOM, type Share, withinShare } from "./room.ts";
import { inTurn, passTurn } from "./rota.ts";
import { ARBITER } from "./rows.ts";
import type { State } from "./state.ts";

type Run = { readonly subject: string; readonly bindings: Bindings };
type Job = { readonly trigger: Trigger; readonly runs: readonly Run[] };

/** As much of a reason as is logged once a share is spent. */
const BRIEF_REASON = 80;

const ONCE: readonly Run[] = [{ subject: "", bindings: {} }];

/** Every trigger that has a claim on this tick's fuel, in running order. */
function dueJobs(state: State): Job[] {
  const { tick, triggeredVersion } = state.clock;
  const { triggers, entries } = state.law;
  const arrivals = [...state.present]
    .filter((id) => state.identity(id)?.arrivedTick === tick)
    .sort()
    .map((self) => ({ subject: self, bindings: { self } }));
  const speech = [...state.tables.intents.values()]
    .sort((a, b) => compareText(a.actor, b.actor) || a.number - b.number)
    .flatMap((said) =>
      said.kind === "speech" ? { subject: said.id, bindings: { self: said.actor, text: said.text } } : [],
    );
  const jobs = (due: readonly Trigger[], runs: readonly Run[]) => due.map((trigger) => ({ trigger, runs }));
  const order = ({ trigger }: Job) => Number(entries.get(`triggers.${trigger.id}`)?.order);
  const enacted = triggers.enact.filter(({ since }) => since > triggeredVersion);
  const ticking = triggers.tick.filter(({ every }) => tick % every === 0);
  const others = [
    ...jobs(triggers.arrive, arrivals),
    ...jobs(triggers.speak, speech),
    ...jobs(ticking, ONCE),
  ];
  return [...jobs(enacted, ONCE), ...others.sort((a, b) => order(a) - order(b))];
}

function runJob(draft: Draft, secret: string, { trigger, runs: given }: Job, share: Share): void {
  const rule = `triggers.${trigger.id}`;
  let first: { subject: string; failure: Failure } | undefined;
  let failures = 0;
  const note = (subject: string, failure: Failure | null) => {
    if (failure === null) return;
    first ??= { subject, failure };
    failures++;
  };

  let matches: readonly string[] = [];
  const { subjects } = trigger;
  if (subjects !== null) {
    const lister = new Invocation(draft, share, secret, "each").unbounded();
    lister.rule = rule;
    const list = () => {
      matches = inTurn(draft.state, rule, subjects(lister));
    };
    note("", transact(draft, lister, list));
  }

  let unserved: string | null = null;
  const isSpent = () => share.fuel === 0 || share.bytes === 0;
  const attempt = (subject: string, bindings: Bindings): Failure | null => {
    const invocation = new Invocation(draft, share, secret, subject);
    let failure: Failure | null = null;
    const run = () => {
      failure = transact(draft, invocation, () => runTrigger(invocation, trigger, bindings));
      if (failure !== null) return;
      if (draft.hasUnloggedWrites)
        draft.seal({ type: "trigger.ran", actor: ARBITER, rule, data: { subject } });
      sendNotices(draft, invocation, rule, null);
    };
    if (!withinShare(draft, share, run)) failure = OUT_OF_ROOM;
    if (failure === null) share.creations -= invocation.created;
    else if (isSpent() || invocation.created >= share.creations) unserved ??= subject;
    return failure;
  };

  const runs = subjects === null ? given : matches.map((subject) => ({ subject, bindings: { subject } }));
  for (const { subject, bindings } of runs) {
    let failure = attempt(subject, bindings);
    if (failure !== null && failure.kind !== "fuel" && trigger.recovers)
      failure = attempt(subject, { ...bindings, reason: failure.reason });
    note(subject, failure);
    if (failure !== null && isSpent()) break;
  }
  if (matches.length > 0) passTurn(draft, rule, matches, unserved);
  if (first === undefined) return;
  // One line however many failed, so that a broken law cannot flood the log.
  const { subject, failure } = first;
  const report = (reason: string) =>
    draft.seal({ type: "trigger.failed", actor: ARBITER, rule, data: { subject, reason, failures } });
  if (!withinShare(draft, share, () => report(loggedReason(failure))))
    report(loggedReason(failure, BRIEF_REASON));
}

/** Returns the fuel that it used. */
export function runTriggers(draft: Draft, secret: string): number {
  const jobs = dueJobs(draft.state);
  const fuel = Math.min(LIMITS.fuelPerTrigger, Math.floor(LIMITS.triggerFuelPerTick / jobs.length));
  const creations = Math.floor(LIMITS.creationsPerTick / jobs.length);
  const bytes = Math.floor(LIMITS.bytesPerTick / jobs.length);
  let used = 0;
  for (const job of jobs) {
    const share = { fuel, creations, bytes };
    runJob(draft, secret, job, share);
    used += fuel - share.fuel;
  }

  const heard = [...draft.state.tables.intents.keys()].sort();
  for (const id of heard) draft.put("intents", id, null);
  if (heard.length > 0)
    draft.seal({ type: "speech.handled", actor: ARBITER, rule: "constitution.speech", data: {} });
  return used;
}
