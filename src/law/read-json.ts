/** Takes in a bill or a scenario from outside, within bounds. */
import { bytesOf, type Json } from "../log/json.ts";
import { LIMITS } from "./limits.ts";
import type { Site } from "./site.ts";

/** Deep enough for the deepest expression inside nested queries, and far too shallow to exhaust the stack. */
const MAX_DEPTH = 4 * LIMITS.expressionDepth;

/** Stops as soon as the value is too big or too deep, so that nothing later has to fear it. */
function whyUnreadable(bill: unknown, noun: string): string | undefined {
  const tooBig = `A ${noun} is at most ${LIMITS.billBytes} bytes of JSON.`;
  let room = LIMITS.billBytes;
  function visit(value: unknown, depth: number): string | undefined {
    room -= typeof value === "string" ? value.length + 1 : 1;
    if (room < 0) return tooBig;
    if (typeof value === "number") return Number.isFinite(value) ? undefined : "A number is too large.";
    if (value === null || ["string", "boolean", "undefined"].includes(typeof value)) return undefined;
    if (typeof value !== "object") return `A ${noun} must be JSON.`;
    if (depth > MAX_DEPTH) return `A ${noun} nests at most ${MAX_DEPTH} deep.`;
    for (const item of Array.isArray(value) ? value : Object.entries(value).flat()) {
      const why = visit(item, depth + 1);
      if (why) return why;
    }
    return undefined;
  }
  const why = visit(bill, 1);
  return why ?? (bytesOf(bill ?? null) > LIMITS.billBytes ? tooBig : undefined);
}

/** A copy that is plain JSON of a bounded size and depth, or undefined once that is reported. */
export function readJson(value: unknown, noun: string, site: Site): Json | undefined {
  const why = whyUnreadable(value, noun);
  return why ? site.report(why) : JSON.parse(JSON.stringify(value ?? null));
}
