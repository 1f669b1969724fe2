/**
 * Room in a tick's record. A close logs everything at once, so each kind of work has a bound that no
 * population and no law can push it past.
 */
import { Failure } from "../law/host.ts";
import { LIMITS } from "../law/limits.ts";
import type { Draft } from "./draft.ts";
import type { Allowance } from "./fuel.ts";

/** What one actor or one trigger may use of a tick. */
export type Share = Allowance & { bytes: number };

export const OUT_OF_ROOM = new Failure("It is more than its share of this tick's record can hold.", "fuel");

/** Law pays nothing for the length of a reason that it spells out. */
export function loggedReason({ reason }: Failure, most = 1000): string {
  return reason.slice(0, most).toWellFormed();
}

/** Does the work if the share can hold what it logs. If not, nothing is done and the share is spent. */
export function withinShare(draft: Draft, share: Share, work: () => void): boolean {
  const before = draft.bytes;
  const fits = share.bytes > 0 && draft.sealsWithin(share.bytes, work);
  share.bytes = fits ? share.bytes - (draft.bytes - before) : 0;
  return fits;
}

/** For the referee's own work of one kind. The function does each piece while there is room, and says if it did. */
export function upkeep(draft: Draft, pieces = Number.POSITIVE_INFINITY): (work: () => void) => boolean {
  let bytes = LIMITS.upkeepBytesPerTick;
  return (work) => {
    if (pieces-- <= 0 || bytes <= 0) return false;
    const before = draft.bytes;
    work();
    bytes -= draft.bytes - before;
    return true;
  };
}
