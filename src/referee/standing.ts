/** Fame and notoriety. They are open, and change only how an inhabitant is seen and heard. */
import type { JsonObject } from "../log/json.ts";
import { decayed, whole } from "./decay.ts";
import type { Draft } from "./draft.ts";
import type { OpenState, When } from "./open-state.ts";
import type { Identity, StandingKind } from "./rows.ts";

export const STANDING_KINDS = ["fame", "notoriety"] as const;

const MOST_MILLI = 1_000_000;

function milliNow({ law, clock }: When, identity: Identity, kind: StandingKind): number {
  const milli = kind === "fame" ? identity.fameMilli : identity.notorietyMilli;
  return milli && decayed(milli, law.params[`${kind}_decay_permille`], clock.tick - identity.standingTick);
}

export function standingOf(state: When, identity: Identity, kind: StandingKind): number {
  return whole(milliNow(state, identity, kind));
}

export function isRenowned(state: OpenState, identity: Identity): boolean {
  return STANDING_KINDS.some(
    (kind) => standingOf(state, identity, kind) >= state.law.params.renown_threshold,
  );
}

/** Adds to an identity's standing. The event is the ledger's line, and `cause` cites what earned it. */
export function credit(
  draft: Draft,
  id: string,
  kind: StandingKind,
  milli: number,
  rule: string,
  cause: JsonObject,
) {
  const { state } = draft;
  const identity = state.tables.identities.get(id);
  if (identity === undefined || milli === 0) return;
  const total = (of: StandingKind) =>
    Math.min(MOST_MILLI, milliNow(state, identity, of) + (of === kind ? milli : 0));
  const standing = {
    fameMilli: total("fame"),
    notorietyMilli: total("notoriety"),
    standingTick: state.clock.tick,
  };
  draft.put("identities", id, { ...identity, ...standing });
  draft.publish({ type: "standing.credited", actor: id, rule, data: { kind, milli, cause } });
}
