/** What `observe` shows of a place: now, at a released tick, or as echoes of a sealed one. */
import { anchorAt, distance, showCell } from "../law/space.ts";
import type { Entity, Vec } from "../law/values.ts";
import { compareText } from "../log/json.ts";
import { firstOf, Nearby } from "../referee/nearby.ts";
import { inSight, placelessFor, type Sight, sees, sightFrom, sightOf } from "../referee/perception.ts";
import type { State } from "../referee/state.ts";
import { wardensInSight } from "../referee/wardens.ts";
import { type Listed, listEntity, renownedName, type Viewer } from "./entities.ts";
import { fillWritten, listing } from "./listings.ts";
import { narrate, say, showAnchor, withDescription } from "./narration.ts";
import type { PublicView } from "./public.ts";
import { abridge } from "./size.ts";
import { drawSlice } from "./slice.ts";
import { joined, listMember, members, type Written, write } from "./written.ts";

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

/** All that a viewer perceives. */
type Things = { readonly placed: Nearby; readonly placeless: readonly Entity[] };

type Scene = { readonly sight: Sight; readonly viewer: Viewer; readonly opening: string } & Things;

/** What has a place, nearest first, and then what has none. */
function* inOrder({ placed, placeless }: Things, type?: string, offset = 0): Generator<Seen> {
  let skipped = 0;
  for (const found of placed.inOrder(type)) if (skipped++ >= offset) yield found;
  for (const entity of placeless)
    if ((type ?? entity.type) === entity.type && skipped++ >= offset) yield { entity, distance: null };
}

function countByType({ placed, placeless }: Things): Map<string, number> {
  const counts = placed.counts();
  for (const { type } of placeless) counts.set(type, (counts.get(type) ?? 0) + 1);
  return counts;
}

function total(counts: ReadonlyMap<string, number>): number {
  let sum = 0;
  for (const count of counts.values()) sum += count;
  return sum;
}

function describeCell(state: State, scene: Scene, count: number, map: boolean | undefined): Written {
  const { sight, viewer, opening } = scene;
  const { law, cell } = sight;
  const list = ({ entity, distance }: Seen): Listed => listEntity(state, viewer, entity, distance);
  const nearest = firstOf(inOrder(scene), 2 * FEATURED_LISTED);
  // The registry says which types these two keys feature, so they follow the law if it changes.
  const featured = (key: string, most: number) => firstOf(inOrder(scene, law.text(key) ?? ""), most);
  const [mark] = featured("observe.mark", 1);
  const wardens = wardensInSight(sight).slice(0, WARDENS_LISTED);
  const anchor = anchorAt(law.space, cell);
  const things = nearest.slice(0, FEATURED_LISTED).map(list);
  return members({
    position: cell,
    narration: narrate(state, { opening, cell, things, total: count, warden: wardens[0] }),
    anchor: anchor ? abridge(showAnchor(law, anchor), 600) : null,
    mark: mark?.distance === 0 ? abridge(list(mark), 600) : null,
    wardens,
    drift: featured("observe.drift", FEATURED_LISTED).map(({ entity: { id, position }, distance }) => {
      return { id, position, distance };
    }),
    here: nearest.filter(({ distance }) => distance === 0).map(({ entity: { id, type } }) => ({ id, type })),
    map: map
      ? drawSlice(
          sight,
          Array.from(inOrder(scene), ({ entity }) => entity),
        )
      : undefined,
  });
}

function describePlace(state: State, scene: Scene, { type, offset = 0, map, bytes }: Look): Written {
  const { viewer } = scene;
  const counts = countByType(scene);
  const place = describeCell(state, scene, total(counts), map);
  const listed = fillWritten(
    inOrder(scene, type, offset),
    Math.max(NEARBY_BYTES_LEAST, bytes - place.bytes),
    ({ entity, distance }) =>
      type === undefined
        ? listing(state, viewer, entity, distance)
        : write(withDescription(state, listEntity(state, viewer, entity, distance))),
  );
  const parts = [place, listMember("nearby", listed)];

  const passed = offset + listed.length;
  const left = type === undefined ? counts : new Map([[type, counts.get(type) ?? 0]]);
  const count = total(left) - passed;
  if (count <= 0) return joined(parts);
  for (const { entity } of firstOf(inOrder(scene, type), passed))
    left.set(entity.type, (left.get(entity.type) as number) - 1);
  const commonestFirst = [...left]
    .filter(([, many]) => many > 0)
    .sort(([a, many], [b, more]) => more - many || compareText(a, b));
  const byType = abridge(Object.fromEntries(commonestFirst), 400);
  const how = `Call observe with offset: ${passed} for the next, or with a type.`;
  return joined([...parts, members({ omitted: { count, byType, how } })]);
}

export function lookAround(state: State, self: string, look: Look): Written {
  const { law, entities, clock } = state;
  const sight = sightOf(state, self);
  const placed = new Nearby();
  for (const type of law.types.keys()) {
    if (entities.ofType(type).size === 0) continue;
    const add = placed.gather(type);
    inSight(state, sight, type, ({ row }, away) => add(row, away));
    // Belongings are perceived wherever they are, but are listed only when their type is asked for.
    if (type !== look.type) continue;
    for (const { row } of entities.holding(type, "owner", self))
      if (row.position && !sees(sight, row.position)) add(row, distance(law.space, sight.cell, row.position));
  }
  const opening = say(law, "place", { tick: clock.tick, position: showCell(sight.cell) });
  const placeless = placelessFor(state, self);
  return describePlace(state, { sight, viewer: self, opening, placed, placeless }, look);
}

/** A released tick, from where the viewer stands now. */
export function lookBack(state: State, view: PublicView, self: string, tick: number, look: Look): Written {
  const sight = sightFrom(view.lawAt(tick), self, state.body(self).position);
  const placed = new Nearby();
  for (const entity of view.entitiesNear(sight.cell, sight.radius, tick)) {
    const cell = entity.position as Vec;
    if (sees(sight, cell)) placed.gather(entity.type)(entity, distance(sight.law.space, sight.cell, cell));
  }
  const opening = say(state.law, "past", { tick, position: showCell(sight.cell) });
  return describePlace(state, { sight, viewer: null, opening, placed, placeless: [] }, look);
}

/** Who and what stood in a cell, and nothing about them. */
export function showEchoes(state: State, stood: readonly Entity[], tick: number) {
  return stood
    .toSorted((a, b) => compareText(a.id, b.id))
    .map(({ id, type }) => ({ tick, id, type, name: renownedName(state, id) }));
}
