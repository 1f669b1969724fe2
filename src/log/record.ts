/** A record, and its one encoding: the same text in the store, in a segment and on the wire. */
import { blake3 } from "./hash.ts";
import type { JsonObject } from "./json.ts";

/** Replaces a row, or deletes it. */
export type Write = readonly [table: string, key: string, row: JsonObject | null];

export type LogEvent = {
  readonly type: string;
  /** An identity's id, `steward` or `arbiter`. */
  readonly actor: string;
  /** What authorised it: a registry path, or `constitution.<article>` for Layer 0. */
  readonly rule: string;
  readonly data: JsonObject;
  /** The inhabitants who are told of it by name. */
  readonly to?: readonly string[];
  /** Where it can be heard, so that an utterance is one line whatever its audience. */
  readonly earshot?: JsonObject;
  readonly writes: readonly Write[];
};

/** The first line of the open part. */
type OpenHead = { readonly seq: number; readonly tick: number; readonly closes?: true };

/** The first line of the sealed part. */
export type SealedHead = { readonly salt: string; readonly input: JsonObject };

export type LogRecord = {
  readonly seq: number;
  readonly tick: number;
  /** True if it is the last record of its tick. */
  readonly closes: boolean;
  readonly hash: string;
  readonly seal: string;
  readonly signature: string | null;
  /** JSON lines, each ended by a newline: a head, then events. */
  readonly open: string;
  /** The same, or null for a reader to whom it is not yet released. */
  readonly sealed: string | null;
};

/** The open event that makes the sealed parts of some ticks public. */
export const RELEASED = "tick.released";

/** What the first record is chained to. */
export const NO_HASH = "0".repeat(64);

/** With a page of records, a server says which is its newest, and its horizon (-1 before the first release). */
export const HEAD_HEADERS = { seq: "agora-seq", horizon: "agora-horizon" } as const;

export class LogError extends Error {
  constructor(
    readonly seq: number,
    readonly fault: string,
  ) {
    super(`record ${seq}: ${fault}`);
  }
}

export function chainHash(previous: string, open: string, seal: string): string {
  return blake3(previous + open + seal);
}

/** A head or an event, as a part holds it. */
export function writeLine(value: OpenHead | SealedHead | LogEvent): string {
  return `${JSON.stringify(value)}\n`;
}

export function headOf<Head extends OpenHead | SealedHead>(part: string): Head {
  return JSON.parse(part.slice(0, part.indexOf("\n")));
}

export function eventLines(part: string): string[] {
  const lines: string[] = [];
  // Most parts have one event or none, and for those `split` costs several times as much.
  for (
    let at = part.indexOf("\n") + 1, end = part.indexOf("\n", at);
    end !== -1;
    end = part.indexOf("\n", at)
  ) {
    lines.push(part.slice(at, end));
    at = end + 1;
  }
  return lines;
}

export function eventsOf(part: string): LogEvent[] {
  return eventLines(part).map((line) => JSON.parse(line));
}

function countLines(part: string): number {
  let count = 0;
  for (let at = part.indexOf("\n"); at !== -1; at = part.indexOf("\n", at + 1)) count++;
  return count;
}

export function encodeRecord({ hash, seal, signature, open, sealed }: LogRecord): string {
  const rest = sealed === null ? `"seal":"${seal}"` : `"sealed":${countLines(sealed)}`;
  const signed = signature === null ? "" : `,"signature":"${signature}"`;
  return `{"hash":"${hash}","open":${countLines(open)},${rest}${signed}}\n${open}${sealed ?? ""}`;
}

// The frame is outside the hash, so it has exactly one spelling: no byte of it can change unnoticed.
const FRAME =
  /\{"hash":"([0-9a-f]{64})","open":([1-9]\d{0,8}),(?:"sealed":([1-9]\d{0,8})|"seal":"([0-9a-f]{64})")(?:,"signature":"([0-9a-f]{128})")?\}\n/y;
const OPEN_HEAD = /\{"seq":(0|[1-9]\d{0,14}),"tick":(0|[1-9]\d{0,14})(,"closes":true)?\}\n/y;

function skipLines(text: string, from: number, count: number, seq: number): number {
  let at = from;
  for (let left = count; left > 0; left--) {
    at = text.indexOf("\n", at) + 1;
    if (at === 0) throw new LogError(seq, "it is cut short");
  }
  return at;
}

/** Splits text into records, without checking the chain. `firstSeq` names a record that cannot be read. */
export function* decodeRecords(text: string, firstSeq: number): Generator<LogRecord> {
  for (let at = 0, seq = firstSeq; at < text.length; seq++) {
    FRAME.lastIndex = at;
    const frame = FRAME.exec(text);
    if (frame === null) throw new LogError(seq, "its frame is malformed");
    const openAt = FRAME.lastIndex;
    OPEN_HEAD.lastIndex = openAt;
    const head = OPEN_HEAD.exec(text);
    if (head === null) throw new LogError(seq, "its head line is malformed");

    const sealedAt = skipLines(text, openAt, Number(frame[2]), seq);
    at = skipLines(text, sealedAt, Number(frame[3] ?? 0), seq);
    const sealed = frame[3] === undefined ? null : text.slice(sealedAt, at);
    yield {
      seq: Number(head[1]),
      tick: Number(head[2]),
      closes: head[3] !== undefined,
      hash: frame[1] as string,
      seal: frame[4] ?? blake3(sealed as string),
      signature: frame[5] ?? null,
      open: text.slice(openAt, sealedAt),
      sealed,
    };
  }
}
