import type { Change } from "../law/law.ts";
import type { EventLine, PublicEvent } from "./public.ts";

/** A public event as a tool shows it: without its writes, and with a diff reduced to its paths. */
export function briefEvent({ json }: EventLine) {
  const { id, tick, type, actor, rule, data }: PublicEvent = JSON.parse(json);
  const diff = data.diff as readonly Change[] | undefined;
  return { id, tick, type, actor, rule, data: diff ? { ...data, diff: diff.map(({ path }) => path) } : data };
}

/** The keys before it hold only names, so this is never inside one of them. */
const DATA = '","data":{';
const [QUOTE, BACKSLASH, OPEN, CLOSE] = Array.from('"\\{}', (character) => character.charCodeAt(0));

/** Just past the end of the object that opens at `start`. */
function endOfObject(json: string, start: number): number {
  let [at, depth, inString] = [start, 0, false];
  do {
    const code = json.charCodeAt(at++);
    if (code === BACKSLASH) at++;
    else if (code === QUOTE) inString = !inString;
    else if (code === OPEN && !inString) depth++;
    else if (code === CLOSE && !inString) depth--;
  } while (depth > 0 && at < json.length);
  return at;
}

/** `briefEvent` as JSON, cut from the stored line: parsing the writes would cost more than all the rest. */
export function briefEventJson(line: EventLine): string {
  const { id, tick, logged } = line;
  const start = logged.indexOf(DATA) + DATA.length - 1;
  const brief = logged.slice(1, endOfObject(logged, start));
  if (brief.includes('"diff":')) return JSON.stringify(briefEvent(line));
  return `{"id":${id},"tick":${tick},${brief}}`;
}
