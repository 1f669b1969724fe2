/** Playing ticks on a world in this process, and checking that they did their work. */
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { accepted } from "../../dist/library/index.js";
import type { LogEvent } from "../../dist/log/record.js";
import { attend } from "../../dist/world/accounts.js";
import { openWorld } from "../../dist/world/folder.js";
import type { World } from "../../dist/world/world.js";
import { type Bench, count, type Figures, percentiles, timed } from "../row.ts";
import { type BuiltWorld, closeTick, type Resident, type WorldSpec } from "../worlds.ts";

const ROW_CELLS = 64;
/** As many rows as the law's creations for one tick allow. */
const ROWS_PER_TICK = 700;
const PAVERS = 100;

export const beside = (file: string): string => fileURLToPath(new URL(file, import.meta.url));

export function check(holds: boolean, fault: string): void {
  if (!holds) throw new Error(fault);
}

export const countOf = (events: readonly LogEvent[], type: string): number =>
  events.filter((event) => event.type === type).length;

/** Lends a copy of a world, open. */
export async function playing<Result>(
  bench: Bench,
  spec: WorldSpec,
  play: (world: World, built: BuiltWorld) => Promise<Result>,
): Promise<Result> {
  const built = await bench.copy(spec);
  const world = await openWorld(built.dir);
  return play(world, built).finally(() => world.close());
}

export type Ticks = {
  readonly ticks: number;
  /** Submits a tick's inputs, untimed. */
  prepare(): unknown;
  /** The units of work in a tick's sealed events. It throws if the work was not done. */
  units(sealed: readonly LogEvent[]): number;
  readonly last?: boolean;
};

/** Times each close until it is on disk. Segments are packed between ticks, as they are when a world is served. */
export async function timeTicks(world: World, { ticks, prepare, units, last }: Ticks): Promise<Figures> {
  const total = { us: 0, cpuUs: 0, units: 0, heldMs: 0 };
  const samplesMs: number[] = [];
  for (let tick = 0; tick < ticks; tick++) {
    await prepare();
    await world.durable();
    await world.store.packed();
    // The monitor sees a delay only between two of its own timers.
    const delays = monitorEventLoopDelay({ resolution: 1 });
    delays.enable();
    await setTimeout(3);
    let sealed: readonly LogEvent[] = [];
    const { us, cpuUs } = await timed(async () => {
      ({ sealed } = accepted(world.closeTick(last)));
      await world.durable();
      return 1;
    });
    await setTimeout(3);
    delays.disable();
    samplesMs.push(us / 1000);
    total.us += us;
    total.cpuUs += cpuUs;
    total.units += units(sealed);
    total.heldMs = Math.max(total.heldMs, delays.max / 1e6);
  }
  const note = `${count(Math.round(total.units / ticks))} a tick; event loop held ${Math.round(total.heldMs)} ms`;
  return { us: total.us / total.units, cpuUs: total.cpuUs / total.units, ...percentiles(samplesMs), note };
}

/** Only intents that were done count as work. */
export function intentsDone(sealed: readonly LogEvent[]): number {
  const [done, failed] = [countOf(sealed, "intent.done"), countOf(sealed, "intent.failed")];
  check(done > 10 * failed, `${failed} intents failed, and ${done} were done`);
  return done;
}

export const PAVING = [beside("paving.json")];

/** Needs the `PAVING` statute. */
export async function pave(world: World, residents: readonly Resident[], marks: number): Promise<void> {
  const rows = Math.ceil(marks / ROW_CELLS);
  for (let row = 0; row < rows; row++) {
    const { id } = residents[row % PAVERS] as Resident;
    const args = { y: row % ROW_CELLS, z: Math.floor(row / ROW_CELLS) };
    attend(world, id);
    accepted(world.submit({ kind: "act", identity: id, steps: [{ verb: "pave", args }] }));
    if ((row + 1) % ROWS_PER_TICK === 0) await closeTick(world);
  }
  await closeTick(world);
  const { size } = world.state.entities.ofType("mark");
  check(size >= marks, `only ${size} marks were left`);
}
