/** What a tool is, and what it is given. Nothing here knows a transport. */
import type { Static, TObject } from "typebox";
import type { Law } from "../law/law.ts";
import type { JsonObject } from "../log/json.ts";
import type { Refusal } from "../referee/refusal.ts";
import type { WrittenAnswer } from "../view/written.ts";
import type { Ticker } from "../world/ticker.ts";
import type { World } from "../world/world.ts";
import type { Meter } from "./limits.ts";

/** A world as it is being served. */
export type Service = {
  readonly world: World;
  readonly ticker: Ticker;
  /** The writing tools are not offered, and no call writes anything. */
  readonly readOnly?: boolean;
  readonly inviteOnly?: boolean;
  /** Asked before each registration. It may refuse, as a rate limit does. */
  readonly admit?: (address: string) => Refusal | undefined;
  /** Without one, calls are not rate-limited. */
  readonly meter?: Meter;
  /** Asked before each request. It refuses while the server is behind. */
  readonly shed?: () => Refusal | undefined;
  /** Told of a bug or a failed commit, whose cause no client is shown. */
  readonly onFault?: (error: unknown) => void;
};

/** A question for the caller, answered by repeating the call. */
export type Question = { readonly ask: "intent" | "name" };

/** The reply to a question. `value` is null if it was declined. A `nonce` registers only once. */
export type Reply = Question & { readonly value: string | null; readonly nonce: string };

/** What the transport knows of a call. */
export type Envelope = {
  /** The URL at which the caller reached this world. */
  readonly origin: string;
  readonly address: string;
  readonly bearer?: string;
  readonly canAsk?: boolean;
  readonly reply?: Reply;
  /** Where the answer will go. Once that is closed, nobody will read it. */
  readonly outlet?: { readonly destroyed: boolean };
};

export type Call<Caller extends string | null = string> = Service &
  Envelope & {
    /** An identity's id, the Steward, or null for a stranger. */
    readonly caller: Caller;
  };

/** A call that may be a stranger's. */
export type AnyCall = Call<string | null>;

const MS_PER_WEIGHT = 5;

/** For work whose cost is known only afterwards. The caller's rate limit pays for the time that it took. */
export function metered<Value>({ meter, address, caller }: AnyCall, work: () => Value): Value {
  const began = performance.now();
  const result = work();
  const weight = (performance.now() - began) / MS_PER_WEIGHT;
  if (weight >= 1) meter?.charge(address, caller, weight);
  return result;
}

export type Answer = JsonObject & { readonly ok: true };
export type Outcome = Answer | Refusal;
/** What a call gives. Only its JSON is the same for all three. */
export type Result = Outcome | WrittenAnswer;

/** Who may call: anyone at all, named inhabitants and the Steward, or named inhabitants only. */
type Audience = "anyone" | "officers" | "inhabitants";

export type Tool<Schema extends TObject = TObject, Who extends Audience = Audience> = {
  readonly name: string;
  readonly audience: Who;
  /** A writing tool takes `idempotencyKey` and `expectedVersion`, and its `run` must not wait. */
  readonly writes: boolean;
  readonly input: Schema;
  description(law: Law): string;
  /** The schema to publish, if the law adds to `input`. */
  schema?(law: Law): JsonObject;
  run(
    call: Call<Who extends "anyone" ? string | null : string>,
    args: Static<Schema>,
  ): Result | Question | Promise<Result>;
  /** Runs once `run`'s answer is safe to repeat, for a tool that can go on to wait. */
  follow?(call: Call, args: Static<Schema>, answer: Answer): Answer | Promise<Answer>;
};

export function defineTool<Schema extends TObject, Who extends Audience>(tool: Tool<Schema, Who>): Tool {
  return tool as unknown as Tool;
}

export function isQuestion(outcome: Result | Question): outcome is Question {
  return !("ok" in outcome);
}
