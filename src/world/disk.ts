/** Writers wait while their disk is nearly full, so that no commit has to fail. */
import { statfsSync } from "node:fs";
import { type Refusal, refuse } from "../referee/refusal.ts";
import { DISK } from "./limits.ts";

export const DISK_FULL: Refusal = {
  ...refuse(
    "disk_full",
    `This world's disk is full, so nothing was done, and ticks wait until its operator makes room. It can still be read. Try again in ${DISK.retryMs} ms.`,
  ),
  retryAfterMs: DISK.retryMs,
};

export function isNearlyFull(dir: string): boolean {
  try {
    const { blocks, bavail, bsize } = statfsSync(dir);
    // A file system that has no size of its own reports no blocks.
    return blocks > 0 && bavail * bsize < DISK.reserveBytes;
  } catch {
    // If the folder is truly out of reach, the next commit says so.
    return false;
  }
}

/** It looks only between turns of the event loop, so a call's inputs are all taken or all refused. Returns how to stop. */
export function watchDisk(dir: string, onChange: (isFull: boolean, news: string) => void): () => void {
  let isFull = false;
  const look = () => {
    if (isNearlyFull(dir) === isFull) return;
    isFull = !isFull;
    onChange(isFull, isFull ? "the disk is nearly full, so writes wait" : "the disk has room again");
  };
  look();
  const timer = setInterval(look, DISK.lookEveryMs).unref();
  return () => clearInterval(timer);
}
