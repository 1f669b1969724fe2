import { Failure } from "../law/host.ts";
import { AGENT, type Entity, type Value } from "../law/values.ts";
import type { OpenState } from "./open-state.ts";
import type { Identity } from "./rows.ts";
import { standingOf } from "./standing.ts";

/** An agent's read-only fields. They come from its identity, so they are open. */
export const IDENTITY_FIELDS = new Map<string, (state: OpenState, identity: Identity) => Value>([
  ["name", (_state, { name }) => name],
  ["tenure", (_state, { tenure }) => tenure],
  ["fame", (state, identity) => standingOf(state, identity, "fame")],
  ["notoriety", (state, identity) => standingOf(state, identity, "notoriety")],
]);

export function readField(state: OpenState, entity: Entity, field: string): Value {
  if (field === "position" || field === "owner" || field === "id" || field === "type") return entity[field];
  if (Object.hasOwn(entity.fields, field)) return entity.fields[field] as Value;
  const fromIdentity = entity.type === AGENT ? IDENTITY_FIELDS.get(field) : undefined;
  if (fromIdentity === undefined) throw new Failure(`A ${entity.type} has no field \`${field}\`.`);
  return fromIdentity(state, state.identity(entity.id) as Identity);
}
