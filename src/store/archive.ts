/** The log itself: recent records in LMDB, and released ones packed into immutable gzip segments. */
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { decodeRecords, encodeRecord, LogError, type LogRecord } from "../log/record.ts";
import type { SegmentInfo, TickInfo } from "../view/public.ts";
import { commit, type Database } from "./database.ts";
import { SLICE_BYTES, unzipSegment, writeSegment } from "./segment-files.ts";

/**
 * A segment ends with the tick that brings it to `ticks` or to `characters`. Only a tick too large to be
 * read at once is cut, before the record that would take its segment past `bytesMost`.
 */
export const SEGMENT = { ticks: 128, characters: 8 * 1024 * 1024, bytesMost: 64 * 1024 * 1024 };
/** Past this, a sealed part is too large to hash again for every stranger. */
const LARGE_CHARACTERS = 4096;

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function unpack({ firstSeq }: SegmentInfo, bytes: Buffer, from: number): LogRecord[] {
  return [...decodeRecords(utf8.decode(bytes), firstSeq)].slice(from - firstSeq);
}

/** The tick of the first record after a segment. */
function tickAfter({ lastTick, lastSeq, checkpoint }: SegmentInfo): number {
  return lastSeq === checkpoint.seq ? lastTick + 1 : lastTick;
}

export class Archive {
  /** For strangers, by segment. Those who want the same one share it. */
  private readonly unzipping = new Map<number, Promise<Buffer>>();

  constructor(private readonly db: Database) {}

  put(record: LogRecord, isNew: boolean): void {
    this.db.records.putSync(record.seq, encodeRecord(record), { append: isNew });
    if (record.sealed !== null && record.sealed.length > LARGE_CHARACTERS)
      this.db.meta.putSync(["withheld", record.seq], encodeRecord({ ...record, sealed: null }));
  }

  /** A recent record without its sealed part. It takes no longer for a huge part than for a small one. */
  withheld(seq: number): string | undefined {
    const kept = this.db.meta.get(["withheld", seq]) as string | undefined;
    const record = kept === undefined ? this.recent(seq) : undefined;
    return record ? encodeRecord({ ...record, sealed: null }) : kept;
  }

  /** A record that is not yet in a segment. */
  recent(seq: number): LogRecord | undefined {
    const bytes = this.db.records.getBinary(seq);
    if (bytes === undefined) return undefined;
    let text: string;
    try {
      text = utf8.decode(bytes);
    } catch {
      throw new LogError(seq, "it is not UTF-8");
    }
    const [record] = decodeRecords(text, seq);
    const isWhole = record !== undefined && text.endsWith(record.sealed ?? record.open);
    if (!isWhole) throw new LogError(seq, "its frame does not count its lines");
    return record;
  }

  *recentRange(first: number, last: number): Generator<LogRecord> {
    for (let seq = first; seq <= last; seq++) {
      const record = this.recent(seq);
      if (record === undefined) throw new LogError(seq, "it is missing");
      yield record;
    }
  }

  /** Every record from `first` on, in runs. It follows a log that is growing, or being packed, to its end. */
  async *runsFrom(first: number, runSize = SEGMENT.characters): AsyncGenerator<LogRecord[]> {
    let ahead: Promise<Buffer> | undefined;
    for (let seq = first; ; ) {
      const segment = this.segmentHolding(seq);
      const run = segment
        ? unpack(segment, await (ahead ?? unzipSegment(this.db.dir, segment)), seq)
        : this.recentRun(seq, runSize);
      if (run.length === 0) return;
      // The next is unzipped on another thread while this one is read. If it is lost, that is thrown in its turn.
      const next = segment && this.db.segments.get(segment.number + 1);
      ahead = next && unzipSegment(this.db.dir, next);
      ahead?.catch(() => {});
      yield run;
      seq += run.length;
    }
  }

  /** About `size` bytes of records from `first` on, if that is in a segment. They are cut out, not decoded. */
  packedText(first: number, last: number, size: number): Promise<string> | undefined {
    const segment = this.segmentHolding(first);
    return (
      segment &&
      this.unzipInTurn(segment).then((bytes) => {
        // Only a record's head line begins like this, and its frame is the line before.
        const startOf = (seq: number, from: number) => {
          const head = bytes.indexOf(`\n{"seq":${seq},`, from);
          return head === -1 ? bytes.length : bytes.lastIndexOf("\n", head - 1) + 1;
        };
        const start = startOf(first, 0);
        const full = bytes.indexOf('\n{"hash":"', start + size) + 1 || bytes.length;
        return utf8.decode(bytes.subarray(start, Math.min(full, startOf(last + 1, start))));
      })
    );
  }

