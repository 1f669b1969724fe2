/** The ten tools as a program sees them: what each takes, and what it gives. */
import type { Json, JsonObject } from "../log/json.ts";
import type { Refusal } from "../referee/refusal.ts";
import type { Tally } from "../referee/rows.ts";
import type { Answers } from "./answers.ts";

type Session = { sessionToken?: string };
type Writing = Session & { idempotencyKey?: string; expectedVersion?: number };
/** A verb's params are voted law, so they have no types here. */
type Step = { verb: string; args?: JsonObject };

export type ToolArguments = {
  whoami: Session & {
    intent?: "register" | "mint_session" | "revoke_session" | "recover" | "withdraw_invite";
    name?: string;
    root?: string;
    label?: string;
    recoveryCode?: string;
    invite?: string;
    ticket?: string;
  };
  rules: Session & { path?: string; offset?: number };
  docket: Session & { filter?: "pending" | "resolved" | "all"; cursor?: number };
  history: Session & {
    scope?: "public" | "mine";
    cursor?: number;
    limit?: number;
    order?: "asc" | "desc";
    actor?: string;
    type?: string;
    proposal?: number;
    record?: boolean;
    entity?: string;
  };
  observe: Session & { t?: number; map?: boolean; type?: string; offset?: number; await?: boolean };
  act: Writing &
    Partial<Step> & {
      steps?: readonly Step[];
      cancel?: string;
      await?: boolean;
      dryRun?: boolean;
      done?: boolean;
    } & JsonObject;
  inspect: Session & { target: string; path?: string; offset?: number };
  propose: Writing & {
    patch: Json;
    title?: string;
    rationale?: string;
    dryRun?: boolean;
    trial?: Json;
    repair?: boolean;
  };
  vote: Writing & { proposalId: number; position: keyof Tally };
  speak: Writing & { text: string; target?: string; broadcast?: boolean; channel?: string };
};

export type ToolName = keyof ToolArguments;

export const TOOL_NAMES = [
  "whoami",
  "rules",
  "docket",
  "history",
  "observe",
  "act",
  "inspect",
  "propose",
  "vote",
  "speak",
] as const satisfies readonly ToolName[];

/** Tell the two apart by `ok`. */
export type Result<Name extends ToolName> = ({ readonly ok: true } & Readonly<Answers[Name]>) | Refusal;

export type Inhabitant = { readonly sessionToken: string } & {
  readonly [Name in ToolName]: (args?: ToolArguments[Name]) => Promise<Result<Name>>;
};

/** The answer, for a script in which a refusal is a bug. It throws the reason, with the refusal as its cause. */
export function accepted<Answer extends { readonly ok: true }>(result: Answer | Refusal): Answer {
  if (result.ok) return result;
  throw new Error(result.reason, { cause: result });
}
