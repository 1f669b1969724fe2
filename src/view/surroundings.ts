/** What `observe` shows of a place: now, at a released tick, or as echoes of a sealed one. */
import { anchorAt, distance, showCell } from "../law/space.ts";
import type { Entity, Vec } from "../law/values.ts";
import { compareText, type JsonObject } from "../log/json.ts";
import { nearestFirst } from "../referee/entity-index.ts";
import { inSight, placelessFor, type Sight, sees, sightFrom, sightOf } from "../referee/perception.ts";
import type { State } from "../referee/state.ts";
import { wardensInSight } from "../referee/wardens.ts";
import { type Listed, listEntity, renownedName, type Viewer } from "./entities.ts";
import { narrate, say, showAnchor, withDescription } from "./narration.ts";
import type { PublicView } from "./public.ts";
import { abridge, bytesOf, fill } from "./size.ts";
import { drawSlice } from "./slice.ts";

export type Look = {
  readonly type?: string;
  readonly offset?: number;
  readonly map?: boolean;
  readonly bytes: number;
};

type Seen = { readonly entity: Entity; readonly distance: number | null };

const WARDENS_LISTED = 3;
const FEATURED_LISTED = 5;

function countByType(things: readonly Seen[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const { entity } of things) counts.set(entity.type, (counts.get(entity.type) ?? 0) + 1);
  return Object.fromEntries(counts);
}

function describePlace(
  state: State,
  sight: Sight,
  viewer: Viewer,
  opening: string,
  things: Seen[],
  look: Look,
) {
  const { law, cell } = sight;
  const list = ({ entity, distance }: Seen): Listed => listEntity(state, viewer, entity, distance);
  const ofType = (type: string | null | undefined) => things.filter(({ entity }) => entity.type === type);
  const inCell = things.filter((seen) => seen.distance === 0);
  // The registry says which types these two keys feature, so they follow the law if it changes.
  const [mark] = inCell.filter(({ entity }) => entity.type === law.text("observe.mark"));
  const drift = ofType(law.text("observe.drift")).slice(0, FEATURED_LISTED);
  const wardens = wardensInSight(sight).slice(0, WARDENS_LISTED);
  const anchor = anchorAt(law.space, cell);
  const scene = {
    opening,
    cell,
    things: things.slice(0, FEATURED_LISTED).map(list),
    total: things.length,
    warden: wardens[0],
  };
  const place = {
    position: cell,
    narration: narrate(state, scene),
    anchor: anchor ? abridge(showAnchor(law, anchor), 600) : null,
    mark: mark ? abridge(list(mark), 600) : null,
    wardens,
    drift: drift.map(({ entity: { id, position }, distance }) => ({ id, position, distance })),
    here: inCell.slice(0, 2 * FEATURED_LISTED).map(({ entity: { id, type } }) => ({ id, type })),
    map: look.map
      ? drawSlice(
          sight,
          things.map(({ entity }) => entity),
        )
      : undefined,
  };

  const offset = look.offset ?? 0;
  const wanted = (look.type === undefined ? things : ofType(look.type)).slice(offset);
  const bytes = Math.max(1000, look.bytes - bytesOf(place));
  const show = look.type === undefined ? list : (seen: Seen) => withDescription(state, list(seen));
  const nearby = fill(wanted, bytes, show).map((listed, index) =>
    index === 0 ? abridge(listed, bytes) : listed,
  );
  if (nearby.length === wanted.length) return { ...place, nearby };
  const how = `Call observe with offset: ${offset + nearby.length} for the next, or with a type.`;
  const byType = abridge(countByType(wanted.slice(nearby.length)), 400);
  return { ...place, nearby, omitted: { count: wanted.length - nearby.length, byType, how } };
}

export function lookAround(state: State, self: string, look: Look): JsonObject {
  const { law, entities, clock } = state;
  const sight = sightOf(state, self);
  const placed = inSight(state, sight);
  // Belongings are perceived wherever they are, but are listed only when their type is asked for.
  const owned =
    look.type !== undefined && law.types.has(look.type) ? entities.holding(look.type, "owner", self) : [];
  for (const { row } of owned) {
    if (row.position && !sees(sight, row.position))
      placed.push({ entity: row, distance: distance(law.space, sight.cell, row.position) });
  }
  const placeless = placelessFor(state, self);
  const things = [...placed.sort(nearestFirst), ...placeless.map((entity) => ({ entity, distance: null }))];
  const opening = say(law, "place", { tick: clock.tick, position: showCell(sight.cell) });
  return describePlace(state, sight, self, opening, things, look);
}

/** A released tick, from where the viewer stands now. */
export function lookBack(state: State, view: PublicView, self: string, tick: number, look: Look): JsonObject {
  const sight = sightFrom(view.lawAt(tick), self, state.body(self).position);
  const things = view
    .entitiesNear(sight.cell, sight.radius, tick)
    .filter(({ position }) => sees(sight, position as Vec))
    .map((entity) => ({ entity, distance: distance(sight.law.space, sight.cell, entity.position as Vec) }))
    .sort(nearestFirst);
  return describePlace(
    state,
    sight,
    null,
    say(state.law, "past", { tick, position: showCell(sight.cell) }),
    things,
    look,
  );
}

/** Who and what stood in a cell, and nothing about them. */
export function showEchoes(state: State, stood: readonly Entity[], tick: number) {
  return stood
    .toSorted((a, b) => compareText(a.id, b.id))
    .map(({ id, type }) => ({ tick, id, type, name: renownedName(state, id) }));
}
