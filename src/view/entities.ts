/** How an entity is shown to one viewer. */
import type { Law } from "../law/law.ts";
import { clip } from "../law/quote.ts";
import { AGENT, type Entity, type Value } from "../law/values.ts";
import type { OpenState } from "../referee/open-state.ts";
import { isVeiledFrom } from "../referee/perception.ts";
import { isRenowned } from "../referee/standing.ts";

/** Null is the public, looking at a released tick. Release lifts every veil. */
export type Viewer = string | null;

/** Texts in a list are cut to this. `inspect` gives them whole. */
const LISTED_TEXT = 400;

/** An inhabitant goes by name only once it is famous or notorious. */
export function renownedName(state: OpenState, id: string): string | undefined {
  const identity = state.tables.identities.get(id);
  return identity?.name && isRenowned(state, identity) ? identity.name : undefined;
}

export function visibleFields(law: Law, viewer: Viewer, entity: Entity): Record<string, Value> {
  const fields: Record<string, Value> = {};
  for (const name in entity.fields) {
    if (viewer === null || !isVeiledFrom(law, viewer, entity, name))
      fields[name] = entity.fields[name] as Value;
  }
  return fields;
}

export type Listed = Pick<Entity, "id" | "type" | "position" | "fields"> & {
  readonly distance: number | null;
  readonly owner?: string | null;
};

export function listEntity(
  state: OpenState,
  viewer: Viewer,
  entity: Entity,
  distance: number | null,
): Listed {
  const { id, type, position } = entity;
  const fields = visibleFields(state.law, viewer, entity);
  for (const name in fields) {
    const value = fields[name];
    if (typeof value === "string") fields[name] = clip(value, LISTED_TEXT);
  }
  if (type !== AGENT) return { id, type, position, distance, owner: entity.owner, fields };
  const name = renownedName(state, id);
  return { id, type, position, distance, fields: name === undefined ? fields : { name, ...fields } };
}
