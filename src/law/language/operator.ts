/** What a row of the operator table holds. */
import type { Site } from "../site.ts";
import type { Run, Scope } from "./scope.ts";
import type { Term } from "./term.ts";
import type { Type } from "./types.ts";

export type Operator = {
  readonly signature: string;
  readonly doc?: string;
  /** The fewest and the most operands. */
  readonly arity: readonly [number, number];
  /** Fuel beyond the one that every operator costs. */
  readonly fuel?: number;
  readonly draws?: true;
  /** Checks the operands' types, and gives the result's. */
  compile(context: { scope: Scope; site: Site }, ...operands: Term[]): { type: Type; run: Run };
  /** An infix or worded form, bracketed when nested. Without one it reads `name(a, b)`. */
  render?(...operands: string[]): string;
};

export type Operators = Readonly<Record<string, Operator>>;

export const MANY = Infinity;

export function infix(word: string): (...operands: string[]) => string {
  return (...operands) => operands.join(` ${word} `);
}
