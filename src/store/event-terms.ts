/** The terms that a public event is indexed under, and those that a query looks up. */
import { distance, type Space } from "../law/space.ts";
import type { Entity, Vec } from "../law/values.ts";
import type { LogEvent } from "../log/record.ts";
import type { Earshot } from "../referee/earshot.ts";
import { cubeKey, cubesNear } from "../referee/grid.ts";
import { type EventClass, type EventQuery, isRecordItem } from "../view/public.ts";

const CUBE_BITS = 4;
const CUBES_MOST = 64;
const RECORD = "record";

/** Where an event happened: where it left its entities, and where it was said. */
function cellsOf({ writes, earshot }: LogEvent): Vec[] {
  const cells: Vec[] = [];
  for (const [table, , row] of writes) {
    const cell = table === "entities" && (row as Entity | null)?.position;
    if (cell) cells.push(cell);
  }
  const at = (earshot as Earshot | undefined)?.at;
  if (at) cells.push(at);
  return cells;
}

/** Takes a term as its kind and its value, so that a crowded tick need not join and hash them for every event. */
export type TermVisitor = (kind: string, value: string | number) => void;

export const termOf = (kind: string, value: string | number) => `${kind} ${value}`;

/** A term may come more than once. */
export function visitTerms(event: LogEvent, eventClass: EventClass, visit: TermVisitor): void {
  const { type, actor, data, writes } = event;
  visit("class", eventClass);
  visit("type", type);
  visit("actor", actor);
  if (isRecordItem({ type, class: eventClass })) visit("class", RECORD);
  if (data.proposalId !== undefined) visit("proposal", String(data.proposalId));
  for (const [table, key] of writes) {
    if (table === "entities") visit("entity", key);
    else if (table === "proposals") visit("proposal", key);
  }
  if (eventClass === "spatial") for (const cell of cellsOf(event)) visit("cube", cubeKey(cell, CUBE_BITS));
}

/** An event matches if it has some term of every group. */
export function termGroups(query: EventQuery, space: Space): string[][] {
  const { types, actor, entity, proposal, region } = query;
  const cubes = region && cubesNear(space, region.cell, region.within, CUBE_BITS, CUBES_MOST);
  const groups = [
    entity !== undefined && [termOf("entity", entity)],
    proposal !== undefined && [termOf("proposal", proposal)],
    actor !== undefined && [termOf("actor", actor)],
    types && [...new Set(types)].map((type) => termOf("type", type)),
    query.record && [termOf("class", RECORD)],
    region && (cubes?.map((cube) => termOf("cube", cube)) ?? [termOf("class", "spatial")]),
    query.class && [termOf("class", query.class)],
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
