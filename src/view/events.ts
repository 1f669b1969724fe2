import type { Change } from "../law/law.ts";
import type { EventLine, PublicEvent } from "./public.ts";

/** A public event as a tool shows it: without its writes, and with a diff reduced to its paths. */
export function briefEvent({ json }: EventLine) {
  const { id, tick, type, actor, rule, data }: PublicEvent = JSON.parse(json);
  const diff = data.diff as readonly Change[] | undefined;
  return { id, tick, type, actor, rule, data: diff ? { ...data, diff: diff.map(({ path }) => path) } : data };
}
