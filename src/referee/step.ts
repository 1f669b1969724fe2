/** The referee: one input in, one record's events out. It does no I/O, and reads no clock and no entropy. */
import { LIMITS } from "../law/limits.ts";
import type { LogEvent } from "../log/record.ts";
import { type ActInput, act, type CancelInput, cancel } from "./admission.ts";
import { Draft } from "./draft.ts";
import * as identity from "./identity.ts";
import { type EpochInput, epoch, type ForkInput, fork, type GenesisInput, genesis } from "./origin.ts";
import { type ProposeInput, propose, type VoteInput, vote } from "./proposals.ts";
import { type Refusal, refuse } from "./refusal.ts";
import { STEWARD } from "./rows.ts";
import { type SpeakInput, speak } from "./speech.ts";
import type { State } from "./state.ts";
import { type StewardInput, steward } from "./steward.ts";
import { type RecessInput, recess, type TickInput, tick } from "./tick.ts";

export type Input =
  | GenesisInput
  | ForkInput
  | EpochInput
  | identity.RegisterInput
  | identity.NameInput
  | identity.PresenceInput
  | identity.CredentialInput
  | ActInput
  | CancelInput
  | SpeakInput
  | ProposeInput
  | VoteInput
  | StewardInput
  | TickInput
  | RecessInput;

export type Stepped = {
  readonly ok: true;
  /** The tick that the record belongs to. */
  readonly tick: number;
  readonly closes: boolean;
  readonly open: readonly LogEvent[];
  readonly sealed: readonly LogEvent[];
  readonly lines: Readonly<Draft["lines"]>;
};

type Handler<Kind> = (draft: Draft, input: Input & { kind: Kind }) => Refusal | undefined;

const HANDLERS: { readonly [Kind in Input["kind"]]: Handler<Kind> } = {
  genesis,
  fork,
  epoch,
  register: identity.register,
  name: identity.name,
  presence: identity.presence,
  credential: identity.credential,
  act,
  cancel,
  speak,
  propose,
  vote,
  steward,
  tick,
  recess,
};

const NEEDS_NO_NAME: ReadonlySet<Input["kind"]> = new Set(["name", "presence", "credential"]);

function checkStanding(state: State, input: Input): Refusal | undefined {
  if (input.kind === "genesis" || input.kind === "fork") return undefined;
  if (state.clock.ended) return refuse("ended", "This world has ended. It can still be read.");
  const id = "identity" in input ? input.identity : "proposer" in input ? input.proposer : STEWARD;
  if (id === STEWARD && !("identity" in input)) return undefined;
  const caller = state.tables.identities.get(id);
  if (caller === undefined) return refuse("unknown_identity", "There is no such identity.");
  if (caller.name !== null || NEEDS_NO_NAME.has(input.kind)) return undefined;
  return identity.UNNAMED;
}

/** These add to the work of the close. Proposals and ballots are not among them. */
const TAKES_PART: ReadonlySet<Input["kind"]> = new Set(["register", "name", "presence", "act", "speak"]);

/** Whoever was present in the last tick has a place in this one, so no crowd can push a resident out. */
function checkCrowd(state: State, input: Input): Refusal | undefined {
  if (!TAKES_PART.has(input.kind)) return undefined;
  const { clock, lastPresent, tables } = state;
  const { tick } = clock;
  if (lastPresent.get(tick).size + lastPresent.get(tick - 1).size < LIMITS.presentPerTick) return undefined;
  const caller = "identity" in input ? tables.identities.get(input.identity) : undefined;
  if (caller && caller.lastPresent >= tick - 1) return undefined;
  return refuse(
    "tick_full",
    `This tick's ${LIMITS.presentPerTick} places are taken. Come again in the next. You may still read, propose and vote.`,
  );
}

function run(draft: Draft, input: Input): Stepped | Refusal {
  const tick = input.kind === "genesis" ? 0 : draft.state.clock.tick;
  const handler = HANDLERS[input.kind] as Handler<Input["kind"]>;
  const refusal =
    checkStanding(draft.state, input) ?? checkCrowd(draft.state, input) ?? handler(draft, input);
  if (refusal) return refusal;
  if (draft.hasUnloggedWrites) throw new Error(`${input.kind} wrote rows that no event carries`);
  const { open, sealed, lines } = draft;
  return { ok: true, tick, closes: input.kind === "tick", open, sealed, lines };
}

/**
 * Applies an input, and returns the events whose writes are all that changed. After a refusal, a
 * thrown bug, or a `dryRun`, the state is as it was.
 */
export function step(state: State, input: Input, dryRun = false): Stepped | Refusal {
  const draft = new Draft(state);
  let result: Stepped | Refusal | undefined;
  try {
    result = run(draft, input);
    return result;
  } finally {
    if (dryRun || !result?.ok) draft.rollBack(0);
  }
}
