/** When sealed ticks become public. They do so in order, each after the longest lag in force during it. */
import { RELEASED } from "../log/record.ts";
import type { Draft } from "./draft.ts";
import { ARBITER, type Clock } from "./rows.ts";
import { creditDeeds } from "./witnesses.ts";

/** The data of a release event: the ticks whose sealed parts it makes public. */
export type Release = { readonly from: number; readonly through: number };

function lagAt(lags: Clock["lags"], tick: number): number {
  return (lags.findLast(([from]) => from <= tick) as Clock["lags"][number])[1];
}

/** The schedule with `lag` applying from `tick` on. */
export function withLag(lags: Clock["lags"], tick: number, lag: number): Clock["lags"] {
  return lagAt(lags, tick) === lag ? lags : [...lags.filter(([from]) => from < tick), [tick, lag]];
}

/** A lag that changes in the middle of a tick may lengthen that tick's, but never shorten it. */
export function withLagAtLeast({ lags, tick }: Clock, lag: number): Clock["lags"] {
  return withLag(lags, tick, Math.max(lag, lagAt(lags, tick)));
}

/** The schedule without the part that applied only to released ticks. */
export function unreleasedLags(lags: Clock["lags"], horizon: number | null): Clock["lags"] {
  return lags.slice(lags.findLastIndex(([from]) => from <= (horizon ?? -1) + 1));
}

/** The newest tick that is due for release when the open one closes. */
export function dueThrough({ horizon, lags, tick }: Clock): number {
  let through = horizon ?? -1;
  while (through < tick && through + 1 + lagAt(lags, through + 1) <= tick) through++;
  return through;
}

export function release(draft: Draft, through: number): void {
  const from = (draft.state.clock.horizon ?? -1) + 1;
  if (through >= from) {
    draft.setClock({ horizon: through });
    const data: Release = { from, through };
    draft.publish({ type: RELEASED, actor: ARBITER, rule: "params.feed_lag", data });
  }
  creditDeeds(draft);
}
