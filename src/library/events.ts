/** A world's events, from end to end. */
import { eventsOf } from "../log/record.ts";
import type { Store } from "../store/store.ts";
import type { EventPage, EventQuery, PublicEvent, PublicView } from "../view/public.ts";

const PAGE = { limit: 1000, size: 1024 * 1024 };

/** An event that has not been released. It gets its id only then. */
type SealedEvent = Omit<PublicEvent, "id"> & { readonly id: null };

export function* eventPages(
  view: Pick<PublicView, "events">,
  query: Omit<EventQuery, "limit" | "size">,
): Generator<EventPage> {
  for (let { cursor } = query, more = true; more; ) {
    const page = view.events({ ...query, ...PAGE, cursor });
    yield page;
    ({ next: cursor, more } = page);
  }
}

/** All that lay past the horizon when the store was opened, in runs. A mirror has none of it. */
export async function* sealedEvents(store: Store): AsyncGenerator<SealedEvent[]> {
  const { horizon } = store.open.clock;
  const last = store.head.seq;
  const released = horizon === null ? undefined : store.public.tick(horizon);
  for await (const run of store.archive.runsFrom((released?.checkpoint.seq ?? -1) + 1)) {
    yield run.flatMap(({ seq, tick, sealed }) =>
      sealed === null || seq > last
        ? []
        : eventsOf(sealed).map((event) => ({ id: null, seq, tick, class: "spatial" as const, ...event })),
    );
    if (run.some(({ seq }) => seq >= last)) return;
  }
}
