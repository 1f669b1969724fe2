/** Writes an amendment into the registry, and keeps the proposals that it touches in step. */
import type { Amendment } from "../law/law.ts";
import type { Draft } from "./draft.ts";
import { withLagAtLeast } from "./release.ts";
import type { Proposal } from "./rows.ts";

export const GOVERNANCE = "constitution.governance";

export function putProposal(draft: Draft, proposal: Proposal): void {
  draft.put("proposals", String(proposal.id), proposal);
}

/** `why` is what each proposal that it puts out of force will say. */
export function amendRegistry(
  draft: Draft,
  { diff, reverts, restores, law }: Amendment,
  why: (id: number) => string,
) {
  const { state } = draft;
  const { clock } = state;
  for (const { path, after } of diff) draft.put("registry", path, after);
  draft.setClock({ version: law.version, lags: withLagAtLeast(clock, law.params.feed_lag) });
  for (const id of reverts) {
    const undone = { status: "reverted", inForce: false, resolvedTick: clock.tick, reason: why(id) } as const;
    putProposal(draft, { ...(state.proposal(id) as Proposal), ...undone });
  }
  for (const id of restores) {
    const proposal = state.proposal(id) as Proposal;
    const status = proposal.provisional ? "provisional" : "applied";
    putProposal(draft, { ...proposal, status, inForce: true, reason: null });
  }
}

export function enact(draft: Draft, proposal: Proposal, amendment: Amendment): void {
  const { id: proposalId, provisional, title } = proposal;
  const { diff, reverts, restores } = amendment;
  const { version } = amendment.law;
  amendRegistry(draft, amendment, () => `Reverted by proposal ${proposalId}.`);
  const status = provisional ? "provisional" : "applied";
  const resolvedTick = draft.state.clock.tick;
  putProposal(draft, { ...proposal, status, inForce: true, resolvedTick, version, diff, reverts, restores });
  const tally = provisional ? undefined : draft.state.tally(proposalId);
  const data = { proposalId, title, provisional, version, diff, reverts, restores, tally };
  draft.publish({ type: "proposal.enacted", actor: proposal.proposer, rule: GOVERNANCE, data });
}
