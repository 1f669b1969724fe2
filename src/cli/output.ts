/** What commands print. Results go to stdout; errors and progress go to stderr. */

import { once } from "node:events";

/** What can move a cursor, retitle a window, or reorder the text around it. */
const DANGEROUS = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
/** A mistyped option is quoted back whole, and a database's URL may hold a password. */
const DATABASE_LOGIN = /(postgres(?:ql)?:\/\/)\S*@/gi;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** One line that a terminal shows as it is. The escapes are JSON's, so compact JSON keeps its meaning. */
export function safe(text: string): string {
  return text.replace(DANGEROUS, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Prints each argument as one safe line. */
export function say(...lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${safe(line)}\n`).join(""));
}

/** For output of any length, already safe: it waits for a slow reader. */
export async function send(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

/** Prints `value` under `--json`, and otherwise the lines. */
export function report(json: boolean | undefined, value: object, ...lines: readonly string[]): void {
  say(...(json ? [JSON.stringify(value)] : lines));
}

export function complain(message: string): void {
  process.stderr.write(
    `agora: ${safe(message.replace(DATABASE_LOGIN, "$1").trim().replaceAll("\n", " "))}\n`,
  );
}

export type Advance = (done: number, total?: number) => void;

/** Runs a long job under a line of progress, which only a terminal sees and which is gone afterwards. */
export async function withProgress<Result>(
  label: string,
  job: (advance: Advance) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === "dumb") return job(() => {});
  let drawnAt = Number.NEGATIVE_INFINITY;
  const advance: Advance = (done, total) => {
    if (performance.now() - drawnAt < REDRAW_MS) return;
    drawnAt = performance.now();
    const amount = total ? `${Math.min(100, Math.floor((100 * done) / total))}%` : done.toLocaleString("en");
    stderr.write(`${CLEAR_LINE}${label} ${amount}`);
  };
  stderr.write(label);
  try {
    return await job(advance);
  } finally {
    stderr.write(CLEAR_LINE);
  }
}

/** For `command.addHelpText("after", …)`. */
export function examples(...commands: readonly string[]): string {
  return `\nExamples:\n${commands.map((command) => `  ${command}`).join("\n")}`;
}
