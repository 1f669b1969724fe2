/** A crowd looks at the same things, so each is written out once a tick for each distance. */
import type { Entity } from "../law/values.ts";
import { type Json, textBytes } from "../log/json.ts";
import type { OpenState } from "../referee/open-state.ts";
import type { Clock } from "../referee/rows.ts";
import { listEntity, type Viewer } from "./entities.ts";
import { type Written, written } from "./written.ts";

type Listing = Written & { readonly bytes: number };
type Shared = { bytes: number; readonly byDistance: Map<Entity, Listing[]> };

const SHARED_BYTES = 8 * 1024 * 1024;

/** A listing also depends on the law and on renown, and neither changes while the clock's row stands. */
const sharedByClock = new WeakMap<Clock, Shared>();

export function listing(listed: Json): Listing {
  const { json, escaped } = written(JSON.stringify(listed));
  return { json, escaped, bytes: textBytes(json) };
}

function sharedAt(clock: Clock): Shared {
  const known = sharedByClock.get(clock);
  if (known && known.bytes < SHARED_BYTES) return known;
  const shared = { bytes: 0, byDistance: new Map() };
  sharedByClock.set(clock, shared);
  return shared;
}

export function sharedListing(
  state: OpenState,
  viewer: Viewer,
  entity: Entity,
  distance: number | null,
): Listing {
  // Only a view with every veil in place is the same for all.
  const maySeeMore = viewer === null || entity.owner === viewer || entity.revealed !== undefined;
  if (maySeeMore || distance === null) return listing(listEntity(state, viewer, entity, distance));
  const shared = sharedAt(state.clock);
  const listings = shared.byDistance.get(entity) ?? [];
  const known = listings[distance];
  if (known) return known;
  const made = listing(listEntity(state, viewer, entity, distance));
  listings[distance] = made;
  shared.byDistance.set(entity, listings);
  shared.bytes += made.bytes;
  return made;
}
