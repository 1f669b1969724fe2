import { writeLine } from "../log/record.ts";
import type { Input, Stepped } from "./step.ts";

/** The bytes of a record's two parts. The writer and the auditor both get them here. */
export function writeParts(seq: number, salt: string, input: Input, { tick, closes, lines }: Stepped) {
  return {
    open: writeLine(closes ? { seq, tick, closes } : { seq, tick }) + lines.open,
    sealed: writeLine({ salt, input }) + lines.sealed,
  };
}
