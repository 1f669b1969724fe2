/** What `observe` shows of a place: now, at a released tick, or as echoes of a sealed one. */
import { anchorAt, distance, showCell } from "../law/space.ts";
import type { Entity, Vec } from "../law/values.ts";
import { bytesOf, compareText, type JsonObject } from "../log/json.ts";
import { type Found, nearestFirst } from "../referee/entity-index.ts";
import { inSight, placelessFor, type Sight, sees, sightFrom, sightOf } from "../referee/perception.ts";
import type { State } from "../referee/state.ts";
import { wardensInSight } from "../referee/wardens.ts";
import { type Listed, listEntity, renownedName, type Viewer } from "./entities.ts";
import { listing, sharedListing } from "./listings.ts";
import { narrate, say, showAnchor, withDescription } from "./narration.ts";
import { nearestOf } from "./nearest.ts";
import type { PublicView } from "./public.ts";
import { abridge, fill } from "./size.ts";
import { drawSlice } from "./slice.ts";
import { writtenList } from "./written.ts";

export type Look = {
  readonly type?: string;
  readonly offset?: number;
  readonly map?: boolean;
  readonly bytes: number;
};

type Seen = { readonly entity: Entity; readonly distance: number | null };

const WARDENS_LISTED = 3;
const FEATURED_LISTED = 5;
const NEARBY_BYTES_LEAST = 1000;

/** All that a viewer perceives: what has a place, in no order, and then what has none. */
type Things = { readonly placed: readonly Found[]; readonly placeless: readonly Entity[] };

/** No entity is listed in fewer bytes, so this bounds how many a result can hold. */
const LISTED_BYTES_LEAST = 64;

function countOf({ placed, placeless }: Things): number {
  return placed.length + placeless.length;
}

function firstOf({ placed, placeless }: Things, count: number): Seen[] {
  const rest = placeless.slice(0, Math.max(0, count - placed.length));
  return [...nearestOf(placed, count), ...rest.map((entity) => ({ entity, distance: null }))];
}

function ofType({ placed, placeless }: Things, type: string | null): Things {
  return {
    placed: placed.filter(({ entity }) => entity.type === type),
    placeless: placeless.filter((entity) => entity.type === type),
  };
}

function countOthersByType({ placed, placeless }: Things, passed: readonly Seen[]): Record<string, number> {
  const tallies = new Map<string, { count: number }>();
  const add = ({ type }: Entity, amount: number) => {
    const tally = tallies.get(type);
    if (tally) tally.count += amount;
    else tallies.set(type, { count: amount });
  };
  for (const { entity } of placed) add(entity, 1);
  for (const entity of placeless) add(entity, 1);
  for (const { entity } of passed) add(entity, -1);
  const counts = [...tallies].flatMap(([type, { count }]) => (count > 0 ? [[type, count] as const] : []));
  return Object.fromEntries(counts.sort(([a, many], [b, more]) => more - many || compareText(a, b)));
}

function describePlace(
  state: State,
  sight: Sight,
  viewer: Viewer,
  opening: string,
  things: Things,
  look: Look,
) {
  const { law, cell } = sight;
  const { type, offset = 0 } = look;
  const list = ({ entity, distance }: Seen): Listed => listEntity(state, viewer, entity, distance);
  const wanted = type === undefined ? things : ofType(things, type);
  const nearest = firstOf(
    wanted,
    offset + Math.ceil(Math.max(NEARBY_BYTES_LEAST, look.bytes) / LISTED_BYTES_LEAST),
  );
  const featured = type === undefined ? nearest.slice(0, FEATURED_LISTED) : firstOf(things, FEATURED_LISTED);
  const inCell = things.placed.filter((seen) => seen.distance === 0).sort(nearestFirst);
  // The registry says which types these two keys feature, so they follow the law if it changes.
  const [mark] = inCell.filter(({ entity }) => entity.type === law.text("observe.mark"));
  const drift = firstOf(ofType(things, law.text("observe.drift")), FEATURED_LISTED);
  const wardens = wardensInSight(sight).slice(0, WARDENS_LISTED);
  const anchor = anchorAt(law.space, cell);
  const scene = { opening, cell, things: featured.map(list), total: countOf(things), warden: wardens[0] };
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
          firstOf(things, countOf(things)).map(({ entity }) => entity),
        )
      : undefined,
  };

  const bytes = Math.max(NEARBY_BYTES_LEAST, look.bytes - bytesOf(place));
  const show = ({ entity, distance }: Seen) =>
    type === undefined
      ? sharedListing(state, viewer, entity, distance)
      : listing(withDescription(state, list({ entity, distance })));
  const listings = fill(nearest.slice(offset), bytes, show, (shown) => shown.bytes);
  const [first] = listings;
  const nearby =
    first && first.bytes > bytes ? [abridge(JSON.parse(first.json), bytes)] : writtenList(listings);
  const passed = offset + listings.length;
  if (passed >= countOf(wanted)) return { ...place, nearby };
  const how = `Call observe with offset: ${passed} for the next, or with a type.`;
  const byType = abridge(countOthersByType(wanted, nearest.slice(0, passed)), 400);
  return { ...place, nearby, omitted: { count: countOf(wanted) - passed, byType, how } };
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
  const things = { placed, placeless: placelessFor(state, self) };
  const opening = say(law, "place", { tick: clock.tick, position: showCell(sight.cell) });
  return describePlace(state, sight, self, opening, things, look);
}

/** A released tick, from where the viewer stands now. */
export function lookBack(state: State, view: PublicView, self: string, tick: number, look: Look): JsonObject {
  const sight = sightFrom(view.lawAt(tick), self, state.body(self).position);
  const placed = view
    .entitiesNear(sight.cell, sight.radius, tick)
    .filter(({ position }) => sees(sight, position as Vec))
    .map((entity) => ({ entity, distance: distance(sight.law.space, sight.cell, entity.position as Vec) }));
  return describePlace(
    state,
    sight,
    null,
    say(state.law, "past", { tick, position: showCell(sight.cell) }),
    { placed, placeless: [] },
    look,
  );
}

/** Who and what stood in a cell, and nothing about them. */
export function showEchoes(state: State, stood: readonly Entity[], tick: number) {
  return stood
    .toSorted((a, b) => compareText(a.id, b.id))
    .map(({ id, type }) => ({ tick, id, type, name: renownedName(state, id) }));
}
