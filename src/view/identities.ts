import type { When } from "../referee/open-state.ts";
import type { Identity } from "../referee/rows.ts";
import { standingOf } from "../referee/standing.ts";
import { weightOf } from "../referee/weight.ts";

/** All that is public about an identity. */
export function showIdentity(state: When, identity: Identity) {
  const { id, name, arrival, arrivedTick, tenure, lastPresent } = identity;
  const epithet = state.law.text(`epithets.${id}`);
  return {
    identityId: id,
    name,
    tenure,
    weight: weightOf(state, identity),
    fame: standingOf(state, identity, "fame"),
    notoriety: standingOf(state, identity, "notoriety"),
    epithets: epithet === null ? [] : [epithet],
    founder: arrival === 1,
    arrivedTick,
    lastPresent,
  };
}
