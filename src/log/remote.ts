/** Reads a world's log from its public API, or from a mirror's. It trusts nothing that it is told. */
import { blake3 } from "./hash.ts";
import { isObject, type JsonObject } from "./json.ts";
import { decodeRecords, HEAD_HEADERS, LogError, type LogRecord } from "./record.ts";

/** About the longest string that an engine can hold. */
const ANSWER_BYTES_MOST = 500 * 1024 * 1024;
const RATE_LIMIT_WAITS = 10;
const WAIT_SECONDS_MOST = 60;
const REASON_CHARACTERS = 200;

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** The server could not be read. That says nothing against its log. */
export class RemoteError extends Error {}

type Answer = { readonly headers: Headers; readonly bytes: Uint8Array<ArrayBuffer> };

type Segment = Readonly<Record<"number" | "firstSeq" | "lastSeq", number>> & { readonly hash: string };

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", done);
  });
}

async function bytesOf(stream: ReadableStream<Uint8Array> | null): Promise<Uint8Array<ArrayBuffer>> {
  let total = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      total += chunk.length;
      if (total > ANSWER_BYTES_MOST) throw new Error(`it is over ${ANSWER_BYTES_MOST} bytes`);
      next.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(stream?.pipeThrough(bounded)).arrayBuffer());
}

/** What a server says is wrong with it, such as a lost segment. */
async function reasonIn(body: ReadableStream<Uint8Array> | null): Promise<string> {
  try {
    const { reason } = JSON.parse(utf8.decode(await bytesOf(body)));
    return ` (${JSON.stringify(reason.slice(0, REASON_CHARACTERS))})`;
  } catch {
    return "";
  }
}

export class Remote {
  readonly url: string;
  /** The server's newest record, by the last page of `/log`. */
  newestSeq = -1;
  /** Told of each failure to read. If it returns, the read is tried again. */
  onTrouble: (error: RemoteError) => Promise<void> = (error) => Promise.reject(error);

  constructor(
    url: string,
    readonly signal?: AbortSignal,
  ) {
    this.url = url.replace(/\/+$/, "");
  }

  async json(path: string): Promise<JsonObject> {
    const { bytes } = await this.get(path);
    let body: unknown;
    try {
      body = JSON.parse(utf8.decode(bytes));
    } catch {}
    if (!isObject(body)) throw this.stranger(path);
    return body;
  }

  /**
   * Every record after one, up to the server's newest: from segments, and then from `/log`. A run is
   * decoded as it is read, so that the first fault found is the first in the log. Read each to its end.
   */
  async *runs(after = -1): AsyncGenerator<Iterable<LogRecord>> {
    const read = { seq: after };
    for (let number = -1, more = true; more; ) {
      const page = await this.json(`/segments?after=${number}`);
      if (!Array.isArray(page.segments) || !page.segments.every(isObject)) throw this.stranger("/segments");
      for (const segment of page.segments as Segment[]) {
        if (segment.number !== ++number) throw this.stranger("/segments");
        if (segment.lastSeq > read.seq) yield await this.segment(segment, read);
      }
      more = page.more === true && page.segments.length > 0;
    }
    yield* this.tail(read.seq);
  }

  /** The same from `/log` alone, which is quicker for a reader that is nearly up to date. */
  async *tail(after: number, through?: number): AsyncGenerator<Iterable<LogRecord>> {
    const read = { seq: after };
    const bound = through === undefined ? "" : `&through=${through}`;
    for (;;) {
      const before = read.seq;
      const { headers, bytes } = await this.get(`/log?after=${before}${bound}`);
      const [seq, horizon] = [HEAD_HEADERS.seq, HEAD_HEADERS.horizon].map((name) =>
        Number(headers.get(name) ?? "none"),
      );
      if (!Number.isInteger(seq) || !Number.isInteger(horizon)) throw this.stranger("/log");
      this.newestSeq = seq as number;
      const last = Math.min(this.newestSeq, through ?? this.newestSeq);
      yield recordsAfter(read, decodeRecords(utf8.decode(bytes), before + 1), horizon as number);
      if (read.seq >= last) return;
      if (read.seq <= before) throw new LogError(before + 1, "it is missing");
    }
  }

  private async segment(segment: Segment, read: { seq: number }): Promise<Iterable<LogRecord>> {
    const { number, firstSeq, lastSeq, hash } = segment;
    const fault = (what: string) =>
      new LogError(Math.max(firstSeq, read.seq + 1), `segment ${number} ${what}`);
    const { bytes } = await this.get(`/segments/${number}`);
    const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    const text = await bytesOf(unzipped).catch(() => Promise.reject(fault("cannot be unzipped")));
    const after = read.seq;
    return (function* () {
      const listing = fault("is not what /segments lists");
      for (const record of decodeRecords(utf8.decode(text), firstSeq)) {
        if (read.seq === after && record.seq <= after) continue;
        yield* recordsAfter(read, [record], Number.POSITIVE_INFINITY);
      }
      if (read.seq < lastSeq) throw new LogError(read.seq + 1, "it is missing");
      if (read.seq > lastSeq || blake3(bytes) !== hash) throw listing;
    })();
  }

  stranger(path: string): RemoteError {
    return new RemoteError(`${this.url}${path} does not answer as an Agora world does.`);
  }

  private async get(path: string): Promise<Answer> {
    for (;;) {
      try {
        return await this.getOnce(this.url + path);
      } catch (error) {
        this.signal?.throwIfAborted();
        const { message, cause } = error as Error;
        const { code, message: detail } = (cause ?? {}) as { code?: string; message?: string };
        await this.onTrouble(
          new RemoteError(`Cannot read ${this.url}${path}: ${detail || code || message}.`),
        );
      }
    }
  }

  private async getOnce(url: string): Promise<Answer> {
    for (let waits = 0; ; waits++) {
      // A signal of its own, because fetch leaves a listener on whichever it is given.
      const signal = this.signal && AbortSignal.any([this.signal]);
      const { ok, status, headers, body } = await fetch(url, { signal });
      if (ok) return { headers, bytes: await bytesOf(body) };
      if (status >= 500) throw new Error(`it answered ${status}${await reasonIn(body)}`);
      await body?.cancel();
      if (status !== 429 || waits === RATE_LIMIT_WAITS) throw new Error(`it answered ${status}`);
      await pause(1000 * Math.min(Number(headers.get("retry-after")) || 1, WAIT_SECONDS_MOST), this.signal);
    }
  }
}

/** Holds a server to its word: it shows the sealed parts up to its horizon, and no others. */
function* recordsAfter(read: { seq: number }, records: Iterable<LogRecord>, horizon: number) {
  for (const record of records) {
    yield record;
    const isReleased = record.tick <= horizon;
    if (isReleased && record.sealed === null)
      throw new LogError(record.seq, "it is released, but its sealed part is withheld");
    if (!isReleased && record.sealed !== null)
      throw new LogError(record.seq, "its sealed part is shown before its release");
    read.seq = record.seq;
  }
}
