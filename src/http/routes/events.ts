/** Pages of public events. They go out as they are stored, unparsed. */
import Type, { type Static, type TObject } from "typebox";
import { oneOf, whole } from "../../mcp/scalars.ts";
import { checkEventTypes } from "../../referee/event-types.ts";
import { EVENT_CLASSES, type EventClass, type EventQuery } from "../../view/public.ts";
import { JSON_TYPE, limit, PAGE_CHARACTERS, refuse, route, when, words } from "./route.ts";

const REGION = /^(\d{1,4}),(\d{1,4}),(\d{1,4})(?:,(\d{1,4}))?$/;
const TYPES_MOST = 32;

export const eventPaging = {
  after: Type.Optional(whole("An event id, exclusive: the `next` of the page before, in either order.")),
  limit: limit(50, 1000),
  order: Type.Optional(oneOf(["asc", "desc"], "asc, the default, is oldest first.")),
};

export function eventQuery({ after, limit, order }: Static<TObject<typeof eventPaging>>): EventQuery {
  return { cursor: after, limit, descending: order === "desc", size: PAGE_CHARACTERS };
}

function eventsRoute(urls: readonly string[], summary: string, eventClass?: EventClass) {
  return route({
    urls,
    summary,
    shape: "events",
    input: {
      ...eventPaging,
      types: Type.Optional(words(`Up to ${TYPES_MOST} event types, with commas.`, 1024)),
      class: Type.Optional(oneOf(eventClass ? [eventClass] : EVENT_CLASSES)),
      record: Type.Optional(Type.Boolean({ description: "Only the items of the Record." })),
      actor: Type.Optional(words("An identity's id or name, `steward` or `arbiter`.")),
      entity: Type.Optional(words("Only events that wrote this entity.")),
      proposal: Type.Optional(whole("Only events about this proposal.", 1)),
      region: Type.Optional(words("x,y,z for one cell, or x,y,z,r for all within r of it.")),
    },
    answer({ view, reply }, { region, proposal, ...input }) {
      const place = region === undefined ? undefined : REGION.exec(region);
      if (place === null)
        return refuse(reply, 400, "region must be x,y,z or x,y,z,r, in whole numbers below 10000.");
      const types = input.types?.split(",").map((type) => type.trim());
      if (types && types.length > TYPES_MOST) return refuse(reply, 400, `types takes at most ${TYPES_MOST}.`);
      const misspelt = checkEventTypes(types);
      if (misspelt) return refuse(reply, 400, misspelt);
      const { events, next, more } = view.events({
        ...eventQuery(input),
        class: eventClass ?? input.class,
        record: input.record,
        types,
        proposal,
        actor: view.state.idFor(input.actor),
        entity: view.state.idFor(input.entity),
        region: place && {
          cell: { x: Number(place[1]), y: Number(place[2]), z: Number(place[3]) },
          within: Number(place[4] ?? 0),
        },
      });
      const head = JSON.stringify({ ...when(view), next, more }).slice(0, -1);
      return reply.type(JSON_TYPE).send(`${head},"events":[${events.map(({ json }) => json).join()}]}`);
    },
  });
}

export const eventRoutes = [
  eventsRoute(["/events", "/history"], "Public events"),
  eventsRoute(["/feed/governance"], "Events that were public at once", "governance"),
  eventsRoute(["/feed/spatial"], "Events that were sealed, and have been released", "spatial"),
];
