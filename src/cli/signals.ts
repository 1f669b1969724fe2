import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/**
 * Resolves at the first SIGINT or SIGTERM, neither of which ends the process any longer. A repeat
 * changes nothing, because under `npm start` one Ctrl-C arrives twice.
 */
export function interrupted(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    for (const signal of SIGNALS) process.on(signal, resolve);
  });
}

/** Exits with the signal's usual status, but in a way that lets temporary folders be removed. */
export function exitWhenInterrupted(): void {
  void interrupted().then((signal) => process.exit(128 + constants.signals[signal]));
}
