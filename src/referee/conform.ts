import type { EntityType, Law } from "../law/law.ts";
import type { Entity, Value } from "../law/values.ts";
import { own } from "../log/json.ts";

function conforms(row: Entity, type: EntityType): boolean {
  if (Object.keys(row.fields).length !== type.fields.size) return false;
  for (const field of type.fields.values()) if (field.since > row.version) return false;
  return true;
}

/**
 * A stored row as the law sees it: new fields at their defaults, removed ones gone, or null if its
 * type was removed. So an enactment need not rewrite every row at once; the sweep catches them up.
 */
export function conform(row: Entity, law: Law): Entity | null {
  if (row.version === law.version) return row;
  const type = law.types.get(row.type);
  if (type === undefined || type.since > row.version) return null;
  if (conforms(row, type)) return row;

  const fields: Record<string, Value> = {};
  const revealed: Record<string, readonly string[]> = {};
  for (const [name, field] of type.fields) {
    const kept = field.since <= row.version;
    fields[name] = kept ? (row.fields[name] as Value) : field.initial;
    const audience = kept ? own(row.revealed ?? {}, name) : undefined;
    if (audience) revealed[name] = audience;
  }
  return withRevealed({ ...row, fields }, revealed);
}

/** Leaves `revealed` out when it is empty, which it is for nearly every row. */
export function withRevealed(row: Entity, revealed: NonNullable<Entity["revealed"]>): Entity {
  const { revealed: _, ...rest } = row;
  return Object.keys(revealed).length > 0 ? { ...rest, revealed } : rest;
}
