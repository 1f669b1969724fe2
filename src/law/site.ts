import { suggest } from "./hints.ts";
import type { Problem } from "./law.ts";
import { excerpt } from "./quote.ts";

export const MOST_PROBLEMS = 100;
const PLAIN_KEY = /^[A-Za-z_]\w{0,63}$/;

/** A place in the JSON being checked. Reporting never stops the check, so one pass finds every problem. */
export class Site {
  constructor(
    readonly path: string,
    private readonly problems: Problem[],
  ) {}

  at(key: string | number): Site {
    const step = typeof key === "number" ? `[${key}]` : PLAIN_KEY.test(key) ? `.${key}` : `[${excerpt(key)}]`;
    return new Site(this.path + step, this.problems);
  }

  report(message: string, hint?: string): undefined {
    this.problems.push({ path: this.path, message, ...(hint === undefined ? {} : { hint }) });
  }

  /** Reports that `word` is no known `noun`, with the nearest that is. */
  unknown(noun: string, word: string, known: Iterable<string>, prefix = ""): undefined {
    // A hint is the dearest part of a problem, and those past the limit are only counted.
    const hint = this.problems.length < MOST_PROBLEMS ? suggest(word, known, prefix) : undefined;
    this.report(`Unknown ${noun} ${excerpt(prefix + word)}.`, hint);
  }
}

export function showProblem({ path, message, hint }: Problem): string {
  return [path && `${path}:`, message, hint].filter(Boolean).join(" ");
}
