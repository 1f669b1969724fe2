/** What a tick's close does to the docket: it counts the votes that are due, and opens ratifications. */
import { amend, undo } from "../law/amend.ts";
import { LIMITS } from "../law/limits.ts";
import type { Draft } from "./draft.ts";
import { amendRegistry, enact, GOVERNANCE, putProposal } from "./enactment.ts";
import type { OpenEventType } from "./event-types.ts";
import { refuseFor } from "./refusal.ts";
import { upkeep } from "./room.ts";
import { ARBITER, type Proposal, type Terms } from "./rows.ts";
import { credit } from "./standing.ts";
import { defeat, termsFor } from "./tally.ts";
import { eligibleWeight } from "./weight.ts";

function announce(
  draft: Draft,
  type: OpenEventType,
  { id: proposalId, title }: Proposal,
  more: object,
): void {
  const data = { proposalId, title, tally: draft.state.tally(proposalId), ...more };
  draft.publish({ type, actor: ARBITER, rule: GOVERNANCE, data });
}

function fail(draft: Draft, proposal: Proposal, reason: string): void {
  putProposal(draft, { ...proposal, status: "failed", resolvedTick: draft.state.clock.tick, reason });
  announce(draft, "proposal.failed", proposal, { reason });
}

function honour(draft: Draft, { id: proposalId, proposer }: Proposal): void {
  const milli = 1000 * draft.state.law.params.enactment_fame;
  credit(draft, proposer, "fame", milli, "params.enactment_fame", { proposalId });
}

function ratify(draft: Draft, proposal: Proposal): void {
  putProposal(draft, {
    ...proposal,
    status: "applied",
    provisional: false,
    resolvedTick: draft.state.clock.tick,
  });
  announce(draft, "proposal.ratified", proposal, {});
  honour(draft, proposal);
}

function strikeDown(draft: Draft, proposal: Proposal, reason: string): void {
  const { state } = draft;
  const amendment = undo(state.law, proposal.id, state.circumstances(proposal.id));
  amendRegistry(draft, amendment, (id) =>
    id === proposal.id
      ? `Not ratified. ${reason}`
      : `It depended on proposal ${proposal.id}, which was not ratified.`,
  );
  // Only a reverted law can come back, and one that was voted down must not.
  putProposal(draft, { ...(state.proposal(proposal.id) as Proposal), status: "failed" });
  const { diff, reverts, restores, law } = amendment;
  announce(draft, "proposal.undone", proposal, { reason, version: law.version, diff, reverts, restores });
}

/** Checks a passed proposal against the law as it now stands. Returns whether it was enacted. */
function apply(draft: Draft, proposal: Proposal): boolean {
  const { state } = draft;
  const amendment = amend(state.law, proposal.patch, state.circumstances(proposal.id));
  if (!amendment.ok) {
    fail(
      draft,
      proposal,
      refuseFor("", "It passed, but no longer fits the law.", amendment.problems.slice(0, 1)).reason,
    );
    return false;
  }
  if (amendment.tier < proposal.tier) {
    fail(draft, proposal, "It passed at Layer 2, but what it changes has since moved to Layer 1.");
    return false;
  }
  enact(draft, proposal, amendment);
  honour(draft, proposal);
  for (const reverted of amendment.reverts) {
    const milli = 1000 * state.law.params.revert_notoriety;
    const cause = { proposalId: reverted, revertedBy: proposal.id };
    credit(
      draft,
      (state.proposal(reverted) as Proposal).proposer,
      "notoriety",
      milli,
      "params.revert_notoriety",
      cause,
    );
  }
  return true;
}

export function resolveProposals(draft: Draft): void {
  const { state } = draft;
  const next = state.clock.tick + 1;
  let enactmentsLeft = state.law.params.enactments_per_tick;
  // Each kind of work has its own bound, so that no heap of one can hold up a vote that passed.
  const tries = upkeep(draft, LIMITS.amendmentsTriedPerTick);
  const undoings = upkeep(draft, LIMITS.amendmentsTriedPerTick);
  const results = upkeep(draft, LIMITS.resultsPerTick);
  for (const { id } of state.proposalsThatAre("docketed")) {
    // An earlier one in this loop may have put it out of force.
    const proposal = state.proposal(id) as Proposal;
    const terms = proposal.terms as Terms;
    if (proposal.status !== "docketed" || terms.resolutionTick > next) continue;
    const reason = defeat(state.tally(id), terms);
    if (proposal.provisional && reason !== null) undoings(() => strikeDown(draft, proposal, reason));
    else if (proposal.provisional) results(() => ratify(draft, proposal));
    else if (reason !== null) results(() => fail(draft, proposal, reason));
    else if (enactmentsLeft > 0) {
      tries(() => {
        if (apply(draft, proposal)) enactmentsLeft--;
      });
    }
  }
}

/** Puts provisional laws to the vote, in order, once the residency period is over. */
export function docketRatifications(draft: Draft): void {
  const { state } = draft;
  const { tick, quorumTick } = state.clock;
  const next = tick + 1;
  const waiting = state.proposalsThatAre("provisional");
  if (quorumTick === null || next < quorumTick + state.law.params.residency_period || waiting.length === 0)
    return;
  const eligible = eligibleWeight(state);
  const dockets = upkeep(draft);
  for (const proposal of waiting) {
    const usual = termsFor(state.world.genesisVoting, proposal.tier, next, eligible);
    const resolutionTick = Math.max(usual.resolutionTick, next + LIMITS.ratificationTicks);
    const terms = { ...usual, resolutionTick };
    dockets(() => {
      putProposal(draft, { ...proposal, status: "docketed", terms, resolvedTick: null });
      announce(draft, "proposal.docketed", proposal, { resolutionTick });
    });
  }
}