  get lastSegment(): SegmentInfo | undefined {
    const [last] = this.db.segments.getRange({ reverse: true, limit: 1 });
    return last?.value;
  }

  /** Notes the size of a tick's records as it is released. Until then it would give away how much happened. */
  noteReleased(tick: number, characters: number): void {
    this.db.meta.putSync(["size", tick], characters);
  }

  /** Packs one segment if one is due, and says whether it did. `ended` packs what is left. */
  async pack(horizon: number | null, ended: boolean): Promise<boolean> {
    const previous = this.lastSegment;
    const firstTick = previous ? tickAfter(previous) : 0;
    let lastTick = this.endOfSegment(firstTick, horizon ?? -1, ended);
    if (lastTick === undefined) return false;

    const closeOf = (tick: number) => (this.db.ticks.get(tick) as TickInfo).checkpoint;
    const firstSeq = (previous?.lastSeq ?? -1) + 1;
    const read = { seq: firstSeq - 1 };
    const bytes = await pipeline(this.chunks(read, closeOf(lastTick).seq), createGzip(), buffer);
    while (lastTick > firstTick && closeOf(lastTick - 1).seq >= read.seq) lastTick--;
    const number = (previous?.number ?? -1) + 1;
    const hash = await writeSegment(this.db.dir, number, bytes);

    await this.adopt({
      number,
      firstSeq,
      lastSeq: read.seq,
      firstTick,
      lastTick,
      bytes: bytes.length,
      hash,
      checkpoint: closeOf(lastTick),
    });
    return true;
  }

  /** Lists a segment whose file is on disk, and drops its records from LMDB. */
  async adopt(info: SegmentInfo): Promise<void> {
    const { db } = this;
    const { number, firstSeq, lastSeq, firstTick } = info;
    await commit(db, () => {
      db.segments.putSync(number, info);
      // The last record stays until the next segment: start-up may need its mail.
      for (let seq = firstSeq - 1; seq < lastSeq; seq++) db.records.removeSync(seq);
      const withheld = db.meta.getKeys({ start: ["withheld"], end: ["withheld", lastSeq + 1] });
      for (const key of [...withheld]) db.meta.removeSync(key);
      for (let tick = firstTick; tick < tickAfter(info); tick++) db.meta.removeSync(["size", tick]);
    });
  }

  /** Records in chunks, so that packing never holds the world up for long. `read.seq` follows them. */
  private *chunks(read: { seq: number }, last: number): Generator<Buffer> {
    let chunk: Buffer[] = [];
    for (let total = 0, given = 0; read.seq < last; read.seq++) {
      const stored = this.db.records.getBinary(read.seq + 1) as Buffer;
      if (total > 0 && total + stored.length > SEGMENT.bytesMost) break;
      chunk.push(stored);
      total += stored.length;
      if (total - given < SLICE_BYTES) continue;
      yield Buffer.concat(chunk);
      [chunk, given] = [[], total];
    }
    yield Buffer.concat(chunk);
  }

  private endOfSegment(firstTick: number, horizon: number, ended: boolean): number | undefined {
    let characters = 0;
    for (let tick = firstTick; tick <= horizon; tick++) {
      characters += this.db.meta.get(["size", tick]) as number;
      const full = characters >= SEGMENT.characters || tick - firstTick + 1 === SEGMENT.ticks;
      if (full || (ended && tick === horizon)) return tick;
    }
    return undefined;
  }

  private segmentHolding(seq: number): SegmentInfo | undefined {
    const last = this.lastSegment;
    if (last === undefined || seq > last.lastSeq) return undefined;
    let [low, high] = [0, last.number];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.db.segments.get(middle) as SegmentInfo).lastSeq < seq) low = middle + 1;
      else high = middle;
    }
    return this.db.segments.get(low);
  }

  /** One at a time, since each is held whole. */
  private unzipInTurn(segment: SegmentInfo): Promise<Buffer> {
    const { unzipping } = this;
    const bytes =
      unzipping.get(segment.number) ??
      Promise.allSettled([...unzipping.values()].slice(-1))
        .then(() => unzipSegment(this.db.dir, segment))
        .finally(() => unzipping.delete(segment.number));
    unzipping.set(segment.number, bytes);
    return bytes;
  }

  private recentRun(from: number, size: number): LogRecord[] {
    const run: LogRecord[] = [];
    for (let characters = 0; characters < size; ) {
      const record = this.recent(from + run.length);
      if (record === undefined) break;
      run.push(record);
      characters += record.open.length + (record.sealed?.length ?? 0);
    }
    const [later] = run.length === 0 ? this.db.records.getKeys({ start: from, limit: 1 }) : [];
    if (later !== undefined) throw new LogError(from, "it is missing");
    return run;
  }
}
