/** Events as SSE frames. Readers at the same place share the same bytes. */
import { LRUCache } from "lru-cache";
import { TICK_CLOSED } from "../../referee/tick.ts";
import type { EventClass, EventLine, PublicEvent, PublicView } from "../../view/public.ts";
import type { TickFrame } from "../routes/shapes.ts";

/** The Record, or the feed of some classes. */
export type Channel = "record" | "all" | EventClass;

/** The frames from one event id, exclusive, to `next`. */
type Chunk = { readonly bytes: Buffer; readonly next: number };

const CHUNK_CHARACTERS = 64 * 1024;
const CHUNK_EVENTS = 1000;
const SHARED_BYTES = 32 * 1024 * 1024;
const SHARED_CHUNKS = 4096;

/** Enough of a world's id to tell it from the next one on the same port. */
export const worldTag = (world: string) => world.slice(0, 8);

/**
 * A client sends this back when it reconnects, so it names the world. A tick frame's lies between two
 * events' ids, so that a stream can resume on either side of it.
 */
export function idLine(world: string, cursor: number, isTickFrame = false): string {
  return `id: ${cursor}${isTickFrame ? ".5" : ""}@${worldTag(world)}\n`;
}

export const FRAME_ID = /^(?<cursor>\d{1,15})(?<isTickFrame>\.5)?(?:@(?<tag>\w{1,8}))?$/;

/** Empty unless the event closes a tick. */
export function tickFrame(world: string, channel: Channel, { type, json }: EventLine): string {
  if (channel === "record" || type !== TICK_CLOSED) return "";
  const { id, tick, data }: PublicEvent = JSON.parse(json);
  const frame: TickFrame = { world, tick, horizon: data.horizon as number | null, cursor: id };
  return `${idLine(world, id, true)}event: tick\ndata: ${JSON.stringify(frame)}\n\n`;
}

function frames(world: string, channel: Channel, event: EventLine): string {
  const wanted = channel === "record" || channel === "all" || channel === event.class;
  return (
    (wanted ? `${idLine(world, event.id)}data: ${event.json}\n\n` : "") + tickFrame(world, channel, event)
  );
}

export function chunkReader(view: PublicView): (channel: Channel, cursor: number) => Chunk {
  const shared = new LRUCache<string, Chunk>({
    max: SHARED_CHUNKS,
    maxSize: SHARED_BYTES,
    sizeCalculation: ({ bytes }) => bytes.length + 1,
  });
  return (channel, cursor) => {
    const key = `${channel} ${cursor}`;
    const known = shared.get(key);
    if (known) return known;
    const record = channel === "record";
    const { events, next } = view.events({ cursor, record, limit: CHUNK_EVENTS, size: CHUNK_CHARACTERS });
    const chunk = {
      bytes: Buffer.from(events.map((event) => frames(view.state.world.id, channel, event)).join("")),
      next,
    };
    shared.set(key, chunk);
    return chunk;
  };
}
