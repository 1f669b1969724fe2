/** Events as SSE frames. Readers at the same place share the same bytes. */
import { LRUCache } from "lru-cache";
import { TICK_CLOSED } from "../../referee/tick.ts";
import type { EventClass, EventLine, PublicEvent, PublicView } from "../../view/public.ts";
import type { TickFrame } from "../routes/shapes.ts";

/** The Record, or the feed of some classes. */
export type Channel = "record" | "all" | EventClass;

/** The frames from one event id, exclusive, to `next`. */
export type Chunk = { readonly bytes: Buffer; readonly next: number };

const CHUNK_CHARACTERS = 64 * 1024;
const CHUNK_EVENTS = 1000;
const SHARED_BYTES = 32 * 1024 * 1024;
const SHARED_CHUNKS = 4096;

/** A tick frame's id lies between two events' ids, so that a stream can resume on either side of it. */
export const TICK_FRAME_SUFFIX = ".5";

/** Empty unless the event closes a tick. */
export function tickFrame(channel: Channel, { type, json }: EventLine): string {
  if (channel === "record" || type !== TICK_CLOSED) return "";
  const { id, tick, data }: PublicEvent = JSON.parse(json);
  const frame: TickFrame = { tick, horizon: data.horizon as number | null, cursor: id };
  return `id: ${id}${TICK_FRAME_SUFFIX}\nevent: tick\ndata: ${JSON.stringify(frame)}\n\n`;
}

function frames(channel: Channel, event: EventLine): string {
  const wanted = channel === "record" || channel === "all" || channel === event.class;
  return (wanted ? `id: ${event.id}\ndata: ${event.json}\n\n` : "") + tickFrame(channel, event);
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
    const chunk = { bytes: Buffer.from(events.map((event) => frames(channel, event)).join("")), next };
    shared.set(key, chunk);
    return chunk;
  };
}
