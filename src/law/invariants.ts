/** What must hold of a registry as a whole, however it came about, for the world to go on. */
import { fieldPath } from "./catalog.ts";
import { cellCount, overlap } from "./geography.ts";
import type { Change, Law } from "./law.ts";
import { LIMITS } from "./limits.ts";

export type Breach = {
  readonly message: string;
  /** Whether a change could have led to it. */
  blames(change: Change): boolean;
};

const CELLS_PER_INHABITANT = 2;

function lowers(key: string, { before, after }: Change): boolean {
  return Number(after?.[key]) < Number(before?.[key]);
}

function* timeBreaches({ params }: Law): Generator<Breach> {
  for (const period of ["voting_ticks_l2", "cooling_ticks_l1"] as const) {
    const seconds = params[period] * params.tick_seconds;
    if (seconds <= LIMITS.voteSeconds) continue;
    yield {
      message: `A vote would last ${seconds} seconds (${period} × tick_seconds), and the limit is ${LIMITS.voteSeconds}.`,
      blames: (change) =>
        [`params.${period}`, "params.tick_seconds"].includes(change.path) && !lowers("value", change),
    };
  }
}

function* spaceBreaches({ space }: Law, population: number): Generator<Breach> {
  if (!space.anchors.some((anchor) => anchor.class === "nexus")) {
    yield {
      message: "No nexus would be left for newcomers to arrive at.",
      blames: ({ before, after }) => before?.class === "nexus" && after?.class !== "nexus",
    };
  }
  if (cellCount(space) < CELLS_PER_INHABITANT * population) {
    yield {
      message: `The lattice would have ${cellCount(space)} cells, and ${population} inhabitants need ${CELLS_PER_INHABITANT * population}.`,
      blames: (change) => change.path.startsWith("space.axes.") && lowers("size", change),
    };
  }
  for (const [index, a] of space.anchors.entries()) {
    const b = space.anchors.find((other, at) => at > index && overlap(a.centre, other.centre));
    if (!b) continue;
    const paths = [a, b].map(({ designation }) => `space.anchors.${designation}`);
    yield {
      message: `Anchors ${a.designation} and ${b.designation} would overlap.`,
      blames: ({ path, before }) => before === null && paths.includes(path),
    };
  }
}

/** Defaults reach every entity of a type, and no fuel pays for writing them. */
function* typeBreaches({ types }: Law): Generator<Breach> {
  for (const { name, fields } of types.values()) {
    const defaults = Object.fromEntries(Array.from(fields, ([field, { initial }]) => [field, initial]));
    const { length } = JSON.stringify(defaults);
    if (length <= LIMITS.entityCharacters) continue;
    yield {
      message: `The fields of a new ${name} would come to ${length} characters, and the limit is ${LIMITS.entityCharacters}.`,
      blames: ({ path, before }) => before === null && path.startsWith(fieldPath(name, "")),
    };
  }
}

/** A lattice that the population has outgrown must not block a bill that leaves it no smaller. */
export function breachesOf(law: Law, standing: Law | null, population: number): Breach[] {
  const shrinks = standing !== null && cellCount(law.space) < cellCount(standing.space);
  return [...timeBreaches(law), ...typeBreaches(law), ...spaceBreaches(law, shrinks ? population : 0)];
}
