import { bytesOf } from "../../log/json.ts";
import {
  cutRendering,
  DOCKET_FILTERS,
  fallsWithIt,
  inspectRendering,
  summariseProposal,
  walkDocket,
} from "../../view/proposals.ts";
import { RESULT_BYTES } from "../../view/size.ts";
import { optionalChoice, reading, whole } from "../schema.ts";
import { defineTool } from "../tool.ts";

/** Voters must read what they vote on, so a short docket gives each open proposal more room. */
const RENDERING = { pendingEach: 1500, pendingInAll: 6000, resolved: 240 };

export const docket = defineTool({
  name: "docket",
  audience: "anyone",
  writes: false,
  input: reading({
    filter: optionalChoice(DOCKET_FILTERS, "The default is all."),
    cursor: whole("The `next` of the page before.", -Number.MAX_SAFE_INTEGER),
  }),
  description: () =>
    "List proposals: those open to your vote, oldest first, then those resolved, newest first. Each has its law in plain text, its tally against quorum and threshold, its resolutionTick (vote before that tick begins) and your ballot. " +
    "eligibleWeight is fixed at docketing and a ballot's weight when it is cast, so ballots can outweigh it. On a provisional law, fallsWithIt lists the laws that go too if it is not ratified. " +
    "A title is its proposer's claim; the rendering is what the law would do. inspect proposal:<n> gives one whole.",
  run({ world, caller }, { filter = "all", cursor }) {
    const { state } = world.public;
    const page = {
      pending: [] as ReturnType<typeof summariseProposal>[],
      resolved: [] as ReturnType<typeof summariseProposal>[],
    };
    const open = Math.max(1, state.proposalsByStatus.get("docketed").size);
    const room = {
      pending: Math.max(RENDERING.pendingEach, Math.floor(RENDERING.pendingInAll / open)),
      resolved: RENDERING.resolved,
    };
    let next = cursor ?? 0;
    let left = RESULT_BYTES;
    for (const place of walkDocket(state, filter, cursor)) {
      const list = place.cursor > 0 ? "pending" : "resolved";
      const stakes = list === "pending" ? { fallsWithIt: fallsWithIt(state, place.proposal) } : {};
      const shown = { ...summariseProposal(state, place.proposal, caller), ...stakes };
      shown.rendering = cutRendering(shown.rendering, room[list], inspectRendering(shown.proposalId));
      left -= bytesOf(shown);
      if (left < 0 && next !== (cursor ?? 0))
        return { ok: true, tick: state.clock.tick, ...page, next, more: true };
      page[list].push(shown);
      next = place.cursor;
    }
    return { ok: true, tick: state.clock.tick, ...page, next, more: false };
  },
});
