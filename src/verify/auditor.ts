/** Runs every released input through the referee again, and compares the bytes. */
import { eventsOf, headOf, LogError, type LogRecord, type SealedHead } from "../log/record.ts";
import { ONLY } from "../log/tables.ts";
import { EPOCH } from "../referee/origin.ts";
import { writeParts } from "../referee/parts.ts";
import type { WorldRow } from "../referee/rows.ts";
import { State } from "../referee/state.ts";
import { type Input, step } from "../referee/step.ts";

const SETS_EPOCH: ReadonlySet<unknown> = new Set(["genesis", "fork", "epoch"]);

/** Where two texts first differ, as a line number from 1. */
function firstDifference(a: string, b: string): number {
  const others = b.split("\n");
  return a.split("\n").findIndex((line, index) => line !== others[index]) + 1;
}

export class Auditor {
  audited = 0;
  /** Records by another epoch's referee, whose writes are taken on trust. */
  folded = 0;
  private epoch: number | undefined;

  /** To resume, give it every table as of the last record that was audited. */
  constructor(private readonly state = new State()) {
    this.epoch = state.tables.world.get(ONLY)?.epoch;
  }

  /** Takes the next record, which must have its sealed part. Throws a `LogError` if the law does not give it. */
  add(record: LogRecord & { readonly sealed: string }): void {
    try {
      const { salt, input } = headOf<SealedHead>(record.sealed);
      if (SETS_EPOCH.has(input.kind)) this.epoch = epochSetBy(record);
      if (this.epoch === EPOCH) this.replay(record, salt, input as Input);
      else this.trust(record);
    } catch (error) {
      if (error instanceof LogError) throw error;
      throw new LogError(record.seq, `the referee cannot run its input: ${(error as Error).message}`);
    }
  }

  private replay(record: LogRecord & { readonly sealed: string }, salt: string, input: Input): void {
    const stepped = step(this.state, input);
    if (!stepped.ok) throw new LogError(record.seq, `the law refuses its input: ${stepped.reason}`);
    const expected = writeParts(record.seq, salt, input, stepped);
    for (const part of ["open", "sealed"] as const) {
      if (expected[part] === record[part]) continue;
      const line = firstDifference(expected[part], record[part]);
      throw new LogError(record.seq, `line ${line} of its ${part} part is not what the law gives`);
    }
    this.audited++;
  }

  private trust({ open, sealed }: LogRecord & { readonly sealed: string }): void {
    for (const { writes } of [...eventsOf(open), ...eventsOf(sealed)])
      for (const write of writes) this.state.write(write);
    this.folded++;
  }
}

function epochSetBy({ open }: LogRecord): number | undefined {
  const write = eventsOf(open)
    .flatMap(({ writes }) => writes)
    .find(([table]) => table === "world");
  return (write?.[2] as WorldRow | undefined)?.epoch;
}
