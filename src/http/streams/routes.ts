/** The two event streams, and where each reader starts. */
import type { OutgoingHttpHeaders } from "node:http";
import Type from "typebox";
import { whole } from "../../mcp/scalars.ts";
import { EVENT_CLASSES, type EventClass, type PublicView } from "../../view/public.ts";
import { HELD } from "../../world/limits.ts";
import { type Route, refuse, route, type Visit, words } from "../routes/route.ts";
import { FRAMES } from "../routes/shapes.ts";
import { type Channel, FRAME_ID, idLine, tickFrame, worldTag } from "./frames.ts";
import type { Hub } from "./hub.ts";

export const EVENT_STREAM = "text/event-stream";
const RECORD_BACKLOG = 20;
const RETRY_MS = 1000;

const after = Type.Optional(whole("Start after this event id. `Last-Event-ID` overrides it."));
const world = Type.Optional(words("The `world` that `after` came from. Any other answers 409."));

function recordBacklog(view: PublicView): number {
  const { events } = view.events({ record: true, descending: true, limit: RECORD_BACKLOG });
  return (events.at(-1)?.id ?? 1) - 1;
}

function stream(
  hub: Hub,
  { view, site, request, reply }: Visit,
  channel: Channel,
  start: number,
  wanted?: string,
) {
  const { id } = view.state.world;
  const lastId = request.headers["last-event-id"];
  const resumed = lastId ? FRAME_ID.exec(String(lastId)) : undefined;
  if (resumed === null) return refuse(reply, 400, "Last-Event-ID must be the id of a frame.");
  const { cursor: last = start, isTickFrame, tag = worldTag(id) } = resumed?.groups ?? {};
  if (tag !== worldTag(id) || (wanted ?? id) !== id)
    return refuse(
      reply,
      409,
      `This is world ${id}, and you were following another. Start again from /state.`,
    );
  const cursor = Number(last);
  if (cursor > view.cursor) {
    // This may be a mirror that is a little behind. A browser comes back after an ended stream, and never after an error.
    const notYet = `: there is no event ${cursor} here yet: the newest is ${view.cursor}\nretry: ${RETRY_MS}\n\n`;
    return reply.type(EVENT_STREAM).header("cache-control", "no-store").send(notYet);
  }
  const { each, all } = HELD.streams;
  if (site.rateLimit && hub.seats.heldBy(request.ip) >= each)
    return refuse(reply, 429, `One address may hold ${each} streams open. Close one first.`);
  if (hub.streams >= all)
    return refuse(reply.header("retry-after", 30), 429, `This server has ${all} streams open already.`);

  const [before] = cursor === 0 ? [] : view.events({ cursor: cursor - 1, limit: 1 }).events;
  const closing = before ? tickFrame(id, channel, before) : "";
  // An id without data tells a browser where to resume, should the stream break before its first event.
  const opening = resumed ? (isTickFrame ? "" : closing) : `${idLine(id, cursor, closing !== "")}\n`;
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
      frames: FRAMES.message,
      input: { after, world },
      answer: (visit, { after = recordBacklog(visit.view), world }) =>
        stream(hub, visit, "record", after, world),
    }),
    route({
      urls: ["/feed"],
      summary: "Events as they become public, with an `event: tick` frame after each tick",
      media: EVENT_STREAM,
      frames: Type.Union([FRAMES.message, FRAMES.tick], { description: "The `data` of each frame." }),
      input: {
        after,
        world,
        classes: Type.Optional(words("governance, spatial, or both with a comma (the default).")),
      },
      answer(visit, { after = visit.view.cursor, classes = EVENT_CLASSES.join(), world }) {
        const asked = [...new Set(classes.split(","))] as EventClass[];
        if (!asked.every((name) => EVENT_CLASSES.includes(name)))
          return refuse(visit.reply, 400, `classes must be among ${EVENT_CLASSES.join(", ")}.`);
        return stream(hub, visit, asked.length > 1 ? "all" : (asked[0] as EventClass), after, world);
      },
    }),
  ];
}
