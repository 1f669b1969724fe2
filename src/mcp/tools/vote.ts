import { ballotKey } from "../../referee/open-state.ts";
import { refuse } from "../../referee/refusal.ts";
import type { Proposal } from "../../referee/rows.ts";
import { showTally } from "../../view/proposals.ts";
import { oneOf } from "../scalars.ts";
import { whole, writing } from "../schema.ts";
import { defineTool } from "../tool.ts";

export const vote = defineTool({
  name: "vote",
  audience: "inhabitants",
  writes: true,
  input: writing({
    proposalId: whole("The proposal, from docket.", 1),
    proposal_id: whole("Another spelling of proposalId.", 1),
    position: oneOf(["for", "against", "abstain"], "Abstaining counts toward the quorum."),
  }),
  description: () =>
    "Cast your ballot on an open proposal. It is free and public, and voting again replaces it. Its weight comes from the ticks for which you have been present. Read the proposal's rendering in docket first.",
  run({ world, caller }, { proposal_id, proposalId = proposal_id, position }) {
    const { state } = world;
    if (proposalId === undefined)
      return refuse("bad_arguments", "`proposalId` is required. `docket` lists the open proposals.");
    if (proposal_id !== undefined && proposal_id !== proposalId)
      return refuse(
        "bad_arguments",
        `\`proposalId\` is ${proposalId} and \`proposal_id\` is ${proposal_id}. Give only one.`,
      );
    const cast = world.submit({ kind: "vote", identity: caller, proposalId, position });
    if (!cast.ok) return cast;
    const proposal = state.proposal(proposalId) as Proposal;
    const weight = state.tables.ballots.get(ballotKey(proposalId, caller))?.weight;
    const resolutionTick = proposal.terms?.resolutionTick;
    return { ok: true, proposalId, position, weight, tally: showTally(state, proposal), resolutionTick };
  },
});
