/** Tells each inhabitant what a transaction did, as far as they perceive it. */
import { sameCell } from "../law/space.ts";
import { AGENT, type Entity, type Value, type Vec } from "../law/values.ts";
import type { Draft } from "./draft.ts";
import type { Invocation } from "./invocation.ts";
import { isVeiledFrom, perceives, type Sight, sightOf } from "./perception.ts";
import { ARBITER } from "./rows.ts";
import type { State } from "./state.ts";

export type EntityChange = {
  id: string;
  change: "created" | "changed" | "destroyed";
  position?: Vec | null;
  owner?: string | null;
  fields?: Record<string, Value>;
};

/** The most changes that one notice lists. The log has them all. */
const LISTED = 16;

function same(a: Value | undefined, b: Value): boolean {
  return a === b || (typeof a === "object" && typeof b === "object" && sameCell(a, b));
}

function describe(
  state: State,
  viewer: string,
  before: Entity | null,
  after: Entity,
): EntityChange | undefined {
  const change: EntityChange = { id: after.id, change: before === null ? "created" : "changed" };
  if (before === null || !sameCell(before.position, after.position)) change.position = after.position;
  if (before?.owner !== after.owner) change.owner = after.owner;
  if (before?.fields !== after.fields) {
    for (const [name, value] of Object.entries(after.fields)) {
      if (same(before?.fields[name], value) || isVeiledFrom(state.law, viewer, after, name)) continue;
      change.fields = { ...change.fields, [name]: value };
    }
  }
  return "position" in change || "owner" in change || "fields" in change ? change : undefined;
}

/** The changes among `ids` that one inhabitant may know of. */
export function changesSeenBy(state: State, viewer: string, invocation: Invocation, ids: Iterable<string>) {
  const changes: EntityChange[] = [];
  let sight: Sight | undefined;
  const knows = (entity: Entity) => {
    if (entity.owner === viewer) return true;
    sight ??= sightOf(state, viewer);
    return perceives(sight, entity);
  };
  for (const id of ids) {
    const before = invocation.touched.get(id)?.before ?? null;
    const after = state.entities.get(id);
    let change: EntityChange | undefined;
    if (after && knows(after)) change = describe(state, viewer, before, after);
    else if (after && before?.owner === viewer) change = { id, change: "changed", owner: after.owner };
    else if (!after && before && knows(before)) change = { id, change: "destroyed" };
    if (change && changes.push(change) === LISTED) break;
  }
  return changes;
}

/**
 * Tells others what was done to their bodies and belongings. A trigger's routine work on a belonging
 * is left out, or a creature that walks would write to its owner on every tick.
 */
function tellOwners(draft: Draft, invocation: Invocation, rule: string, actor: string | null): void {
  const { state } = draft;
  const concerned = new Map<string, string[]>();
  for (const [id, { before }] of invocation.touched) {
    if (id === actor) continue;
    const after = state.entities.get(id);
    if (actor === null && before?.owner === after?.owner && after?.type !== AGENT) continue;
    for (const owner of before?.owner === after?.owner ? [before?.owner] : [before?.owner, after?.owner]) {
      if (!owner || owner === actor) continue;
      if (!concerned.get(owner)?.push(id)) concerned.set(owner, [id]);
    }
  }
  for (const [owner, ids] of concerned) {
    if (state.entities.get(owner)?.type !== AGENT) continue;
    const changes = changesSeenBy(state, owner, invocation, ids);
    if (changes.length === 0) continue;
    const by = actor !== null && perceives(sightOf(state, owner), state.body(actor)) ? actor : null;
    draft.seal({ type: "agent.affected", actor: ARBITER, rule, data: { by, changes }, to: [owner] });
  }
}

/** Logs what follows a transaction's own event. `actor` is null for a trigger. */
export function sendNotices(draft: Draft, invocation: Invocation, rule: string, actor: string | null): void {
  tellOwners(draft, invocation, rule, actor);
  for (const notice of invocation.notices) draft.seal(notice);
}
