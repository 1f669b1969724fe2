/** The two event streams, and where each reader starts. */
import type { OutgoingHttpHeaders } from "node:http";
import Type from "typebox";
import { EVENT_CLASSES, type EventClass, type PublicView } from "../../view/public.ts";
import { type Route, refuse, route, type Visit, whole, words } from "../routes/route.ts";
import { type Channel, TICK_FRAME_SUFFIX, tickFrame } from "./frames.ts";
import type { Hub } from "./hub.ts";

export const EVENT_STREAM = "text/event-stream";
export const STREAMS_PER_ADDRESS = 64;
const RECORD_BACKLOG = 20;
const RETRY_MS = 1000;
const FRAME_ID = /^(\d{1,15})(\.5)?$/;

const after = Type.Optional(whole("Start after this event id. `Last-Event-ID` overrides it."));

function recordBacklog(view: PublicView): number {
  const { events } = view.events({ record: true, descending: true, limit: RECORD_BACKLOG });
  return (events.at(-1)?.id ?? 1) - 1;
}

function stream(hub: Hub, { view, site, request, reply }: Visit, channel: Channel, start: number) {
  const lastId = request.headers["last-event-id"];
  const resumed = lastId ? FRAME_ID.exec(String(lastId)) : undefined;
  if (resumed === null) return refuse(reply, 400, "Last-Event-ID must be the id of a frame.");
  const cursor = resumed ? Number(resumed[1]) : start;
  if (cursor > view.cursor) {
    // This may be a mirror that is a little behind. A browser comes back after an ended stream, and never after an error.
    const notYet = `: there is no event ${cursor} here yet: the newest is ${view.cursor}\nretry: ${RETRY_MS}\n\n`;
    return reply.type(EVENT_STREAM).header("cache-control", "no-store").send(notYet);
  }
  if (site.rateLimit && hub.streamsOf(request.ip) >= STREAMS_PER_ADDRESS)
    return refuse(reply, 429, `One address may hold ${STREAMS_PER_ADDRESS} streams open. Close one first.`);

  const [last] = cursor === 0 ? [] : view.events({ cursor: cursor - 1, limit: 1 }).events;
  const closing = last ? tickFrame(channel, last) : "";
  // An id without data tells a browser where to resume, should the stream break before its first event.
  const opening = resumed ? (resumed[2] ? "" : closing) : `id: ${cursor}${closing && TICK_FRAME_SUFFIX}\n\n`;
  reply.headers({ "content-type": EVENT_STREAM, "cache-control": "no-store", "x-accel-buffering": "no" });
  reply.hijack();
  reply.raw.writeHead(200, reply.getHeaders() as OutgoingHttpHeaders).write(`: connected\n\n${opening}`);
  hub.join(reply.raw, request.ip, channel, cursor);
  return reply;
}

export function streamRoutes(hub: Hub): Route[] {
  return [
    route({
      urls: ["/listen"],
      summary: `The last ${RECORD_BACKLOG} items of the Record, then each as it comes`,
      media: EVENT_STREAM,
      input: { after },
      answer: (visit, { after = recordBacklog(visit.view) }) => stream(hub, visit, "record", after),
    }),
    route({
      urls: ["/feed"],
      summary: "Events as they become public, with an `event: tick` frame after each tick",
      media: EVENT_STREAM,
      input: {
        after,
        classes: Type.Optional(words("governance, spatial, or both with a comma (the default).")),
      },
      answer(visit, { after = visit.view.cursor, classes = EVENT_CLASSES.join() }) {
        const asked = [...new Set(classes.split(","))] as EventClass[];
        if (!asked.every((name) => EVENT_CLASSES.includes(name)))
          return refuse(visit.reply, 400, `classes must be among ${EVENT_CLASSES.join(", ")}.`);
        return stream(hub, visit, asked.length > 1 ? "all" : (asked[0] as EventClass), after);
      },
    }),
  ];
}
