/** Work is counted in steps and rows, never in time, so that every replay runs out at the same place. */
import { Failure } from "../law/host.ts";
import type { Entity } from "../law/values.ts";

/** Fuel and creations, shared by the invocations of one actor or one trigger in one tick. */
export type Allowance = { fuel: number; creations: number };

export const OUT_OF_FUEL = new Failure(
  "It ran out of fuel. `rules` with path `limits` gives the bounds.",
  "fuel",
);

/** Starting an invocation, drawing, or sending a notice. */
export const STEP_FUEL = 10;

export function textFuel(text: string): number {
  return text.length >> 3;
}

export const ROW_FUEL = 40;

/** Writing a row costs by its size, which bounds what a tick can add to the log. */
export function rowFuel({ fields }: Entity): number {
  let fuel = ROW_FUEL;
  for (const name in fields) {
    const value = fields[name];
    fuel += typeof value === "string" ? 2 + textFuel(value) : 2;
  }
  return fuel;
}
