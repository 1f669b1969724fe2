/** Filing proposals and casting ballots. */
import { amend } from "../law/amend.ts";
import type { Amendment } from "../law/law.ts";
import { LIMITS } from "../law/limits.ts";
import type { Json } from "../log/json.ts";
import type { Draft } from "./draft.ts";
import { enact, GOVERNANCE, putProposal } from "./enactment.ts";
import { ballotKey, type OpenState } from "./open-state.ts";
import { balanceOf, pay } from "./purse.ts";
import { isRefusal, type Refusal, refuse, refuseFor } from "./refusal.ts";
import { type Ballot, type Identity, type Proposal, STEWARD } from "./rows.ts";
import type { State } from "./state.ts";
import { termsFor } from "./tally.ts";
import { eligibleWeight, weightOf } from "./weight.ts";

export type ProposeInput = {
  readonly kind: "propose";
  /** An identity, or the Steward. */
  readonly proposer: string;
  readonly patch: Json;
  readonly title: string;
  readonly rationale: string;
  readonly repair: boolean;
};

export type VoteInput = {
  readonly kind: "vote";
  readonly identity: string;
  readonly proposalId: number;
  readonly position: Ballot["position"];
};

/** Checks a patch as the next proposal, against open state only. */
export function review(state: OpenState, patch: unknown): Amendment | Refusal {
  const amendment = amend(state.law, patch, state.circumstances());
  return amendment.ok
    ? amendment
    : refuseFor("invalid_patch", "The patch is not valid law.", amendment.problems);
}

function checkRepair(state: State, { repairTick }: Identity, amendment: Amendment): Refusal | undefined {
  if (!amendment.isRepair) {
    return refuse(
      "not_a_repair",
      "A repair holds only `revert` and `param.set` patches, and defines no param. Propose this without `repair`.",
    );
  }
  const next = repairTick === null ? 0 : repairTick + LIMITS.repairEveryTicks;
  return state.clock.tick < next
    ? refuse("repair_used", `Your next free repair is at tick ${next}.`)
    : undefined;
}

/** The fee, or why the proposer may not file. */
export function feeFor(
  state: State,
  { proposer, repair }: Pick<ProposeInput, "proposer" | "repair">,
  amendment: Amendment,
): number | Refusal {
  const { params } = state.law;
  if (proposer === STEWARD && state.population >= params.steward_proposes_below) {
    return refuse(
      "steward_sunset",
      `The Steward may propose only below ${params.steward_proposes_below} identities, and there are ${state.population}.`,
    );
  }
  if (repair && proposer !== STEWARD)
    return checkRepair(state, state.identity(proposer) as Identity, amendment) ?? 0;

  const open = [...state.proposalsByStatus.get("docketed")].filter(
    (p) => p.proposer === proposer && !p.provisional,
  );
  if (open.length >= params.open_proposals_max) {
    return refuse(
      "too_many_proposals",
      `You have ${open.length} proposals open, which is the limit. Wait for one to resolve.`,
    );
  }
  if (proposer === STEWARD) return 0;
  const balance = balanceOf(state, proposer);
  if (balance >= params.proposal_cost) return params.proposal_cost;
  return refuse(
    "cannot_pay",
    `A proposal costs ${params.proposal_cost} and you have ${balance}. Presence pays ${params.currency_per_tick} a tick. A bill of only revert and param.set patches can be filed free with repair: true.`,
  );
}

/** The first line of what a bill does, preferring a verb or a trigger to the params and types that serve it. */
function titleOf(rendering: readonly string[]): string {
  const leading = rendering.find((passage) => /^\w+ the (verb|trigger) /.test(passage)) ?? rendering[0] ?? "";
  const [gist = ""] = leading.split(/(?<=^[\w ]+), which |\n/);
  const others = rendering.length > 1 ? `, and ${rendering.length - 1} more` : "";
  const room = LIMITS.titleLength - others.length;
  const characters = [...gist];
  return (characters.length > room ? `${characters.slice(0, room - 1).join("")}…` : gist) + others;
}

/** Provisional law is judged as genesis would judge it, so a founder's own `tier.move` cannot lower its bar. */
function leansOnTierMove(state: State, { diff }: Amendment): boolean {
  return diff.some(
    ({ before }) =>
      before?.tierAmendedBy !== undefined && state.proposal(before.tierAmendedBy as number)?.provisional,
  );
}

export function propose(draft: Draft, input: ProposeInput): Refusal | undefined {
  const { state } = draft;
  const { proposer, patch, rationale } = input;
  const amendment = review(state, patch);
  if (isRefusal(amendment)) return amendment;
  const fee = feeFor(state, input, amendment);
  if (isRefusal(fee)) return fee;

  const proposalId = state.tables.proposals.size + 1;
  if (fee > 0) {
    pay(draft, proposer, -fee);
    draft.seal({
      type: "fee.paid",
      actor: proposer,
      rule: "params.proposal_cost",
      data: { proposalId, fee },
      to: [proposer],
    });
  }
  const { tick } = state.clock;
  const { rendering } = amendment;
  const title = input.title.trim() === "" ? titleOf(rendering) : input.title;
  const repair = input.repair && proposer !== STEWARD;
  if (repair)
    draft.put("identities", proposer, { ...(state.identity(proposer) as Identity), repairTick: tick });
  const provisional = state.belowQuorum && proposer !== STEWARD && proposalId <= LIMITS.provisionalLaws;
  const tier = provisional && leansOnTierMove(state, amendment) ? 1 : amendment.tier;
  const terms = provisional ? null : termsFor(state.law.params, tier, tick, eligibleWeight(state));
  const proposal: Proposal = {
    id: proposalId,
    proposer,
    title,
    rationale,
    patch,
    rendering,
    tier,
    repair,
    proposedTick: tick,
    status: provisional ? "provisional" : "docketed",
    provisional,
    inForce: false,
    terms,
    resolvedTick: null,
    reason: null,
    version: null,
    diff: null,
    reverts: [],
    restores: [],
  };
  putProposal(draft, proposal);
  const data = { proposalId, title, tier, provisional, resolutionTick: terms?.resolutionTick ?? null };
  draft.publish({ type: "proposal.filed", actor: proposer, rule: GOVERNANCE, data });
  if (provisional) enact(draft, proposal, amendment);
  return undefined;
}

export function vote(
  draft: Draft,
  { identity: identityId, proposalId, position }: VoteInput,
): Refusal | undefined {
  const { state } = draft;
  const proposal = state.proposal(proposalId);
  const { tick } = state.clock;
  if (proposal === undefined) {
    return refuse(
      "unknown_proposal",
      `There is no proposal ${proposalId}. \`docket\` lists those that are open.`,
    );
  }
  if (proposal.status !== "docketed" || tick >= (proposal.terms?.resolutionTick ?? 0)) {
    const why = {
      provisional: `is provisional law. It is put to the vote ${state.law.params.residency_period} ticks after the world has ${state.law.params.quorum_floor} identities`,
      docketed: "has been voted on, and is waiting its turn",
      applied: "has been applied",
      failed: "has failed",
      reverted: "has been reverted",
    }[proposal.status];
    return refuse("not_open", `proposal not open: proposal ${proposalId} ${why}.`);
  }
  const weight = weightOf(state, state.identity(identityId) as Identity);
  draft.put("ballots", ballotKey(proposalId, identityId), { proposalId, identityId, position, weight, tick });
  const data = { proposalId, position, weight, tally: state.tally(proposalId) };
  draft.publish({ type: "ballot.cast", actor: identityId, rule: GOVERNANCE, data });
  return undefined;
}
