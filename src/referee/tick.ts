/** Closing a tick. */
import { blake3 } from "../log/hash.ts";
import { docketRatifications, resolveProposals } from "./docket.ts";
import type { Draft } from "./draft.ts";
import { payIncome } from "./purse.ts";
import { type Refusal, refuse } from "./refusal.ts";
import { dueThrough, release, unreleasedLags, withLag } from "./release.ts";
import { resolveIntents } from "./resolution.ts";
import { ARBITER } from "./rows.ts";
import { sweep } from "./sweep.ts";
import { runTriggers } from "./triggers.ts";

export type TickInput = {
  readonly kind: "tick";
  /** What the last tick committed to. */
  readonly secret: string;
  /** The hash of the next tick's secret. */
  readonly commitment: string;
  readonly at: number;
  /** Ends the world, and releases all that is still sealed. */
  readonly last?: boolean;
};

export type RecessInput = { readonly kind: "recess" };

export const TICK_CLOSED = "tick.closed";

const RULE = "params.tick_seconds";

export function tick(draft: Draft, { secret, commitment, at, last = false }: TickInput): Refusal | undefined {
  const { state } = draft;
  const opening = state.clock;
  if (blake3(secret) !== opening.commitment)
    return refuse("wrong_secret", "That is not the secret committed to.");
  if (opening.halt !== null && !last) return refuse("halted", "A halt freezes ticks.");

  const actFuel = resolveIntents(draft, secret);
  const triggerFuel = runTriggers(draft, secret);
  const { version: triggeredVersion, lags } = state.clock;
  resolveProposals(draft);
  docketRatifications(draft);
  sweep(draft, secret);
  payIncome(draft, secret);
  draft.seal({
    type: "fuel.used",
    actor: ARBITER,
    rule: "constitution.fuel",
    data: { actFuel, triggerFuel },
  });

  // A lag enacted just now is in force from the next tick.
  const schedule = withLag(lags, opening.tick + 1, state.law.params.feed_lag);
  release(draft, last ? opening.tick : dueThrough({ ...state.clock, lags: schedule }));

  const present = state.present.size;
  const { horizon } = state.clock;
  const pending = unreleasedLags(schedule, horizon);
  draft.setClock({ tick: opening.tick + 1, at, commitment, lags: pending, triggeredVersion, ended: last });
  const data = {
    tick: opening.tick,
    at,
    horizon,
    present,
    population: state.population,
    commitment,
    ended: last,
  };
  draft.publish({ type: TICK_CLOSED, actor: ARBITER, rule: RULE, data });
  return undefined;
}

/** A tick's length has passed in a halt. Nothing moves, but everyone may speak afresh. */
export function recess(draft: Draft): Refusal | undefined {
  const { halt, recess } = draft.state.clock;
  if (halt === null) return refuse("not_halted", "The world is not halted.");
  draft.setClock({ recess: recess + 1 });
  draft.publish({ type: "world.recess", actor: ARBITER, rule: RULE, data: {} });
  return undefined;
}
