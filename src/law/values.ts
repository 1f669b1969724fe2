/** The values that law computes with, and the entities that hold them. */

export type Vec = { readonly x: number; readonly y: number; readonly z: number };

/** A reference is the entity's id, or null. */
export type Value = null | boolean | number | string | Vec;

/** One row of the sealed `entities` table. Rows are never changed in place. */
export type Entity = {
  /** `<type>:<hex>`. A body has its identity's id. */
  readonly id: string;
  readonly type: string;
  readonly position: Vec | null;
  readonly owner: string | null;
  readonly fields: { readonly [name: string]: Value };
  /** For each revealed field, the agents who may see its present value. `*` is everyone. */
  readonly revealed?: { readonly [field: string]: readonly string[] };
  /** The registry version at its last write. A type or field introduced since then is new to it. */
  readonly version: number;
};

/** A live entity by its id, or a row frozen as it was (a guard's `before`). */
export type Ref = string | Entity;

export const AGENT = "agent";
export const ANCHOR = "anchor";

export function idOf(ref: Ref): string {
  return typeof ref === "string" ? ref : ref.id;
}

/** Ids begin with their type, so a reference's type is known without reading anything sealed. */
export function typeOfId(id: string): string {
  return id.slice(0, id.indexOf(":"));
}
