import type { Service } from "./tool.ts";

/** Hosts give up on a call at about 30 seconds. */
const AWAIT_MS = 25_000;

/** Holds until the open tick has closed and its mail can be read, or for as long as a host will wait. */
export async function awaitClose({ ticker, world }: Service): Promise<void> {
  await ticker.closed(AWAIT_MS);
  await world.durable();
}

/** Mail is read from the store, so it trails a tick that has closed but is not on disk yet. */
export async function mailDelivered({ world }: Service): Promise<void> {
  while (world.store.mailbox.period < world.state.clock.tick) await world.durable();
}
