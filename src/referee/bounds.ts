/** Layer 0 bounds on what a tick logs without fuel paying for it. A record must fit in one string. */
export const BOUNDS = {
  entityCharacters: 16_384,
  queuedCharacters: 40_000,
  provisionalLaws: 512,
  resultsPerTick: 256,
} as const;
