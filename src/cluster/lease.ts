/**
 * A leader's own knowledge of its lease. The fence stops a former leader's writes; this stops its reads.
 * A thread of its own renews it, because closing a large tick can take longer than the lease lasts.
 */
import { Worker } from "node:worker_threads";
import type { Session } from "./connection.ts";
import { LEASE_MS, type Tenure } from "./journal.ts";

export const RENEW_MS = LEASE_MS / 5;
/** The lease is given up this much early, in case the database's clock runs faster than ours. */
const MARGIN_MS = LEASE_MS / 10;
/** A main thread that has been busy for longer than this is taken to be stuck, and its lease left to run out. */
const BUSY_MS_MOST = 120_000n;
const WATCH_MS = 50;

/** Both clocks: the monotonic one stands still while a machine sleeps, and the wall clock can be set back. */
export type Moment = readonly [monotonicMs: bigint, wallMs: bigint];

export const now = (): Moment => [process.hrtime.bigint() / 1_000_000n, BigInt(Date.now())];

const [UNTIL_MONOTONIC, UNTIL_WALL, LAST_BEAT] = [0, 1, 2];

/** What the two threads share. */
export class Deadline {
  constructor(readonly cells = new BigInt64Array(new SharedArrayBuffer(3 * 8))) {}

  /** `asked` is from before the statement was sent, so this ends before the database's own lease does. */
  extend([monotonicMs, wallMs]: Moment): void {
    const length = BigInt(LEASE_MS - MARGIN_MS);
    Atomics.store(this.cells, UNTIL_MONOTONIC, monotonicMs + length);
    Atomics.store(this.cells, UNTIL_WALL, wallMs + length);
  }

  get hasPassed(): boolean {
    const [monotonicMs, wallMs] = now();
    return (
      monotonicMs >= Atomics.load(this.cells, UNTIL_MONOTONIC) ||
      wallMs >= Atomics.load(this.cells, UNTIL_WALL)
    );
  }

  beat(): void {
    Atomics.store(this.cells, LAST_BEAT, now()[0]);
  }

  get isBeating(): boolean {
    return now()[0] - Atomics.load(this.cells, LAST_BEAT) < BUSY_MS_MOST;
  }
}

export type Renewal = {
  readonly session: Session;
  readonly tenure: Tenure;
  readonly cells: Deadline["cells"];
};

export class Lease {
  /** Resolves with why it ended. */
  readonly ended: Promise<string>;
  /** By `performance.now()`. */
  lastHeldAt = performance.now();
  private readonly deadline = new Deadline();
  private readonly renewer: Worker;
  private readonly watch: NodeJS.Timeout;
  private announce: (cause: string) => void = () => {};
  private isOver = false;

  constructor(
    session: Session,
    readonly tenure: Tenure,
    asked: Moment,
  ) {
    const { deadline } = this;
    deadline.extend(asked);
    deadline.beat();
    this.ended = new Promise((resolve) => {
      this.announce = resolve;
    });
    const workerData: Renewal = { session, tenure, cells: deadline.cells };
    this.renewer = new Worker(new URL("./renewer.js", import.meta.url), { workerData })
      .on("error", ({ message }) => this.end(message))
      .on("exit", () => this.end("the lease could not be renewed"));
    this.watch = setInterval(() => {
      if (!this.isHeld()) return;
      this.lastHeldAt = performance.now();
      deadline.beat();
    }, WATCH_MS);
  }

  /** Reads the clocks afresh, since a process that wakes from a pause may get here before any timer fires. */
  isHeld(): boolean {
    if (!this.isOver && this.deadline.hasPassed) this.end("the lease ran out");
    return !this.isOver;
  }

  /** For good. */
  end(cause: string): void {
    this.isOver = true;
    clearInterval(this.watch);
    void this.renewer.terminate();
    this.announce(cause);
  }
}
