/** A process that opens one world and plays one tick of three moves each, so that its memory is that world's alone. */
import { openWorld } from "../../dist/world/folder.js";
import { closeTick, diceFrom, queueMoves } from "../worlds.ts";
import { check } from "./play.ts";

export type Usage = { readonly heapBytes: number; readonly peakBytes: number };

// Linux begins a child's `maxRSS` at its parent's size, so the peak is sampled instead.
let peakBytes = 0;
setInterval(() => {
  peakBytes = Math.max(peakBytes, process.memoryUsage.rss());
}, 2).unref();

const world = await openWorld(process.argv[2] as string);
const residents = [...world.state.tables.identities.keys()].map((id) => ({
  id,
  token: "",
  home: world.state.body(id).position,
}));
const dice = diceFrom("memory");
for (let at = 0; at < residents.length; at += 100) {
  check(queueMoves(world, residents.slice(at, at + 100), dice) > 0, "no move was admitted");
  await world.durable();
}
await closeTick(world);
await world.store.packed();
globalThis.gc?.();
const usage: Usage = { heapBytes: process.memoryUsage().heapUsed, peakBytes };
await world.close();
console.log(JSON.stringify(usage));
