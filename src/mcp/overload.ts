/** Turns work away while the server is behind, so that the disk catches up and ticks keep time. */
import { type Refusal, refuse } from "../referee/refusal.ts";
import { OVERLOAD } from "../world/limits.ts";
import type { World } from "../world/world.ts";

const OVERLOADED: Refusal = {
  ...refuse("overloaded", `This world is overloaded. Nothing was done. Try again in ${OVERLOAD.retryMs} ms.`),
  retryAfterMs: OVERLOAD.retryMs,
};

/** When this turn of the event loop took its first request. A long tick or a pause before that sheds nobody. */
let turnBegan: number | undefined;

function endTurn(): void {
  turnBegan = undefined;
}

export function checkTurn(): Refusal | undefined {
  const now = performance.now();
  if (turnBegan !== undefined) return now - turnBegan > OVERLOAD.turnMs ? OVERLOADED : undefined;
  turnBegan = now;
  setImmediate(endTurn);
  return undefined;
}

export function checkBacklog({ backlog }: World): Refusal | undefined {
  return backlog >= OVERLOAD.backlog ? OVERLOADED : undefined;
}
