/** A crowd sees and hears the same things, so each is written out once a tick. */
import type { Entity } from "../law/values.ts";
import type { Json } from "../log/json.ts";
import type { OpenState } from "../referee/open-state.ts";
import type { Clock } from "../referee/rows.ts";
import { listEntity, type Viewer } from "./entities.ts";
import { abridge, fill } from "./size.ts";
import { type Written, write } from "./written.ts";

type Shared = { bytes: number; readonly variants: Map<object, Written[]> };

const SHARED_BYTES = 8 * 1024 * 1024;

/** What is shown also depends on the law and on renown, and neither changes while the clock's row stands. */
const sharedByClock = new WeakMap<Clock, Shared>();

function sharedAt(clock: Clock): Shared {
  const known = sharedByClock.get(clock);
  if (known && known.bytes < SHARED_BYTES) return known;
  const shared = { bytes: 0, variants: new Map() };
  sharedByClock.set(clock, shared);
  return shared;
}

/** `show` must give every reader the same for one `thing` and `variant`. */
export function sharedText({ clock }: OpenState, thing: object, variant: number, show: () => Json): Written {
  const shared = sharedAt(clock);
  const variants = shared.variants.get(thing) ?? [];
  const known = variants[variant];
  if (known) return known;
  const made = write(show());
  variants[variant] = made;
  shared.variants.set(thing, variants);
  shared.bytes += made.bytes;
  return made;
}

export function listing(state: OpenState, viewer: Viewer, entity: Entity, distance: number | null): Written {
  const show = () => listEntity(state, viewer, entity, distance);
  // Only a view with every veil in place is the same for all.
  const maySeeMore = viewer === null || entity.owner === viewer || entity.revealed !== undefined;
  return maySeeMore || distance === null ? write(show()) : sharedText(state, entity, distance, show);
}

/** As many items as fit, in order. One that would not fit even alone is abridged. */
export function fillWritten<Item>(items: Iterable<Item>, bytes: number, show: (item: Item) => Written) {
  const fitted = (item: Item) => {
    const shown = show(item);
    return shown.bytes > bytes ? write(abridge(JSON.parse(shown.json), bytes)) : shown;
  };
  return fill(items, bytes, fitted, (shown) => shown.bytes);
}
