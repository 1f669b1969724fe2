/** What each tool gives when it does not refuse. A test holds these types to real answers. */
import type { ProposalStatus, Tier } from "../law/law.ts";
import type { Vec } from "../law/values.ts";
import type { Json, JsonObject } from "../log/json.ts";
import type { Tally } from "../referee/rows.ts";

type IntentStatus = "queued" | "done" | "failed" | "cancelled";
type Paged = { next: number; more: boolean };
type Count = Tally & { eligibleWeight: number; quorum: number; threshold: string; carries: boolean };

type Sighting = {
  id: string;
  type: string;
  position: Vec | null;
  distance?: number | null;
  fields: JsonObject;
};

type Happening = { tick: number; type: string; actor: string; data: JsonObject };

type Listing = {
  proposalId: number;
  title: string;
  proposer: string;
  status: ProposalStatus;
  tier: Tier;
  provisional: boolean;
  resolutionTick: number | null;
  tally: Count | null;
  ballot?: { position: keyof Tally; weight: number } | null;
  reason?: string;
  rendering: string;
};

/** An inhabitant's. A stranger gets only `tick`, `provisional` and `ticket`. */
type Portrait = {
  ticket?: string;
  identityId: string;
  name: string | null;
  tick: number;
  provisional: boolean;
  tenure: number;
  weight: number;
  fame: number;
  notoriety: number;
  epithets: readonly string[];
  founder: boolean;
  position: Vec | null;
  currency: number;
  budgetRemaining: number;
  fields: JsonObject;
  holdings: readonly Json[];
  intents: readonly Json[];
  sessions: readonly { label: string; since: number }[];
  briefing: Json;
  operatorReceipt: string;
  /** Each of these is there only in the answer that made it. */
  sessionToken?: string;
  root?: string;
  recoveryCodes?: readonly string[];
};

/** The present. A look at an earlier tick has no news, and at a sealed one only `echoes`. */
type Observation = {
  tick: number;
  position: Vec;
  narration: string;
  anchor: JsonObject | null;
  mark: JsonObject | null;
  drift: readonly { id: string; position: Vec; distance: number }[];
  here: readonly { id: string; type: string }[];
  nearby: readonly Sighting[];
  wardens: readonly JsonObject[];
  echoes: readonly JsonObject[];
  heard: readonly JsonObject[];
  outcomes: readonly JsonObject[];
  record: readonly JsonObject[];
  missed: number;
  map?: string;
};

export type Answers = {
  whoami: Portrait;
  rules: { version: number; registry?: JsonObject; path?: string; value?: Json; omitted?: string };
  docket: Paged & { tick: number; pending: readonly Listing[]; resolved: readonly Listing[] };
  history: Paged & { events: readonly Happening[] };
  observe: Observation;
  act: {
    intentId?: string;
    intentIds?: readonly string[];
    status?: IntentStatus;
    cost?: number;
    budgetRemaining?: number;
    resolvesAt?: number;
    changes?: Json;
    reason?: string;
    verdict?: string;
  };
  inspect: { target: string; fields: JsonObject; asOf: number | null };
  /** A dry run files nothing, so it has only `tier`, `rendering` and `diff`. */
  propose: {
    proposalId: number;
    status: ProposalStatus;
    tier: Tier;
    provisional: boolean;
    resolutionTick: number | null;
    rendering: string;
    diff?: Json;
  };
  vote: { proposalId: number; position: keyof Tally; weight: number; tally: Count };
  speak: { heardBy?: readonly string[]; heardByCount?: number; reply?: JsonObject; intentId?: string };
};
