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
  return rewritten(row, row.version, { fields, revealed });
}

type Changes = Partial<Pick<Entity, "position" | "owner" | "fields" | "revealed">>;

/** Every row is made with its keys in one order, and without `revealed` when that is empty, as it nearly always is. */
export function rewritten(row: Entity, version: number, changes: Changes = {}): Entity {
  const { id, type } = row;
  const {
    position = row.position,
    owner = row.owner,
    fields = row.fields,
    revealed = row.revealed,
  } = changes;
  return revealed === undefined || Object.keys(revealed).length === 0
    ? { id, type, position, owner, fields, version }
    : { id, type, position, owner, fields, version, revealed };
}
