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

/** When this turn of the event loop took its first request. A long tick or a pause before that sheds nobody. */
let turnBegan: number | undefined;
const batches: (() => void)[][] = [];

function runBatch(): void {
  for (const work of batches[0] ?? []) work();
  batches.shift();
  if (batches.length === 0) turnBegan = undefined;
}

function openBatch(): (() => void)[] {
  const last = batches.at(-1);
  if (last && last.length < BATCH_CALLS) return last;
  setImmediate(runBatch);
  return batches[batches.push([]) - 1] as (() => void)[];
}

/**
 * Runs calls that came together one after another, at the end of this turn. A read and a write of a socket
 * between each two would leave the processor's caches cold. `work` must not throw.
 */
export function atEndOfTurn(work: () => void): void {
  openBatch().push(work);
}

export function checkTurn(): Refusal | undefined {
  const now = performance.now();
  if (turnBegan !== undefined) return now - turnBegan > OVERLOAD.turnMs ? OVERLOADED : undefined;
  turnBegan = now;
  if (batches.length === 0) openBatch();
  return undefined;
}

export function checkBacklog({ backlog }: World): Refusal | undefined {
  return backlog >= OVERLOAD.backlog ? OVERLOADED : undefined;
}
