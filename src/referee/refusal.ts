import type { Problem } from "../law/law.ts";
import { showProblem } from "../law/site.ts";

/** Why something was not done, and what to do instead. Nothing was written and nothing was charged. */
export type Refusal = {
  readonly ok: false;
  readonly code: string;
  readonly reason: string;
  readonly problems?: readonly Problem[];
  readonly retryAfterMs?: number;
};

export function refuse(code: string, reason: string, problems?: readonly Problem[]): Refusal {
  return problems === undefined ? { ok: false, code, reason } : { ok: false, code, reason, problems };
}

/** A refusal whose reason spells out the first problem, for a reader who looks no further. */
export function refuseFor(code: string, what: string, problems: readonly Problem[]): Refusal {
  const others = problems.length > 1 ? ` (${problems.length - 1} more in \`problems\`.)` : "";
  return refuse(code, `${what} ${showProblem(problems[0] as Problem)}${others}`, problems);
}

export function isRefusal(value: unknown): value is Refusal {
  return typeof value === "object" && value !== null && "ok" in value && value.ok === false;
}
