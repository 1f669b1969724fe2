/** Seeded worlds on disk, made by submitting inputs to a real `World`. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Vec } from "../dist/law/values.js";
import { accepted } from "../dist/library/index.js";
import { drawFrom } from "../dist/log/hash.js";
import { cellKey } from "../dist/referee/grid.js";
import { isRefusal } from "../dist/referee/refusal.js";
import { attend, register } from "../dist/world/accounts.js";
import { openWorld } from "../dist/world/folder.js";
import type { World } from "../dist/world/world.js";

export type WorldSpec = {
  readonly inhabitants: number;
  /** Scattered over the lattice. Otherwise they stay in the crowds in which they arrive. */
  readonly spread?: boolean;
  /** They live (three moves each in a tick, and some speech) until this many events are public. */
  readonly events?: number;
  /** Marks, left all over the lattice. */
  readonly marks?: number;
  readonly preset?: "agora" | "frontier";
  readonly params?: Readonly<Record<string, number>>;
  readonly statutes?: string[];
};

export type Resident = { readonly id: string; readonly token: string; readonly home: Vec };

export type BuiltWorld = {
  readonly dir: string;
  readonly residents: readonly Resident[];
  /** Public events. */
  readonly events: number;
  readonly records: number;
  /** The tick that is open. Nobody is present in it yet. */
  readonly tick: number;
};

/** A whole number below `sides`. */
export type Dice = (sides: number) => number;

const SIDE = 64;
/** One move reaches any cell, a short log is mostly public, and allowances outlast a timed run. */
const PARAMS = { move_step_max: SIDE, feed_lag: 2, speech_per_tick: 100, action_budget: 16 };
const SPEAKERS_ONE_IN = 10;

export function diceFrom(seed: string): Dice {
  let state = (drawFrom(seed) % 2_147_483_646) + 1;
  return (sides) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % sides;
  };
}

const vec = (along: (axis: keyof Vec) => number): Vec => ({ x: along("x"), y: along("y"), z: along("z") });

export function moveStep(from: Vec, to: Vec) {
  return { verb: "move", args: { delta: vec((axis) => to[axis] - from[axis]) } };
}

export function cellAbout(home: Vec, dice: Dice, reach = 2): Vec {
  return vec((axis) => Math.max(0, Math.min(SIDE - 1, home[axis] + dice(2 * reach + 1) - reach)));
}

/** A cell about home that nobody stands in or is heading for, so that the move is done and not merely tried. */
function freeCell({ state }: World, home: Vec, dice: Dice, claimed: Set<number>): Vec {
  for (let tries = 0; ; tries++) {
    const cell = cellAbout(home, dice, 2 + (tries >> 3));
    if (claimed.has(cellKey(cell)) || state.entities.hasSolid(cell)) continue;
    claimed.add(cellKey(cell));
    return cell;
  }
}

/** Queues three moves about home for everyone, and returns how many were admitted. */
export function queueMoves(world: World, residents: readonly Resident[], dice: Dice): number {
  let admitted = 0;
  const claimed = new Set<number>();
  for (const { id, home } of residents) {
    attend(world, id);
    const start = world.state.body(id).position;
    const [out, end] = [freeCell(world, home, dice, claimed), freeCell(world, home, dice, claimed)];
    for (const step of [moveStep(start, out), moveStep(out, start), moveStep(start, end)])
      if (world.submit({ kind: "act", identity: id, steps: [step] }).ok) admitted++;
  }
  return admitted;
}

export async function closeTick(world: World): Promise<void> {
  accepted(world.closeTick());
  await world.durable();
}

async function populate(world: World, { inhabitants, spread }: WorldSpec, dice: Dice): Promise<Resident[]> {
  const residents: Resident[] = [];
  while (residents.length < inhabitants) {
    const grant = register(world, `Resident ${residents.length}`);
    if (isRefusal(grant)) throw new Error(grant.reason);
    const id = grant.identityId;
    const { position } = world.state.body(id);
    const home = spread ? vec(() => dice(SIDE)) : position;
    if (spread) world.submit({ kind: "act", identity: id, steps: [moveStep(position, home)] });
    residents.push({ id, token: grant.sessionToken as string, home });
    if (residents.length % 2000 === 0) await world.durable();
  }
  await closeTick(world);
  return residents;
}

/** Each walks to the next cells of a sweep of the lattice, and marks them. */
async function leaveMarks(world: World, residents: readonly Resident[], marks: number): Promise<void> {
  const stride = Math.floor(SIDE ** 3 / marks);
  for (let left = 0; left < marks; await closeTick(world)) {
    for (const { id, home } of residents) {
      attend(world, id);
      let at = world.state.body(id).position;
      for (let pair = 0; pair < 7 && left < marks; pair++) {
        const cell = stride * left++;
        const to = { x: cell % SIDE, y: Math.floor(cell / SIDE) % SIDE, z: Math.floor(cell / SIDE ** 2) };
        const mark = { verb: "mark", args: { text: `Mark ${left}: somebody passed this way.` } };
        if (world.submit({ kind: "act", identity: id, steps: [moveStep(at, to), mark] }).ok) at = to;
      }
      world.submit({ kind: "act", identity: id, steps: [moveStep(at, home)] });
    }
  }
}

export async function buildWorld(dir: string, spec: WorldSpec, seed: string): Promise<BuiltWorld> {
  const { preset = "agora", statutes } = spec;
  // Drift gather with age, and worlds of two depths are compared on states of one size.
  const params = { ...PARAMS, ...(spec.events && { drift_max: 1 }), ...spec.params };
  const genesis = { extends: preset, seed, statutes, params };
  const world = await openWorld(dir, { genesis });
  try {
    const dice = diceFrom(seed);
    const residents = await populate(world, spec, dice);
    if (spec.marks) await leaveMarks(world, residents, spec.marks);
    while (world.public.cursor < (spec.events ?? 0)) {
      queueMoves(world, residents, dice);
      for (const { id } of residents) {
        const text = `I am ${id}, and I have counted ${dice(1000)} cells.`;
        if (dice(SPEAKERS_ONE_IN) === 0) accepted(world.submit({ kind: "speak", identity: id, text }));
      }
      await closeTick(world);
    }
    const [events, records] = [world.public.cursor, world.store.head.seq + 1];
    return { dir, residents, events, records, tick: world.state.clock.tick };
  } finally {
    await world.close();
  }
}

/** The space that a folder's files take on the disk. */
export function folderBytes(dir: string): number {
  const names = readdirSync(dir, { recursive: true, encoding: "utf8" });
  return names.reduce((sum, name) => sum + 512 * statSync(join(dir, name)).blocks, 0);
}
