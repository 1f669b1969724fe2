/** What running law may ask of the world. The referee implements it; law knows no other state. */
import type { Law } from "./law.ts";
import type { Entity, Ref, Value, Vec } from "./values.ts";

/**
 * Ends an invocation with a reason, and its transaction rolls back. It is not an `Error`, because
 * failing is ordinary and a stack trace would cost more than the act.
 */
export class Failure {
  constructor(
    readonly reason: string,
    /** `unmet`: a `require` did not hold. `fuel`: none is left. `error`: anything else. */
    readonly kind: "unmet" | "fuel" | "error" = "error",
  ) {}
}

export type Search = {
  readonly type: string;
  /** A cell, and how far from it to look. Null looks any distance. Placeless entities are near nothing. */
  readonly near?: { readonly cell: Vec; readonly within: number | null };
  /** Only entities whose `owner`, or whose ref field, holds this id. */
  readonly holding?: { readonly field: string; readonly id: string };
};

export type Audience = { readonly to: string } | { readonly near: Vec; readonly within: number } | "everyone";

/** Any method may throw a `Failure`. Law lets whatever is thrown pass through it. */
export interface Host {
  readonly law: Law;
  readonly tick: number;
  /** Charges for law's own steps. The host charges for the rows that it finds and writes. */
  burn(fuel: number): void;
  /** A draw from `low` to `high`, both included. */
  random(low: number, high: number): number;

  exists(id: string): boolean;
  /** A built-in or declared field. Fails if the entity is gone, or if its type has no such field. */
  read(ref: Ref, field: string): Value;
  /** Nearest first if `near` is given, and then by id. It is lazy: finish with it before any write. */
  find(search: Search): Iterable<string>;
  /** As many as `find` would give, without visiting them where an index knows. */
  count(search: Search): number;
  /** The nearest cell of the lattice with no solid in it. */
  vacant(cell: Vec): Vec;

  /** Fields left out take their defaults. An `owner` of undefined is the agent behind the invocation. */
  create(type: string, at: Vec | null, fields: Entity["fields"], owner: string | null | undefined): string;
  destroy(id: string): void;
  /** Wraps the cell, then checks the lattice's bounds and the cell's occupancy. */
  move(id: string, to: Vec): void;
  /** Sets `owner` or a declared field, checking the field's bounds. */
  set(id: string, field: string, value: Value): void;
  /** Shows a veiled field's present value to one agent, or to everyone if `to` is null. */
  reveal(id: string, field: string, to: string | null): void;
  emit(text: string, audience: Audience): void;
  /** Names the agent that a trigger acts for, from its `by`. Guards see it, and it owns what is created. */
  actFor(agent: string | null): void;
}
