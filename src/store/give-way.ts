import { setImmediate } from "node:timers/promises";

let last: Promise<void> = Promise.resolve();

/**
 * Long reads go in short slices, and call this between them. Each turn of the event loop runs one slice,
 * however many readers there are, so inhabitants never wait for more than that.
 */
export function giveWay(): Promise<void> {
  last = last.then(() => setImmediate());
  return last;
}
