/** Work is counted in steps and rows, never in time, so that every replay runs out at the same place. */
import { Failure } from "../law/host.ts";
import type { Entity } from "../law/values.ts";

/** Fuel and creations, shared by the invocations of one actor or one trigger in one tick. */
export type Allowance = { fuel: number; creations: number };

export const OUT_OF_FUEL = new Failure(
  "It ran out of fuel. `rules` with path `limits` gives the bounds.",
  "fuel",
);

/** Starting an invocation, or drawing. */
export const STEP_FUEL = 10;

/** What law logs costs by its size as JSON, which bounds what a tick can add to the log. */
export function sizeFuel(characters: number): number {
  return characters >> 1;
}

export const ROW_FUEL = 40;

/** A notice to one inhabitant, and one that every reader must check whether it heard. */
export const NOTICE_FUEL = { sent: 50, aired: 250 } as const;

/** The characters in all of a row that law can make long. */
export function sizeOf({ fields, revealed }: Entity): number {
  return JSON.stringify(fields).length + (revealed ? JSON.stringify(revealed).length : 0);
}
