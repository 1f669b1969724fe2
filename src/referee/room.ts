/**
 * Room in a tick's record. A close logs everything at once, so each kind of work has a bound that no
 * population and no law can push it past.
 */
import { Failure } from "../law/host.ts";
import { LIMITS } from "../law/limits.ts";
import type { Draft } from "./draft.ts";
import type { Allowance } from "./fuel.ts";

/** What one actor or one trigger may use of a tick. */
export type Share = Allowance & { characters: number };

export const OUT_OF_ROOM = new Failure("It is more than its share of this tick's record can hold.", "fuel");

/** Does the work if the share can hold what it logs. If not, nothing is done and the share is spent. */
export function withinShare(draft: Draft, share: Share, work: () => void): boolean {
  const before = draft.characters;
  const fits = share.characters > 0 && draft.sealsWithin(share.characters, work);
  share.characters = fits ? share.characters - (draft.characters - before) : 0;
  return fits;
}

/** For the referee's own work of one kind. The function does each piece while there is room, and says if it did. */
export function upkeep(draft: Draft, pieces = Number.POSITIVE_INFINITY): (work: () => void) => boolean {
  let characters = LIMITS.upkeepCharactersPerTick;
  return (work) => {
    if (pieces-- <= 0 || characters <= 0) return false;
    const before = draft.characters;
    work();
    characters -= draft.characters - before;
    return true;
  };
}
