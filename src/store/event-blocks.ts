/**
 * Events are stored in blocks, so that a crowded tick costs few writes and they compress together. A block
 * is lines as the log has them, and before those of each record a line with its `seq` and `tick`.
 */
import type { LogRecord } from "../log/record.ts";
import type { EventClass, EventLine } from "../view/public.ts";

const BLOCK_EVENTS = 32;
const BLOCK_CHARACTERS = 32 * 1024;
const TYPE_AT = '{"type":"'.length;

type PlacedBlock = readonly [place: number, block: string];

/** Where a block ends depends on the events alone, so after a restart the same ones are made again. */
export class BlockWriter {
  /** Events in all. */
  count = 0;
  private readonly full: PlacedBlock[] = [];
  private text = "";
  private first = 0;

  /** Takes lines of one record. They are cut out in runs, not one by one. */
  add({ seq, tick }: LogRecord, lines: string): void {
    for (let start = 0, end = 0; start < lines.length; start = end) {
      let isFull = false;
      while (end < lines.length && !isFull) {
        end = lines.indexOf("\n", end) + 1;
        isFull =
          ++this.count - this.first === BLOCK_EVENTS || this.text.length + end - start >= BLOCK_CHARACTERS;
      }
      this.text += `${seq},${tick}\n${lines.slice(start, end)}`;
      if (isFull) this.endBlock();
    }
  }

  /** The blocks that are full, or all of them. Each is given once. */
  take(all: boolean): PlacedBlock[] {
    if (all && this.text !== "") this.endBlock();
    return this.full.splice(0);
  }

  private endBlock(): void {
    this.full.push([this.first, this.text]);
    [this.first, this.text] = [this.count, ""];
  }
}

/** A line of the log as a public event. */
export function publicLine(
  id: number,
  { seq, tick }: Pick<LogRecord, "seq" | "tick">,
  eventClass: EventClass,
  logged: string,
): EventLine {
  const type = logged.slice(TYPE_AT, logged.indexOf('"', TYPE_AT));
  const json = `{"id":${id},"seq":${seq},"tick":${tick},"class":"${eventClass}",${logged.slice(1)}`;
  return { id, tick, type, class: eventClass, json, logged };
}

export class Block {
  private readonly lines: string[] = [];
  private readonly records: Pick<LogRecord, "seq" | "tick">[] = [];

  constructor(
    private readonly firstId: number,
    private readonly eventClass: EventClass,
    text: string,
  ) {
    let record = { seq: 0, tick: 0 };
    for (let at = 0, end = text.indexOf("\n"); end !== -1; at = end + 1, end = text.indexOf("\n", at)) {
      const line = text.slice(at, end);
      if (line.startsWith("{")) {
        this.lines.push(line);
        this.records.push(record);
      } else {
        const comma = line.indexOf(",");
        record = { seq: Number(line.slice(0, comma)), tick: Number(line.slice(comma + 1)) };
      }
    }
  }

  event(id: number): EventLine | undefined {
    const record = this.records[id - this.firstId];
    return record && publicLine(id, record, this.eventClass, this.lines[id - this.firstId] as string);
  }
}
