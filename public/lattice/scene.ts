/** A frame of the world, reduced to what a picture of it needs. Both views draw from this. */
import { AXES } from "../../src/law/space.ts";
import { AGENT, type Vec } from "../../src/law/values.ts";
import { type Frame, TRAIL_TICKS } from "../data/frame.ts";
import { anchorsOf, type Landmark, sizeOf } from "../data/registry.ts";
import { type Look, looksOf } from "./looks.ts";

/** Something that glides from where it last stood to where it stands now. */
type Sprite = { readonly id: string; readonly look: Look; readonly from: Vec; readonly to: Vec };

/** One step of a trail. A `fresh` one is being walked now, and grows as its body glides. */
type Stroke = {
  readonly from: Vec;
  readonly to: Vec;
  readonly strength: number;
  readonly fresh: boolean;
};

export type Scene = {
  readonly tick: number | null;
  readonly size: Vec;
  readonly anchors: readonly Landmark[];
  /** Bodies come last, so that they are drawn on top. */
  readonly sprites: ReadonlyMap<string, Sprite>;
  readonly bodies: readonly Sprite[];
  readonly strokes: readonly Stroke[];
  /** What each body has just said. The newest is first. */
  readonly speech: ReadonlyMap<string, string>;
};

const SPEECH_TICKS = 3;

export function between(from: Vec, to: Vec, share: number): Vec {
  const along = (axis: keyof Vec) => from[axis] + (to[axis] - from[axis]) * share;
  return { x: along("x"), y: along("y"), z: along("z") };
}

/** A step round a wrapped axis would otherwise be drawn right across the lattice. */
function isLeap(size: Vec, from: Vec, to: Vec): boolean {
  return AXES.some((axis) => 2 * Math.abs(to[axis] - from[axis]) > size[axis]);
}

function strokesOf({ trails, tick }: Frame, size: Vec, glides: boolean): Stroke[] {
  const strokes: Stroke[] = [];
  for (const steps of trails.values()) {
    for (const [index, step] of steps.entries()) {
      const from = steps[index - 1]?.cell;
      const age = (tick ?? 0) - step.tick;
      if (from === undefined || age >= TRAIL_TICKS || isLeap(size, from, step.cell)) continue;
      strokes.push({ from, to: step.cell, strength: 1 - age / TRAIL_TICKS, fresh: glides && age === 0 });
    }
  }
  return strokes;
}

/** Things glide from their places in `previous`. */
export function sceneOf(frame: Frame, previous: Scene | null): Scene {
  const { registry, tick } = frame;
  const size = sizeOf(registry);
  const looks = looksOf(registry);
  const sprites = new Map<string, Sprite>();
  const bodies: Sprite[] = [];
  for (const { id, type, position: to } of frame.things.values()) {
    const look = looks.get(type);
    if (to === null || look === undefined) continue;
    const last = previous?.sprites.get(id)?.to ?? to;
    const sprite = { id, look, from: isLeap(size, last, to) ? to : last, to };
    if (type === AGENT) bodies.push(sprite);
    else sprites.set(id, sprite);
  }
  for (const body of bodies) sprites.set(body.id, body);

  const speech = new Map<string, string>();
  for (const said of frame.speech) {
    if ((tick ?? 0) - said.tick < SPEECH_TICKS && !speech.has(said.actor)) speech.set(said.actor, said.text);
  }
  const strokes = strokesOf(frame, size, previous?.tick === (tick ?? 0) - 1);
  return { tick, size, anchors: anchorsOf(registry), sprites, bodies, strokes, speech };
}

/** Where an entity or an anchor is, `progress` of the way through a glide. */
export function placeOf({ sprites, anchors }: Scene, id: string | null, progress: number): Vec | undefined {
  const sprite = sprites.get(id ?? "");
  return sprite ? between(sprite.from, sprite.to, progress) : anchors.find((one) => one.id === id)?.centre;
}

/** The spacing of an axis's graduations: a power of two that gives it eight or so. */
export function graduation(length: number): number {
  return 2 ** Math.max(0, Math.round(Math.log2(length / 8)));
}

export function graduationsOf(length: number): number[] {
  const step = graduation(length);
  return Array.from({ length: Math.ceil(length / step) }, (_, index) => index * step);
}
