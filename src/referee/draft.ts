/** A record in the making. Its writes show in the state at once, and a journal takes them back. */
import { type JsonObject, textBytes } from "../log/json.ts";
import { type LogEvent, type Write, writeLine } from "../log/record.ts";
import { isOpenTable, ONLY, type Table } from "../log/tables.ts";
import type { OpenEventType, SealedEventType } from "./event-types.ts";
import type { Clock, Rows } from "./rows.ts";
import type { State } from "./state.ts";

export type EventHead<Type extends string = SealedEventType> = Omit<LogEvent, "writes"> & {
  readonly type: Type;
};

export class Draft {
  readonly open: LogEvent[] = [];
  readonly sealed: LogEvent[] = [];
  /** The same events, as they are logged. */
  readonly lines = { open: "", sealed: "" };
  /** Of those lines. */
  bytes = 0;
  private readonly writes: Write[] = [];
  private readonly replaced: (JsonObject | undefined)[] = [];
  /** How many of the writes belong to an event already. */
  private logged = 0;

  constructor(readonly state: State) {}

  put<Name extends Table>(table: Name, key: string, row: Rows[Name] | null): void {
    const write: Write = [table, key, row];
    this.replaced.push(this.state.write(write));
    this.writes.push(write);
  }

  setClock(changes: Partial<Clock>): void {
    this.put("clock", ONLY, { ...this.state.clock, ...changes });
  }

  /** A point to roll back to. */
  get savepoint(): number {
    return this.writes.length;
  }

  rollBack(savepoint: number): void {
    while (this.writes.length > savepoint) {
      const [table, key] = this.writes.pop() as Write;
      this.state.write([table, key, this.replaced.pop() ?? null]);
    }
  }

  /** Logs an open event, which takes every write since the last event. */
  publish(head: EventHead<OpenEventType>): void {
    const event = this.event(head, true);
    this.open.push(event);
    this.lines.open += this.counted(event);
  }

  /** The same for a sealed event. */
  seal(head: EventHead): void {
    const event = this.event(head, false);
    this.sealed.push(event);
    this.lines.sealed += this.counted(event);
  }

  /** Does work that logs only sealed events, and takes it all back if they come to more than `most` bytes. */
  sealsWithin(most: number, work: () => void): boolean {
    const { savepoint, logged, lines, bytes } = this;
    const { sealed: before } = lines;
    const { length: count } = this.sealed;
    work();
    if (this.bytes - bytes <= most) return true;
    this.rollBack(savepoint);
    this.logged = logged;
    this.bytes = bytes;
    this.sealed.length = count;
    lines.sealed = before;
    return false;
  }

  get hasUnloggedWrites(): boolean {
    return this.logged < this.writes.length;
  }

  private counted(event: LogEvent): string {
    const line = writeLine(event);
    this.bytes += textBytes(line);
    return line;
  }

  private event({ type, actor, rule, data, to, earshot }: EventHead<string>, isOpen: boolean): LogEvent {
    const pending = this.writes.slice(this.logged);
    this.logged = this.writes.length;
    for (const [table] of pending) {
      if (isOpenTable(table) !== isOpen) throw new Error(`${type} would write ${table} in the wrong part`);
    }
    return { type, actor, rule, data, to, earshot, writes: lastOfEachRow(pending) };
  }
}

function lastOfEachRow(writes: Write[]): Write[] {
  const [first, second] = writes;
  if (writes.length <= 1 || (writes.length === 2 && first?.[0] !== second?.[0])) return writes;
  return [...new Map(writes.map((write) => [`${write[0]}/${write[1]}`, write])).values()];
}
