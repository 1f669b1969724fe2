/** The terms that a public event is indexed under, and those that a query looks up. */
import { distance, type Space } from "../law/space.ts";
import type { Entity, Vec } from "../law/values.ts";
import type { LogEvent } from "../log/record.ts";
import type { Earshot } from "../referee/earshot.ts";
import { cubeKey, cubesNear } from "../referee/grid.ts";
import { type EventClass, type EventQuery, isRecordItem } from "../view/public.ts";

const CUBE_BITS = 4;
const CUBES_MOST = 64;

/** Where an event happened: where it left its entities, and where it was said. */
function cellsOf({ writes, earshot }: LogEvent): Vec[] {
  const cells = writes.map(([table, , row]) =>
    table === "entities" ? (row as Entity | null)?.position : null,
  );
  return [...cells, (earshot as Earshot | undefined)?.at].filter((cell) => !!cell);
}

/** A term may come more than once. */
export function termsOf(event: LogEvent, eventClass: EventClass): string[] {
  const { type, actor, data, writes } = event;
  const terms = [`class ${eventClass}`, `type ${type}`, `actor ${actor}`];
  if (isRecordItem({ type, class: eventClass })) terms.push("record");
  if (data.proposalId !== undefined) terms.push(`proposal ${data.proposalId}`);
  for (const [table, key] of writes) {
    if (table === "entities") terms.push(`entity ${key}`);
    else if (table === "proposals") terms.push(`proposal ${key}`);
  }
  if (eventClass === "spatial")
    for (const cell of cellsOf(event)) terms.push(`cube ${cubeKey(cell, CUBE_BITS)}`);
  return terms;
}

/** An event matches if it has some term of every group. */
export function termGroups(query: EventQuery, space: Space): string[][] {
  const { types, actor, entity, proposal, region } = query;
  const cubes = region && cubesNear(space, region.cell, region.within, CUBE_BITS, CUBES_MOST);
  const groups = [
    entity !== undefined && [`entity ${entity}`],
    proposal !== undefined && [`proposal ${proposal}`],
    actor !== undefined && [`actor ${actor}`],
    types && [...new Set(types)].map((type) => `type ${type}`),
    query.record && ["record"],
    region && (cubes?.map((cube) => `cube ${cube}`) ?? ["class spatial"]),
    query.class && [`class ${query.class}`],
  ];
  // What no term can equal is left out, because it might not fit in a key.
  return groups
    .filter((group) => !!group)
    .map((group) => group.filter((term) => /^[ -~]{1,128}$/.test(term)));
}

export function inRegion(
  event: LogEvent,
  space: Space,
  { cell, within }: NonNullable<EventQuery["region"]>,
): boolean {
  return cellsOf(event).some((at) => distance(space, cell, at) <= within);
}
