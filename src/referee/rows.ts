/** The rows of every table. They are plain JSON, and are replaced whole, never changed in place. */
import type { Args, Change, Entry, ProposalStatus, Tier } from "../law/law.ts";
import type { Params } from "../law/params.ts";
import type { Entity } from "../law/values.ts";
import type { Json } from "../log/json.ts";

export const ARBITER = "arbiter";
export const STEWARD = "steward";

export type VotingRules = Pick<
  Params,
  "cooling_ticks_l1" | "voting_ticks_l2" | "threshold_l1" | "threshold_l2" | "participation"
>;

export type Parent = {
  readonly world: string;
  readonly tick: number;
  readonly seq: number;
  readonly hash: string;
};

export type WorldRow = {
  readonly id: string;
  readonly publicKey: string;
  /** The referee that wrote the records from here on. */
  readonly epoch: number;
  /** Provisional law is judged by these, so that a founder cannot entrench it. */
  readonly genesisVoting: VotingRules;
  readonly parent: Parent | null;
};

export type Clock = {
  /** The tick that is open. */
  readonly tick: number;
  /** Wall time, in milliseconds since 1970, at which the last one closed. */
  readonly at: number;
  /** The hash of this tick's secret. */
  readonly commitment: string;
  readonly horizon: number | null;
  /** From which tick each lag applies, for the ticks that are not yet released. */
  readonly lags: readonly (readonly [fromTick: number, lag: number])[];
  readonly version: number;
  /** The registry version under which triggers last ran. */
  readonly triggeredVersion: number;
  readonly quorumTick: number | null;
  readonly halt: string | null;
  readonly owesPostmortem: boolean;
  /** Counts the tick-lengths that have passed in halts. Each renews the allowance of speech. */
  readonly recess: number;
  readonly ended: boolean;
};

export type Identity = {
  readonly id: string;
  /** Null until it is named. Only then does it have a body, and count. */
  readonly name: string | null;
  /** Its place in the order of arrival. The founder is 1. */
  readonly arrival: number | null;
  readonly arrivedTick: number | null;
  readonly tenure: number;
  readonly lastPresent: number;
  /** In thousandths, as of `lastPresent`. */
  readonly weightMilli: number;
  /** In thousandths, as of `standingTick`. */
  readonly fameMilli: number;
  readonly notorietyMilli: number;
  readonly standingTick: number;
  readonly repairTick: number | null;
};

export type Tally = { readonly for: number; readonly against: number; readonly abstain: number };

/** The terms of a vote, fixed at docketing. Shares are in 300ths. */
export type Terms = {
  /** The result stands from the start of this tick. */
  readonly resolutionTick: number;
  readonly threshold: number;
  readonly participation: number;
  readonly eligibleWeight: number;
};

export type Proposal = {
  readonly id: number;
  readonly proposer: string;
  readonly title: string;
  readonly rationale: string;
  readonly patch: Json;
  readonly rendering: readonly string[];
  readonly tier: Tier;
  readonly repair: boolean;
  readonly proposedTick: number;
  readonly status: ProposalStatus;
  /** True if it applied without a vote and no vote has ratified it yet. */
  readonly provisional: boolean;
  readonly inForce: boolean;
  readonly terms: Terms | null;
  readonly resolvedTick: number | null;
  readonly reason: string | null;
  /** The registry version that it produced, and how. */
  readonly version: number | null;
  readonly diff: readonly Change[] | null;
  readonly reverts: readonly number[];
  readonly restores: readonly number[];
};

export type Ballot = {
  readonly proposalId: number;
  readonly identityId: string;
  readonly position: keyof Tally;
  readonly weight: number;
  readonly tick: number;
};

/** Something that waits for the tick's close. The table is empty again after every close. */
export type Intent = {
  readonly id: string;
  readonly actor: string;
  /** Its place among its actor's orders in this tick, or among its speech. */
  readonly number: number;
} & (
  | {
      readonly kind: "act";
      readonly verb: string;
      readonly args: Args;
      readonly cost: number;
      /** The intent before it in one `steps`, whose failure cancels it. */
      readonly after: string | null;
    }
  | { readonly kind: "post"; readonly channel: string; readonly text: string }
  | { readonly kind: "speech"; readonly text: string }
);

/** What an identity has used of a tick. Budget is `(value, tick)`, so absence costs nothing. */
export type Turn = {
  readonly tick: number;
  readonly budget: number;
  readonly intents: number;
  readonly spoken: number;
  readonly recess: number;
};

/** The match at which a trigger's share of a tick ran out. Its row is keyed by the trigger's path. */
export type NextTurn = { readonly next: string };

export type StandingKind = "fame" | "notoriety";

/** Who has lately counted as a witness for one actor and one kind of standing, and at which tick. */
type Witnesses = { readonly counted: readonly (readonly [witness: string, tick: number])[] };

/** Witnessed standing, waiting for its tick's release. */
export type Deed = {
  readonly tick: number;
  readonly actor: string;
  readonly intentId: string;
  readonly verb: string;
  readonly kind: StandingKind;
  readonly milli: number;
  readonly witnesses: readonly string[];
};

export type Rows = {
  world: WorldRow;
  clock: Clock;
  registry: Entry;
  identities: Identity;
  proposals: Proposal;
  ballots: Ballot;
  entities: Entity;
  intents: Intent;
  turns: Turn | NextTurn;
  witnesses: Witnesses;
  deeds: Deed;
};
