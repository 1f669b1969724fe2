import { writePart } from "../log/record.ts";
import type { Input, Stepped } from "./step.ts";

/** The bytes of a record's two parts. The writer and the auditor both get them here. */
export function writeParts(seq: number, salt: string, input: Input, { tick, closes, open, sealed }: Stepped) {
  return {
    open: writePart(closes ? { seq, tick, closes } : { seq, tick }, open),
    sealed: writePart({ salt, input }, sealed),
  };
}
