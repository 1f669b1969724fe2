/** The inhabitants, and their standing. */
import Type from "typebox";
import { excerpt } from "../../law/quote.ts";
import { oneOf, whole } from "../../mcp/scalars.ts";
import type { Identity } from "../../referee/rows.ts";
import { STANDING_KINDS, standingOf } from "../../referee/standing.ts";
import type { EventQuery, PublicEvent, PublicView } from "../../view/public.ts";
import { byArrival, listIdentity } from "../../view/snapshot.ts";
import { limit, refuse, route, when, words } from "./route.ts";
import type { Answer } from "./shapes.ts";

/** The witness graph is drawn from this many of the newest credits. */
const CREDITS_IN_GRAPH = 1000;

type Credit = Answer<"identity">["ledger"][number];
type Edge = Answer<"standing">["edges"][number];

function credits(view: PublicView, query: EventQuery) {
  const { events, next, more } = view.events({ ...query, types: ["standing.credited"], descending: true });
  return { events: events.map(({ json }): PublicEvent => JSON.parse(json)), next, more };
}

function witnessEdges(view: PublicView): Edge[] {
  const edges = new Map<string, Edge>();
  for (const { actor: to, data } of credits(view, { limit: CREDITS_IN_GRAPH }).events) {
    const { kind, cause } = data as Credit;
    for (const from of (cause.witnesses ?? []) as readonly string[]) {
      const key = `${from} ${to} ${kind}`;
      edges.set(key, { from, to, kind, count: (edges.get(key)?.count ?? 0) + 1 });
    }
  }
  return [...edges.values()];
}

export const identityRoutes = [
  route({
    urls: ["/identities"],
    summary: "Named identities, in order of arrival",
    shape: "identities",
    input: { after: Type.Optional(whole("The `next` of the page before.")), limit: limit(1000, 1000) },
    answer({ view }, { after = 0, limit }) {
      const { state } = view;
      const page = byArrival(state.tables.identities.values()).slice(after, after + limit);
      const next = after + page.length;
      const identities = page.map((identity) => listIdentity(state, identity));
      return { ...when(view), identities, next, more: next < state.population };
    },
  }),
  route({
    urls: ["/identities/:id"],
    summary: "One identity, with the ledger of its standing, newest first",
    shape: "identity",
    input: {
      id: words("Its id or its name."),
      after: Type.Optional(whole("The `next` of the ledger's page before.")),
      limit: limit(100, 1000),
    },
    answer({ view, reply }, { id, after, limit }) {
      const identity = view.state.identity(id);
      if (identity === undefined) return refuse(reply, 404, `There is no identity ${excerpt(id)}.`);
      const { events, next, more } = credits(view, { actor: identity.id, cursor: after, limit });
      const ledger = events.map(({ id, tick, rule, data }) => ({ id, tick, rule, ...data }) as Credit);
      return { ...when(view), ...listIdentity(view.state, identity), ledger, next, more };
    },
  }),
  route({
    urls: ["/standing"],
    summary: "The best known identities, and who has witnessed whom",
    shape: "standing",
    input: { sort: Type.Optional(oneOf(STANDING_KINDS, "The default is fame.")), limit: limit(100, 1000) },
    answer({ view }, { sort = "fame", limit }) {
      const { state } = view;
      const scored = (identity: Identity) => ({ identity, score: standingOf(state, identity, sort) });
      const standing = byArrival(state.tables.identities.values())
        .map(scored)
        .sort((a, b) => b.score - a.score)
        .slice(0, limit)
        .map(({ identity }) => listIdentity(state, identity));
      return { ...when(view), sort, standing, edges: witnessEdges(view) };
    },
  }),
];
