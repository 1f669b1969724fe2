// A process that opens one world and plays ticks of three moves each, so that its memory is that world's alone.
import { readFileSync } from "node:fs";
import { attend } from "../../dist/world/accounts.js";
import { openWorld } from "../../dist/world/folder.js";

const [dir, ticks] = process.argv.slice(2);

/** Resident memory also counts pages of files, which the kernel takes back when it needs them. */
function ownBytes() {
  return 1024 * Number(/RssAnon:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
}

const peak = { ownBytes: 0, residentBytes: 0 };
function sample() {
  peak.ownBytes = Math.max(peak.ownBytes, ownBytes());
  peak.residentBytes = Math.max(peak.residentBytes, process.memoryUsage.rss());
}
setInterval(sample, 5).unref();

const world = await openWorld(dir);
const ids = Array.from(world.state.entities.ofType("agent"), ({ row }) => row.id);
for (let tick = 0; tick < Number(ticks); tick++) {
  for (const [index, identity] of ids.entries()) {
    attend(world, identity);
    const { z } = world.state.body(identity).position;
    for (const way of [1, -1, 1]) {
      const steps = [{ verb: "move", args: { delta: { x: 0, y: 0, z: z < 32 ? way : -way } } }];
      const queued = world.submit({ kind: "act", identity, steps });
      if (!queued.ok && queued.code !== "illegal") throw new Error(queued.reason);
    }
    if (index % 100 === 0) await world.durable();
  }
  if (world.closeTick().sealed.length < 2 * ids.length) throw new Error("Too few moves were tried.");
  sample();
  await world.durable();
  await world.store.packed();
}
sample();
globalThis.gc();
const { heapUsed: heapBytes } = process.memoryUsage();
await world.close();
console.log(JSON.stringify({ heapBytes, ...peak }));
