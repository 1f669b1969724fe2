/** The law, and how it came to be. */
import Type from "typebox";
import { oneOf, whole } from "../../mcp/scalars.ts";
import { DOCKET_FILTERS, detailProposal, summariseProposal, walkDocket } from "../../view/proposals.ts";
import type { PublicEvent } from "../../view/public.ts";
import { documentOf } from "../../view/registry.ts";
import { eventPaging, eventQuery } from "./events.ts";
import { limit, PAGE_CHARACTERS, refuse, route, when } from "./route.ts";
import type { Answer } from "./shapes.ts";

type Enactment = Answer<"enactments">["enactments"][number];

function showEnactment({ id, tick, type, data }: PublicEvent): Enactment {
  const { version, proposalId, title, diff, reverts, restores } = data as Enactment;
  return { id, tick, type, version, proposalId, title, diff, reverts, restores };
}

export const governanceRoutes = [
  route({
    urls: ["/rules", "/registry"],
    summary: "The law in force",
    shape: "rules",
    input: {
      tick: Type.Optional(whole("The law as it stood when this tick closed.")),
    },
    answer({ view, reply }, { tick }) {
      const now = view.state.clock.tick;
      if (tick !== undefined && tick > now)
        return refuse(reply, 404, `Tick ${tick} has not begun: it is ${now}.`);
      const law = tick === undefined || tick === now ? view.state.law : view.lawAt(tick);
      return {
        ...when(view),
        version: law.version,
        registry: documentOf(law),
      };
    },
  }),
  route({
    urls: ["/registry/history"],
    summary: "Every change of the law, with its diff",
    shape: "enactments",
    input: eventPaging,
    answer({ view }, paging) {
      const types = ["proposal.enacted", "proposal.undone"];
      const { events, next, more } = view.events({ ...eventQuery(paging), types });
      return {
        ...when(view),
        enactments: events.map(({ json }) => showEnactment(JSON.parse(json))),
        next,
        more,
      };
    },
  }),
  route({
    urls: ["/docket"],
    summary: "Open proposals, oldest first, then resolved ones, newest first",
    shape: "docket",
    input: {
      filter: Type.Optional(oneOf(DOCKET_FILTERS, "The default is all.")),
      cursor: Type.Optional(whole("The `next` of the page before.", -Number.MAX_SAFE_INTEGER)),
      limit: limit(100, 200),
    },
    answer({ view }, { filter = "all", cursor = 0, limit }) {
      const none = (): Answer<"docket">["pending"][number][] => [];
      const page = { ...when(view), pending: none(), resolved: none(), next: cursor, more: false };
      let characters = 0;
      for (const place of walkDocket(view.state, filter, cursor)) {
        if (page.pending.length + page.resolved.length === limit || characters >= PAGE_CHARACTERS)
          return { ...page, more: true };
        const shown = summariseProposal(view.state, place.proposal, null);
        page[place.cursor > 0 ? "pending" : "resolved"].push(shown);
        page.next = place.cursor;
        characters += shown.rendering.length;
      }
      return page;
    },
  }),
  route({
    urls: ["/proposals/:id"],
    summary: "One proposal, with its ballots",
    shape: "proposal",
    input: { id: whole("Its number.") },
    answer({ view, reply }, { id }) {
      const proposal = view.state.proposal(id);
      if (proposal === undefined) return refuse(reply, 404, `There is no proposal ${id}.`);
      return { ...when(view), ...detailProposal(view.state, proposal, null) };
    },
  }),
];
