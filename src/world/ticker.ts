/** The wall clock. It closes a tick when its time is up, and lets a world that nobody calls lie dormant. */
import type { World } from "./world.ts";

export type TickerOptions = {
  /** The length of a tick, in place of the law's. */
  readonly tickMs?: number;
  /** Also close a tick as soon as everyone present in it, or in the one before, is done. */
  readonly lockstep?: boolean;
};

export class Ticker {
  private timer: NodeJS.Timeout | undefined;
  /** On the monotonic clock, so that a jump in wall time neither hurries a tick nor delays it. */
  private openedAt = performance.now();
  private armedForMs = 0;
  private called: boolean;
  private readonly done = new Set<string>();
  /** Those who were not done at the last count. Until they are, there is no need to count again. */
  private awaited: string[] = [];
  private waiters = new Set<() => void>();
  private running = false;
  private stopped = false;

  constructor(
    private readonly world: World,
    private readonly options: TickerOptions = {},
  ) {
    this.called = world.state.present.size > 0;
    world.on("stepped", ({ kind }) => {
      if (kind === "tick" || kind === "recess") this.opened();
      else this.woken();
    });
    world.on("failed", () => this.stop());
  }

  get tickMs(): number {
    return this.options.tickMs ?? this.world.state.law.params.tick_seconds * 1000;
  }

  /** Until the open tick is due to close. */
  get remainingMs(): number {
    return this.timer ? Math.max(0, Math.ceil(this.openedAt + this.tickMs - performance.now())) : this.tickMs;
  }

  get waiting(): number {
    return this.waiters.size;
  }

  /** Without this, ticks close only by hand. */
  start(): this {
    this.running = true;
    this.stopped = false;
    this.openedAt = performance.now();
    this.arm();
    return this;
  }

  /** From now on ticks close only by hand. Whoever awaits a close goes on waiting for it. */
  hold(): void {
    this.running = false;
    this.disarm();
  }

  stop(): void {
    this.hold();
    this.stopped = true;
    this.wakeWaiters();
  }

  /** Resolves when the open tick closes, or after `mostMs`. Nobody waits on a clock that has been stopped. */
  closed(mostMs: number): Promise<void> {
    if (this.stopped) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timeout);
        this.waiters.delete(wake);
        resolve();
      };
      const timeout = setTimeout(wake, mostMs);
      this.waiters.add(wake);
    });
  }

  /** An identity has nothing more to do in this tick. */
  finish(identityId: string): void {
    const { state } = this.world;
    if (!this.options.lockstep || this.stopped || state.clock.halt !== null) return;
    this.done.add(identityId);
    const isDone = (id: string) => this.done.has(id) || state.identity(id)?.name === null;
    while (this.awaited.length > 0 && isDone(this.awaited.at(-1) as string)) this.awaited.pop();
    if (this.awaited.length > 0) return;
    this.awaited = [...state.present, ...state.lastPresent.get(state.clock.tick - 1)].filter(
      (id) => !isDone(id),
    );
    if (this.awaited.length === 0) this.world.closeTick();
  }

  private opened(): void {
    // Keep the beat when a timer is a little late, but never make up for lost time.
    const due = this.openedAt + this.armedForMs;
    const now = performance.now();
    this.openedAt = now >= due && now - due < this.armedForMs / 2 ? due : now;
    this.called = false;
    this.done.clear();
    this.awaited = [];
    this.arm();
    this.wakeWaiters();
  }

  private woken(): void {
    this.called = true;
    // A dormant world gives whoever wakes it a whole tick.
    if (this.timer === undefined) this.openedAt = performance.now();
    if (this.timer === undefined || this.armedForMs !== this.tickMs) this.arm();
  }

  private arm(): void {
    this.disarm();
    if (!this.running) return;
    this.armedForMs = this.tickMs;
    this.timer = setTimeout(() => this.due(), this.openedAt + this.armedForMs - performance.now());
  }

  private disarm(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private due(): void {
    this.timer = undefined;
    const { world } = this;
    try {
      if (world.pause) {
        this.openedAt = performance.now();
        this.arm();
      } else if (world.state.clock.halt !== null) {
        if (this.called) world.submit({ kind: "recess" });
      } else if (world.state.present.size > 0) {
        world.closeTick();
      }
    } catch (error) {
      // A process that wakes from a pause finds this timer due before anybody could stop it.
      if (error !== world.lapse()) throw error;
    }
  }

  private wakeWaiters(): void {
    for (const wake of this.waiters) wake();
  }
}
