/**
 * The open streams. Nothing is queued for a reader: each has a cursor, and is handed the next chunk
 * only when its socket has taken the last. So catching up and keeping up are the same thing.
 */
import type { ServerResponse } from "node:http";
import { Seats } from "../../mcp/limits.ts";
import type { PublicView } from "../../view/public.ts";
import { HELD } from "../../world/limits.ts";
import { type Channel, chunkReader } from "./frames.ts";

export const HEARTBEAT_MS = 15_000;
/** A reader is dropped at this many heartbeats with one chunk still untaken. */
export const STALLED_HEARTBEATS = 4;
/** Commits come far faster than it is worth writing to every socket. */
const GATHER_MS = 20;
const READERS_AT_ONCE = 256;
const HEARTBEAT = Buffer.from(": heartbeat\n\n");

type Reader = {
  readonly response: ServerResponse;
  readonly channel: Channel;
  readonly leaveSeat: () => void;
  cursor: number;
  /** Heartbeats since its socket filled, or null if it has room. */
  stalled: number | null;
};

export class Hub {
  /** By address. */
  readonly seats = new Seats(HELD.streams);
  private readonly readers = new Set<Reader>();
  private readonly due = new Set<Reader>();
  private readonly chunkAfter;
  private readonly unsubscribe;
  private readonly heart = setInterval(() => this.beat(), HEARTBEAT_MS).unref();
  private gathering: NodeJS.Timeout | undefined;
  private serving: NodeJS.Immediate | undefined;

  constructor(private readonly view: PublicView) {
    this.chunkAfter = chunkReader(view);
    this.unsubscribe = view.subscribe((events) => {
      if (events.length === 0 || this.readers.size === 0) return;
      this.gathering ??= setTimeout(() => {
        this.gathering = undefined;
        for (const reader of this.readers) this.wake(reader);
      }, GATHER_MS);
    });
  }

  get streams(): number {
    return this.readers.size;
  }

  join(response: ServerResponse, address: string, channel: Channel, cursor: number): void {
    if (response.destroyed) return;
    const reader: Reader = { response, leaveSeat: this.seats.take(address), channel, cursor, stalled: null };
    this.readers.add(reader);
    response.on("close", () => this.drop(reader));
    response.on("drain", () => {
      reader.stalled = null;
      this.wake(reader);
    });
    this.wake(reader);
  }

  close(): void {
    this.unsubscribe();
    clearInterval(this.heart);
    clearTimeout(this.gathering);
    for (const reader of this.readers) {
      if (reader.stalled === null) reader.response.end();
      this.drop(reader);
    }
  }

  private drop(reader: Reader): void {
    if (!this.readers.delete(reader)) return;
    this.due.delete(reader);
    reader.leaveSeat();
    reader.response.destroy();
  }

  private wake(reader: Reader): void {
    if (reader.stalled !== null || reader.cursor >= this.view.cursor || !this.readers.has(reader)) return;
    this.due.add(reader);
    this.serving ??= setImmediate(() => this.serve());
  }

  /** One chunk each for a few readers, and then the world has its turn. */
  private serve(): void {
    let left = READERS_AT_ONCE;
    for (const reader of this.due) {
      if (left-- === 0) break;
      this.due.delete(reader);
      const { bytes, next } = this.chunkAfter(reader.channel, reader.cursor);
      reader.cursor = next;
      if (bytes.length > 0) this.write(reader, bytes);
      this.wake(reader);
    }
    this.serving = this.due.size > 0 ? setImmediate(() => this.serve()) : undefined;
  }

  private write(reader: Reader, bytes: Buffer): void {
    if (!reader.response.write(bytes)) reader.stalled = 0;
  }

  private beat(): void {
    for (const reader of this.readers) {
      if (reader.stalled === null) this.write(reader, HEARTBEAT);
      else if (++reader.stalled === STALLED_HEARTBEATS) this.drop(reader);
    }
  }
}
