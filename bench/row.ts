/** What a row of the benchmark is, and what a suite of rows is given. */
import type { BuiltWorld, WorldSpec } from "./worlds.ts";

export type Figures = {
  /** Wall time for each `per`. Targets are judged by this. */
  readonly us?: number;
  /** Processor time for each `per`, on all threads of the process that does the work. */
  readonly cpuUs?: number;
  readonly p50Ms?: number;
  readonly p99Ms?: number;
  readonly memoryBytes?: number;
  readonly diskBytes?: number;
  readonly replyBytes?: number;
  readonly note?: string;
};

/** The most that a row may cost: in U, as a multiple of an earlier row's figure, or outright. */
export type Target =
  | { readonly u: number }
  | { readonly times: number; readonly of: string; readonly figure?: "us" | "memoryBytes" }
  | { readonly most: number; readonly figure: "memoryBytes" | "diskBytes" };

export type Row = {
  readonly name: string;
  /** The unit of work, such as "call" or "event". */
  readonly per: string;
  readonly target?: Target;
};

export type Bench = {
  /** Small worlds and short runs, for a look. */
  readonly quick: boolean;
  readonly seed: string;
  /** Measures and reports a row, unless the filter leaves it out. So build what it needs inside `measure`. */
  row(row: Row, measure: () => Promise<Figures>): Promise<void>;
  /** Built once and shared between rows, so leave it as it is. */
  world(spec: WorldSpec): Promise<BuiltWorld>;
  /** A copy of that world, to write to. */
  copy(spec: WorldSpec): Promise<BuiltWorld>;
  /** A path that does not exist yet. It is removed when the suite ends, as copies are. */
  scratch(): string;
};

/** Rows that share servers and scratch folders. */
export type Suite = (bench: Bench) => Promise<void>;

export function percentiles(samplesMs: readonly number[]): { p50Ms: number; p99Ms: number } {
  const sorted = Float64Array.from(samplesMs).sort();
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1] as number;
  return { p50Ms: at(0.5), p99Ms: at(0.99) };
}

/** Times work done in this process. `work` returns how many units it did. */
export async function timed(work: () => number | Promise<number>): Promise<{ us: number; cpuUs: number }> {
  const [cpu, began] = [process.cpuUsage(), performance.now()];
  const units = await work();
  const us = (1000 * (performance.now() - began)) / units;
  const { user, system } = process.cpuUsage(cpu);
  return { us, cpuUs: (user + system) / units };
}

export const count = (value: number): string => value.toLocaleString("en");
