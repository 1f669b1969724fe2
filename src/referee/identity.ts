/** Registering, naming and presence. Credentials are the vault's business: the log says only that they changed. */

import type { EntityType } from "../law/law.ts";
import { excerpt } from "../law/quote.ts";
import { ANCHOR_REACH, type Anchor, nearestCell } from "../law/space.ts";
import { AGENT, type Value, type Vec } from "../law/values.ts";
import { drawFrom } from "../log/hash.ts";
import type { Draft } from "./draft.ts";
import type { OpenState } from "./open-state.ts";
import { type Refusal, refuse } from "./refusal.ts";
import { ARBITER, type Identity, STEWARD } from "./rows.ts";
import type { State } from "./state.ts";
import { nearestWhere } from "./vacancy.ts";
import { weightMilliNow } from "./weight.ts";

export type RegisterInput = { readonly kind: "register"; readonly id: string };
export type NameInput = {
  readonly kind: "name";
  readonly identity: string;
  readonly name: string;
  readonly entropy: string;
};
export type PresenceInput = { readonly kind: "presence"; readonly identity: string };
export type CredentialInput = {
  readonly kind: "credential";
  readonly identity: string;
  readonly event: "session_minted" | "session_revoked" | "recovered";
};

const RULE = "constitution.identity";

export const UNNAMED = refuse("unnamed", "You have no name yet, and so no body. Call whoami with `name`.");

export function register(draft: Draft, { id }: RegisterInput): Refusal | undefined {
  const { tables, clock } = draft.state;
  if (tables.identities.has(id)) return refuse("id_taken", "That id is taken. Try again.");
  draft.put("identities", id, {
    id,
    name: null,
    arrival: null,
    arrivedTick: null,
    tenure: 1,
    lastPresent: clock.tick,
    weightMilli: 1000,
    fameMilli: 0,
    notorietyMilli: 0,
    standingTick: clock.tick,
    repairTick: null,
  });
  draft.publish({ type: "identity.registered", actor: id, rule: RULE, data: {} });
  return undefined;
}

/** Why a newcomer cannot take a name, if it cannot. */
export function checkName(state: OpenState, given: string): Refusal | undefined {
  const name = given.trim();
  if (!/^[A-Za-z0-9 _.-]{1,32}$/.test(name)) {
    return refuse(
      "bad_name",
      `A name is 1 to 32 ASCII letters, digits, spaces, "_", "." or "-", and ${excerpt(given)} is not.`,
    );
  }
  if ([ARBITER, STEWARD].includes(name.toLowerCase()) || state.identity(name)) {
    return refuse(
      "name_taken",
      `The name ${excerpt(name)} is taken. Choose another. If it is yours, do not register again: use your session token, or mint one from your root. If you registered it but never saw the answer, repeat that call with the same ticket. Without one, it cannot be restored: register under another name.`,
    );
  }
  return undefined;
}

/** Fills one nexus to a crowd, then the next. When all are crowded, it spreads newcomers around them in turn. */
function arrivalCell(state: State, entropy: string): Vec {
  const { space, params } = state.law;
  const nexuses = space.anchors.filter((anchor) => anchor.class === "nexus");
  const crowds = Math.floor(state.population / params.arrival_crowd);
  const { centre } = nexuses[crowds % nexuses.length] as Anchor;
  let reach = ANCHOR_REACH;
  if (crowds >= nexuses.length) {
    do reach++;
    while ((2 * reach + 1) ** 3 * nexuses.length < 3 * state.population);
  }
  const along = (axis: keyof Vec) =>
    centre[axis] - reach + (drawFrom(`${entropy}/${axis}`) % (2 * reach + 1));
  const drawn = nearestCell(space, { x: along("x"), y: along("y"), z: along("z") });
  const vacant = (cell: Vec) => !state.entities.hasSolid(cell);
  // Bodies share a cell only if law has filled every cell nearby: no vote may keep a newcomer out.
  return vacant(drawn)
    ? drawn
    : (nearestWhere(space, reach === ANCHOR_REACH ? centre : drawn, vacant) ?? drawn);
}

export function name(draft: Draft, { identity: id, name: given, entropy }: NameInput): Refusal | undefined {
  const { state } = draft;
  const { law, clock } = state;
  const identity = state.identity(id) as Identity;
  if (identity.name !== null)
    return refuse("already_named", `You are ${excerpt(identity.name)}, and a name is permanent.`);
  const refusal = checkName(state, given);
  if (refusal) return refusal;

  const position = arrivalCell(state, entropy);
  const arrival = state.population + 1;
  draft.put("identities", id, { ...identity, name: given.trim(), arrival, arrivedTick: clock.tick });
  if (arrival === law.params.quorum_floor) draft.setClock({ quorumTick: clock.tick });
  draft.publish({ type: "identity.arrived", actor: id, rule: RULE, data: { name: given.trim(), arrival } });

  const fields: Record<string, Value> = {};
  for (const [field, { initial }] of (law.types.get(AGENT) as EntityType).fields) fields[field] = initial;
  fields.currency = law.params.founding_grant;
  draft.put("entities", id, { id, type: AGENT, position, owner: id, fields, version: law.version });
  draft.put("turns", id, {
    tick: clock.tick,
    budget: law.params.action_budget,
    intents: 0,
    spoken: 0,
    recess: clock.recess,
  });
  draft.seal({ type: "body.appeared", actor: id, rule: RULE, data: { position }, to: [id] });
  return undefined;
}

export function presence(draft: Draft, { identity: id }: PresenceInput): Refusal | undefined {
  const { state } = draft;
  const identity = state.identity(id) as Identity;
  const { tick } = state.clock;
  if (identity.lastPresent === tick)
    return refuse("already_present", "You are already present in this tick.");
  const weightMilli = Math.min(weightMilliNow(state, identity) + 1000, state.law.params.weight_cap * 1000);
  draft.put("identities", id, { ...identity, tenure: identity.tenure + 1, lastPresent: tick, weightMilli });
  draft.publish({ type: "identity.present", actor: id, rule: "constitution.presence", data: {} });
  return undefined;
}

export function credential(draft: Draft, { identity, event }: CredentialInput): undefined {
  draft.publish({ type: `credential.${event}`, actor: identity, rule: RULE, data: {} });
}
