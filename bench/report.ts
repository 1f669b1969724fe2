/** Judges rows against their targets, and prints them. */
import { count, type Figures, type Row, type Target } from "./row.ts";

/** `value` and `most` are in `unit`. */
type Verdict = {
  readonly value: number;
  readonly most: number;
  readonly unit: string;
  readonly met: boolean;
};

export type Result = Row &
  Figures & {
    /** U, as it was measured beside this row. */
    readonly uUs: number;
    readonly verdict?: Verdict;
    /** Why there are no figures. */
    readonly failure?: string;
  };

function compare(target: Target, result: Result, earlier: readonly Result[]) {
  if ("u" in target) return { value: Number(result.us) / result.uUs, most: target.u, unit: "U" };
  const { figure = "us" } = target;
  if ("most" in target) return { value: Number(result[figure]), most: target.most, unit: "bytes" };
  const other = earlier.find(({ name }) => name === target.of)?.[figure];
  if (other === undefined) return undefined;
  return { value: Number(result[figure]) / other, most: target.times, unit: "times" };
}

/** A row whose fellow was filtered out gets no verdict. */
export function judge(result: Result, earlier: readonly Result[]): Result {
  const compared = result.target && compare(result.target, result, earlier);
  return compared ? { ...result, verdict: { ...compared, met: compared.value <= compared.most } } : result;
}

const rounded = (value: number) => count(Number(value.toPrecision(3)));

/** In the largest of `units` that leaves at least one. Each is a thousand times the one before. */
function scaled(value: number | undefined, units: readonly string[]): string {
  if (value === undefined) return "";
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(value) / 3)));
  return `${rounded(value / 1000 ** power)} ${units[power]}`;
}

const time = (us: number | undefined) => scaled(us, ["µs", "ms", "s"]);
const size = (bytes: number | undefined) => scaled(bytes, ["B", "kB", "MB", "GB"]);

function showVerdict({ value, most, unit, met }: Verdict): string {
  const show = (amount: number) => (unit === "bytes" ? size(amount) : `${rounded(amount)} ${unit}`);
  return `${met ? "met" : "MISSED"}: ${unit === "U" ? "" : `${show(value)} `}${met ? "≤" : ">"} ${show(most)}`;
}

const COLUMNS: readonly (readonly [title: string, width: number, cell: (result: Result) => string])[] = [
  ["Row", 66, ({ name }) => name],
  ["Per", 10, ({ per }) => per],
  ["Time", 8, ({ us }) => time(us)],
  ["U", 8, ({ us, uUs }) => (us === undefined ? "" : rounded(us / uUs))],
  ["CPU", 8, ({ cpuUs }) => time(cpuUs)],
  ["p50", 8, ({ p50Ms }) => time(p50Ms && 1000 * p50Ms)],
  ["p99", 8, ({ p99Ms }) => time(p99Ms && 1000 * p99Ms)],
  ["Reply", 8, ({ replyBytes }) => size(replyBytes)],
  ["Memory", 8, ({ memoryBytes }) => size(memoryBytes)],
  ["Disk", 8, ({ diskBytes }) => size(diskBytes)],
  ["Target", 16, ({ verdict }) => (verdict ? showVerdict(verdict) : "")],
  ["Note", 0, ({ note = "", failure }) => (failure ? `NOT MEASURED: ${failure}` : note)],
];

export const HEADING = COLUMNS.map(([title, width]) => title.padEnd(width)).join("  ");

export function showResult(result: Result): string {
  return COLUMNS.map(([, width, cell]) => cell(result).padEnd(width))
    .join("  ")
    .trimEnd();
}

export function showSummary(results: readonly Result[]): string {
  const met = results.filter(({ verdict }) => verdict?.met).length;
  const missed = results.filter(({ verdict }) => verdict?.met === false).length;
  const failed = results.filter(({ failure }) => failure).length;
  const units = results.map(({ uUs }) => uUs);
  const unit = `U lay between ${time(Math.min(...units))} and ${time(Math.max(...units))}.`;
  return `${results.length} rows: ${met} targets met, ${missed} missed, ${failed} rows not measured. ${unit}`;
}
