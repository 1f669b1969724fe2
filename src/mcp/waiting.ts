/** Calls that are held until a tick closes. */
import type { Refusal } from "../referee/refusal.ts";
import { HELD, REQUEST } from "../world/limits.ts";
import type { Ticker } from "../world/ticker.ts";
import { Seats, slowDown } from "./limits.ts";
import type { Call, Service } from "./tool.ts";

const rooms = new WeakMap<Ticker, Seats>();

function seatsAt(ticker: Ticker): Seats {
  const seats = rooms.get(ticker) ?? new Seats(HELD.waits);
  rooms.set(ticker, seats);
  return seats;
}

/** Asked before the call does anything, so that a refused act is not queued. */
export function checkRoomToWait({ ticker }: Service, caller: string): Refusal | undefined {
  const full = seatsAt(ticker).full(caller, "calls waiting");
  return full === undefined
    ? undefined
    : slowDown(`${full} Leave out \`await\`.`, Math.min(REQUEST.awaitMs, ticker.remainingMs));
}

/** Holds until the open tick has closed and its mail can be read, or for as long as a host will wait. */
export async function awaitClose({ ticker, world, caller }: Call): Promise<void> {
  const leave = seatsAt(ticker).take(caller);
  await ticker.closed(REQUEST.awaitMs);
  leave();
  await world.durable();
}

/** Mail is read from the store, so it trails a tick that has closed but is not on disk yet. */
export async function mailDelivered({ world }: Service): Promise<void> {
  while (world.store.mailbox.period < world.state.clock.tick) await world.durable();
}
