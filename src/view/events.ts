import type { Change } from "../law/law.ts";
import type { EventLine, PublicEvent } from "./public.ts";

/** A public event as a tool shows it: without its writes, and with a diff reduced to its paths. */
export function briefEvent({ json }: EventLine) {
  const { id, tick, type, actor, rule, data }: PublicEvent = JSON.parse(json);
  const diff = data.diff as readonly Change[] | undefined;
  return { id, tick, type, actor, rule, data: diff ? { ...data, diff: diff.map(({ path }) => path) } : data };
}

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/.source;
const PLAIN = '[^{}"]*';

/** An object with others inside it, to some depth. */
function objectPattern(depth: number): string {
  const inner = depth === 0 ? STRING : `(?:${STRING}|${objectPattern(depth - 1)})`;
  return `\\{${PLAIN}(?:${inner}${PLAIN})*\\}`;
}

const UP_TO_DATA = new RegExp(
  `\\{"type":"[^"]*","actor":"[^"]*","rule":"[^"]*","data":${objectPattern(3)}`,
  "y",
);

/** `briefEvent` as JSON, cut from the stored line: parsing the writes would cost more than all the rest. */
export function briefEventJson(line: EventLine): string {
  const { id, tick, logged } = line;
  UP_TO_DATA.lastIndex = 0;
  const brief = UP_TO_DATA.test(logged) ? logged.slice(1, UP_TO_DATA.lastIndex) : undefined;
  if (brief === undefined || (line.class === "governance" && brief.includes('"diff":')))
    return JSON.stringify(briefEvent(line));
  return `{"id":${id},"tick":${tick},${brief}}`;
}
