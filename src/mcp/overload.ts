/** Turns work away while the server is behind, so that the disk catches up and ticks keep time. */
import { type Refusal, refuse } from "../referee/refusal.ts";
import { OVERLOAD } from "../world/limits.ts";
import type { World } from "../world/world.ts";

const OVERLOADED: Refusal = {
  ...refuse("overloaded", `This world is overloaded. Nothing was done. Try again in ${OVERLOAD.retryMs} ms.`),
  retryAfterMs: OVERLOAD.retryMs,
};

/** Small enough that what its calls leave to promises is counted before the next batch starts. */
const BATCH_CALLS = 32;

/** Set only while a turn's requests run, so a long tick or a pause before that sheds nobody. */
let turnBegan: number | undefined;
const batches: (() => void)[][] = [];

function runBatch(beginsTurn: boolean): void {
  if (beginsTurn) turnBegan = performance.now();
  for (const work of batches.shift() ?? []) work();
}

function endBatch(): void {
  if (batches.length === 0) turnBegan = undefined;
}

/**
 * Runs requests that came together one after another, at the end of this turn of the event loop. A read and
 * a write of a socket between each two would leave the processor's caches cold. `work` must not throw.
 */
export function atEndOfTurn(work: () => void): void {
  const last = batches.at(-1);
  if (last && last.length < BATCH_CALLS) last.push(work);
  else {
    setImmediate(runBatch, last === undefined || turnBegan !== undefined);
    // Node settles a batch's promises before it runs this.
    setImmediate(endBatch);
    batches.push([work]);
  }
}

export function checkTurn(): Refusal | undefined {
  return turnBegan !== undefined && performance.now() - turnBegan > OVERLOAD.turnMs ? OVERLOADED : undefined;
}

export function checkBacklog({ backlog }: World): Refusal | undefined {
  return backlog >= OVERLOAD.backlog ? OVERLOADED : undefined;
}
