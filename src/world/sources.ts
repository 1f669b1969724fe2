/** The two things that a world cannot work out for itself: the time, and chance. */
import { randomBytes } from "node:crypto";
import { blake3 } from "../log/hash.ts";

export type Sources = {
  /** Wall time in milliseconds since 1970. It is only ever recorded: no decision depends on it. */
  now(): number;
  /** Up to 32 unpredictable bytes, as hex. */
  entropy(bytes: number): string;
  readonly isSeeded?: boolean;
  /** The sources to go on with from a log's head, for those that would otherwise start again and repeat. */
  resume?(hash: string, at: number): Sources;
};

const POOL_BYTES = 4096;

export function systemSources(): Sources {
  // Every record takes a salt, and one call for many is far cheaper than one each.
  let pool: Buffer = Buffer.alloc(0);
  let used = 0;
  return {
    now: Date.now,
    entropy(bytes) {
      if (used + bytes > pool.length) [pool, used] = [randomBytes(POOL_BYTES), 0];
      used += bytes;
      return pool.toString("hex", used - bytes, used);
    },
  };
}

/** For experiments: the same seed and calls give the same log. Whoever knows the seed knows every secret. */
export function seededSources(seed: string, startMs = 0): Sources {
  let draws = 0;
  let seconds = 0;
  return {
    isSeeded: true,
    now: () => startMs + 1000 * seconds++,
    resume: (hash, at) => seededSources(`${seed}/${hash}`, at + 1000),
    entropy: (bytes) => blake3(`${seed}/${draws++}`).slice(0, 2 * bytes),
  };
}
