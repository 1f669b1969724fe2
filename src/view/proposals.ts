/** Proposals and the docket, as tools and routes show them. */
import { undo } from "../law/amend.ts";
import type { Law } from "../law/law.ts";
import { SHARE_WHOLE } from "../law/params.ts";
import { compareText } from "../log/json.ts";
import { ballotKey, type OpenState } from "../referee/open-state.ts";
import type { Proposal } from "../referee/rows.ts";
import { defeat, quorumWeight } from "../referee/tally.ts";
import { abridge } from "./size.ts";

export const DOCKET_FILTERS = ["pending", "resolved", "all"] as const;

function fraction(share: number): string {
  const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));
  const divisor = gcd(share, SHARE_WHOLE);
  return `${share / divisor}/${SHARE_WHOLE / divisor}`;
}

const dependantsByLaw = new WeakMap<Law, Map<number, number[]>>();

/** The laws that would be undone with a provisional one, if it is not ratified. */
export function fallsWithIt(state: OpenState, { id, provisional, inForce }: Proposal): number[] | undefined {
  if (!provisional || !inForce) return undefined;
  const { law } = state;
  const known = dependantsByLaw.get(law) ?? new Map<number, number[]>();
  const others =
    known.get(id) ?? undo(law, id, state.circumstances(id)).reverts.filter((other) => other !== id);
  dependantsByLaw.set(law, known.set(id, others));
  return others.length > 0 ? others : undefined;
}

export function showTally(state: OpenState, { id, terms }: Proposal) {
  if (terms === null) return null;
  const tally = state.tally(id);
  const { eligibleWeight, threshold } = terms;
  const carries = defeat(tally, terms) === null;
  return { ...tally, eligibleWeight, quorum: quorumWeight(terms), threshold: fraction(threshold), carries };
}

/** A rendering that is cut to about `bytes` says where the whole is. */
export function cutRendering(rendering: string, bytes: number, whole: string): string {
  const shown = abridge(rendering, bytes);
  return shown === rendering ? rendering : `${shown} [cut: ${whole}]`;
}

export const inspectRendering = (id: number) => `inspect proposal:${id} with path "rendering"`;

export function summariseProposal(state: OpenState, proposal: Proposal, viewer: string | null) {
  const { id, title, proposer, status, tier, provisional, terms, reason, rendering } = proposal;
  const ballot = viewer === null ? undefined : state.tables.ballots.get(ballotKey(id, viewer));
  return {
    proposalId: id,
    title,
    proposer,
    proposerName: state.identity(proposer)?.name ?? null,
    status,
    tier,
    provisional,
    resolutionTick: terms?.resolutionTick ?? null,
    tally: showTally(state, proposal),
    ballot:
      viewer === null ? undefined : ballot ? { position: ballot.position, weight: ballot.weight } : null,
    reason: reason ?? undefined,
    rendering: rendering.join("\n\n"),
  };
}

/** The whole proposal, with its ballots, heaviest first. */
export function detailProposal(state: OpenState, proposal: Proposal, viewer: string | null) {
  const { rationale, patch, repair, proposedTick, resolvedTick, version, diff, reverts, restores } = proposal;
  const ballots = [...state.ballotsByProposal.get(proposal.id)]
    .sort((a, b) => b.weight - a.weight || compareText(a.identityId, b.identityId))
    .map(({ identityId, position, weight, tick }) => {
      return { identityId, name: state.identity(identityId)?.name ?? null, position, weight, tick };
    });
  const details = { rationale, patch, repair, proposedTick, resolvedTick, version, diff, reverts, restores };
  return {
    ...summariseProposal(state, proposal, viewer),
    fallsWithIt: fallsWithIt(state, proposal),
    ...details,
    ballots,
  };
}

/**
 * The docket in reading order: pending proposals oldest first, then resolved ones newest first. Each
 * comes with the cursor that continues after it, which is its id, negated among the resolved.
 */
export function* walkDocket(state: OpenState, filter: (typeof DOCKET_FILTERS)[number], cursor = 0) {
  if (filter !== "resolved" && cursor >= 0) {
    for (const proposal of state.proposalsThatAre("docketed")) {
      if (proposal.id > cursor) yield { proposal, cursor: proposal.id };
    }
  }
  if (filter === "pending") return;
  const newest = state.tables.proposals.size;
  for (let id = cursor < 0 ? Math.min(newest, -cursor - 1) : newest; id >= 1; id--) {
    const proposal = state.proposal(id) as Proposal;
    if (proposal.status !== "docketed") yield { proposal, cursor: -id };
  }
}
