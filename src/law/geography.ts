/** Where anchors stand. All of it follows from the public seed, so a dry run shows what a vote would make. */
import { drawFrom } from "../log/hash.ts";
import { readSpace } from "./catalog.ts";
import type { Draft } from "./draft.ts";
import { LIMITS } from "./limits.ts";
import { ANCHOR_REACH, type AnchorClass, AXES, type AxisName, type Space } from "./space.ts";
import type { Vec } from "./values.ts";

export const GENESIS_SIZE = 64;
const GENESIS_ANCHORS = 24;
const SPACING = 12;
/** Cells between a seeded anchor's centre and an edge. */
const MARGIN = 2 * ANCHOR_REACH;
const TRIES_PER_ANCHOR = 64;
/** The order in which classes are dealt, which gives 24 anchors 4, 8, 8 and 4 of them. */
const DEAL: readonly AnchorClass[] = ["nexus", "cairn", "vantage", "hollow", "cairn", "vantage"];
const TEXTS = ["name", "lore"];

export function cellCount({ axes }: Space): number {
  return axes.x.size * axes.y.size * axes.z.size;
}

export function anchorFits({ axes }: Space, centre: Vec): boolean {
  return AXES.every((axis) => centre[axis] >= ANCHOR_REACH && centre[axis] + ANCHOR_REACH < axes[axis].size);
}

/** Anchors never straddle an edge, so wrapping plays no part. */
function gap(a: Vec, b: Vec): number {
  return Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y), Math.abs(a.z - b.z));
}

export function overlap(a: Vec, b: Vec): boolean {
  return gap(a, b) <= 2 * ANCHOR_REACH;
}

function draw(draft: Draft, key: string, below: number): number {
  return drawFrom(`${draft.entries.get("space.seed")?.value}/${key}`) % below;
}

/** `salt` keeps an anchor that is built where a seeded one stood from passing for it. */
export function addAnchor(draft: Draft, anchorClass: AnchorClass, centre: Vec, salt = ""): void {
  for (let attempt = 0; ; attempt++) {
    const drawn = draw(draft, `designation${salt}/${centre.x},${centre.y},${centre.z}/${attempt}`, 0x10000);
    const designation = drawn.toString(16).padStart(4, "0");
    const path = `space.anchors.${designation}`;
    if (draft.entries.has(path) || draft.base.has(path)) continue;
    draft.write(path, { class: anchorClass, centre: { x: centre.x, y: centre.y, z: centre.z } }, 1);
    for (const text of TEXTS) draft.write(`text.anchors.${designation}.${text}`, { value: null }, 2);
    return;
  }
}

export function removeAnchor(draft: Draft, designation: string): void {
  draft.entries.delete(`space.anchors.${designation}`);
  for (const text of TEXTS) draft.entries.delete(`text.anchors.${designation}.${text}`);
}

/** Scatters anchors at the density of genesis through the part of the lattice from `start` along `along`. */
export function seedAnchors(draft: Draft, along: AxisName, start: number): void {
  const space = readSpace(draft.entries);
  const { axes } = space;
  const cells = (cellCount(space) / axes[along].size) * (axes[along].size - start);
  const room = LIMITS.anchors - space.anchors.length;
  const wanted = Math.min(Math.floor((cells * GENESIS_ANCHORS) / GENESIS_SIZE ** 3), room);
  const low = (axis: AxisName) => Math.max(MARGIN, axis === along ? start + ANCHOR_REACH : 0);
  const span = (axis: AxisName) => axes[axis].size - MARGIN - low(axis);
  if (AXES.some((axis) => span(axis) < 1)) return;

  const centres = space.anchors.map(({ centre }) => centre);
  for (let attempt = 0, placed = 0; placed < wanted && attempt < wanted * TRIES_PER_ANCHOR; attempt++) {
    const pick = (axis: AxisName) =>
      low(axis) + draw(draft, `anchor/${along}/${start}/${attempt}/${axis}`, span(axis));
    const centre = { x: pick("x"), y: pick("y"), z: pick("z") };
    if (centres.some((other) => gap(centre, other) < SPACING)) continue;
    centres.push(centre);
    addAnchor(draft, DEAL[placed++ % DEAL.length] as AnchorClass, centre);
  }
}
