/** The log itself: recent records in LMDB, and released ones packed into immutable gzip segments. */
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { createGzip, gunzip } from "node:zlib";
import { createBLAKE3 } from "hash-wasm";
import { decodeRecords, encodeRecord, LogError, type LogRecord } from "../log/record.ts";
import type { SegmentInfo, TickInfo } from "../view/public.ts";
import { commit, type Database, FolderError, syncPath } from "./database.ts";
import { giveWay } from "./give-way.ts";

export const SEGMENTS_FOLDER = "segments";

/**
 * A segment ends with the tick that brings it to `ticks` or to `characters`. Only a tick too large to be
 * read at once is cut, before the record that would take its segment past `bytesMost`.
 */
export const SEGMENT = { ticks: 128, characters: 8 * 1024 * 1024, bytesMost: 64 * 1024 * 1024 };
/** Past this, a sealed part is too large to hash again for every stranger. */
const LARGE_CHARACTERS = 4096;
/** As much as is hashed, or read for packing, at a time. */
const SLICE_BYTES = 256 * 1024;
const UNZIP_CHUNK_BYTES = 1024 * 1024;

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A segment that is missing or damaged. Its message names no path outside the folder. */
export class LostSegment extends FolderError {}

export function segmentFile(number: number): string {
  return join(SEGMENTS_FOLDER, `${String(number).padStart(8, "0")}.jsonl.gz`);
}

async function hashOfFile(bytes: Buffer): Promise<string> {
  const hasher = await createBLAKE3();
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
    await giveWay();
    hasher.update(bytes.subarray(at, at + SLICE_BYTES));
  }
  return hasher.digest("hex");
}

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
        ? unpack(segment, await (ahead ?? this.unzip(segment)), seq)
        : this.recentRun(seq, runSize);
      if (run.length === 0) return;
      // The next is unzipped on another thread while this one is read. If it is lost, that is thrown in its turn.
      const next = segment && this.db.segments.get(segment.number + 1);
      ahead = next && this.unzip(next);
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

  async segmentBytes({ number, firstSeq, lastSeq, hash }: SegmentInfo): Promise<Buffer> {
    const path = join(this.db.dir, segmentFile(number));
    const fault = (what: string) =>
      new LostSegment(
        `${segmentFile(number)} (records ${firstSeq} to ${lastSeq}) ${what}. Restore it from a backup.`,
      );
    const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
      throw fault(error.code === "ENOENT" ? "is missing" : `cannot be read (${error.code})`);
    });
    if ((await hashOfFile(bytes)) !== hash) throw fault("is damaged");
    return bytes;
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
    await this.writeDurably(segmentFile(number), bytes);

    await this.adopt({
      number,
      firstSeq,
      lastSeq: read.seq,
      firstTick,
      lastTick,
      bytes: bytes.length,
      hash: await hashOfFile(bytes),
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

  private async writeDurably(file: string, bytes: Uint8Array): Promise<void> {
    const { dir } = this.db;
    await mkdir(join(dir, SEGMENTS_FOLDER), { recursive: true });
    await writeFile(join(dir, `${file}.part`), bytes, { flush: true });
    await rename(join(dir, `${file}.part`), join(dir, file));
    for (const folder of [join(dir, SEGMENTS_FOLDER), dir]) await syncPath(folder);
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

  private async unzip(segment: SegmentInfo): Promise<Buffer> {
    return promisify(gunzip)(await this.segmentBytes(segment), { chunkSize: UNZIP_CHUNK_BYTES });
  }

  /** One at a time, since each is held whole. */
  private unzipInTurn(segment: SegmentInfo): Promise<Buffer> {
    const { unzipping } = this;
    const bytes =
      unzipping.get(segment.number) ??
      Promise.allSettled([...unzipping.values()].slice(-1))
        .then(() => this.unzip(segment))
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
