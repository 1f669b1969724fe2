/** Every bound on what clients can ask of a served world. They are far above honest play. */

const KIB = 1024;
const MIB = 1024 * KIB;

export type Rate = { readonly burst: number; readonly perSecond: number };

/** How many may be held at once: by one identity or address, and in all. */
export type Capacity = { readonly each: number; readonly all: number };

export const REQUEST = {
  bodyBytes: MIB,
  /** Past this, a body takes one of `HELD.largeBodies` until the rest has arrived. */
  smallBodyBytes: 16 * KIB,
  headerBytes: 16 * KIB,
  /** Well above the deepest lawful bill, and well below what would exhaust a stack. */
  depth: 128,
  headersMs: 10_000,
  wholeMs: 30_000,
  /** For a connection on which nothing moves. Streams have heartbeats, so this ends only stalled answers. */
  silenceMs: 120_000,
  /** Hosts give up on a call at about 30 seconds. */
  awaitMs: 25_000,
} as const;

export const ANSWER = {
  /** Up to this, an answer counts for nothing in `HELD.answerBytes`. */
  smallBytes: 64 * KIB,
  /** What one counts for while it is made in slices. */
  slicedBytes: 2 * MIB,
} as const;

export const HELD = {
  connections: { each: 8192, all: 50_000 },
  largeBodies: { each: 64, all: 256 },
  /** Of large public answers that are being made, or have yet to be read. */
  answerBytes: { each: 128 * MIB, all: 512 * MIB },
  waits: { each: 16, all: 20_000 },
  subscriptions: { each: 8, all: 20_000 },
  strangersSubscriptions: { each: 256, all: 2000 },
  streams: { each: 64, all: 20_000 },
} as const satisfies Record<string, Capacity>;

export const RATES = {
  /** For one identity, or for all the strangers at one address. */
  caller: { burst: 400, perSecond: 50 },
  address: { burst: 4000, perSecond: 1000 },
  registrations: { burst: 200, perSecond: 0.1 },
} as const satisfies Record<string, Rate>;

/** On the public API. Enough to drag a time slider at sixty frames a second. */
export const PUBLIC_RATE = { max: 1000, timeWindow: 10_000 } as const;

export const OVERLOAD = {
  /** Records that wait for the disk. */
  backlog: 20_000,
  /** How long requests may keep the event loop from its timers, and so how late they can make a tick. */
  turnMs: 500,
  retryMs: 1000,
} as const;

export const DISK = {
  /** Room for the commits in hand, the close of a crowded tick and a segment. */
  reserveBytes: 256 * MIB,
  lookEveryMs: 100,
  retryMs: 10_000,
} as const;

/**
 * The open tick's mail is held in memory, and a halted tick never closes. So speech stops once the tick has
 * as many records as this has room for, were each a message of the greatest length.
 */
export const TICK = { speechCharacters: 200_000_000 } as const;

/** Both must pass before a first answer is forgotten, so neither fast ticks nor a clock jump cuts it short. */
export const MEMORY = { ticks: 1440, ms: 24 * 60 * 60 * 1000, sweptPerTick: 20_000 } as const;
