import { hash, OPEN_TABLES, type Row, SEALED_TABLES, type Write } from "./state.ts";

export type LogEvent = { type: string; data: Row; writes: Write[] };

export type LogRecord = {
  seq: number;
  tick: number;
  closes: boolean;
  hash: string;
  signature: string | undefined;
  /** What follows the previous hash in the chain: the open part and the seal. */
  link: string;
  open: LogEvent[];
  sealed: { input: Row; events: LogEvent[] } | undefined;
};

export class Fault extends Error {
  readonly record: number;

  constructor(record: number, reason: string) {
    super(`Record ${record}: ${reason}.`);
    this.record = record;
  }
}

const FRAME =
  /^\{"hash":"([0-9a-f]{64})","open":([1-9]\d*),(?:"sealed":([1-9]\d*)|"seal":"([0-9a-f]{64})")(?:,"signature":"([0-9a-f]{128})")?\}$/;
const OPEN_HEAD = /^\{"seq":(0|[1-9]\d*),"tick":(0|[1-9]\d*)(,"closes":true)?\}$/;

export const isObject = (value: unknown): value is Row =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A line must survive being parsed and printed, or the state's hash would not be of the log's own bytes. */
function parseLine(line: string, seq: number): Row {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new Fault(seq, "a line is not JSON");
  }
  if (!isObject(value)) throw new Fault(seq, "a line is not an object");
  if (JSON.stringify(value) !== line) throw new Fault(seq, "a line is not as JSON.stringify writes it");
  return value;
}

function checkWrite(write: unknown, tables: string[], seq: number): void {
  if (!Array.isArray(write) || write.length !== 3) throw new Fault(seq, "a write is not [table, key, row]");
  const [table, key, row] = write;
  if (!tables.includes(table)) throw new Fault(seq, `this part may not write ${JSON.stringify(table)}`);
  if (typeof key !== "string" || !/^\p{ASCII}*$/u.test(key)) throw new Fault(seq, "a key is not ASCII");
  if (row !== null && !isObject(row)) throw new Fault(seq, "a row is neither an object nor null");
  if ((table === "world" || table === "clock") && (key !== "now" || row === null))
    throw new Fault(seq, `${table} has one row, under the key "now"`);
}

function parseEvent(line: string, tables: string[], seq: number): LogEvent {
  const event = parseLine(line, seq);
  const { type, data, writes } = event;
  const whole = typeof type === "string" && "actor" in event && "rule" in event && isObject(data);
  if (!whole || !Array.isArray(writes))
    throw new Fault(seq, "an event lacks type, actor, rule, data or writes");
  for (const write of writes) checkWrite(write, tables, seq);
  return { ...event, type, data, writes };
}

function parseSealed([head = "", ...events]: string[], seq: number): LogRecord["sealed"] {
  const { salt, input } = parseLine(head, seq);
  if (salt === undefined || !isObject(input)) throw new Fault(seq, "the sealed head lacks salt or input");
  return { input, events: events.map((line) => parseEvent(line, SEALED_TABLES, seq)) };
}

const bytesOf = (lines: string[]): string => `${lines.join("\n")}\n`;

/** The records of a text that should begin with record `first`, each well formed and in its place. */
export function* readRecords(text: string, first: number): Generator<LogRecord> {
  let at = 0;
  let seq = first;

  function take(count: number): string[] {
    const lines: string[] = [];
    while (lines.length < count) {
      const end = text.indexOf("\n", at);
      if (end < 0) throw new Fault(seq, "it is cut short");
      const line = text.slice(at, end);
      if (line.includes("\r")) throw new Fault(seq, "a line holds a carriage return");
      lines.push(line);
      at = end + 1;
    }
    return lines;
  }

  for (; at < text.length; seq++) {
    const frame = FRAME.exec(take(1).join(""));
    if (!frame) throw new Fault(seq, "the frame is misspelt");
    const [, claimed = "", openLines, sealedLines, seal, signature] = frame;
    const open = take(Number(openLines));
    const sealed = take(Number(sealedLines ?? 0));
    const head = OPEN_HEAD.exec(open[0] ?? "");
    if (!head) throw new Fault(seq, "the open head is misspelt");
    if (Number(head[1]) !== seq) throw new Fault(seq, `record ${head[1]} is in its place`);
    yield {
      seq,
      tick: Number(head[2]),
      closes: head[3] !== undefined,
      hash: claimed,
      signature,
      link: bytesOf(open) + (seal ?? hash(bytesOf(sealed))),
      open: open.slice(1).map((line) => parseEvent(line, OPEN_TABLES, seq)),
      sealed: seal ? undefined : parseSealed(sealed, seq),
    };
  }
}
