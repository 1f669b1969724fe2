/** What the 3D view and the slice have in common. Labels, picking and steering are written once, against this. */
import type { Vec } from "../../src/law/values.ts";
import type { Palette } from "./palette.ts";
import type { Scene } from "./scene.ts";

/** In CSS pixels, from the top left. */
export type Point = { readonly x: number; readonly y: number };
type Extent = { readonly width: number; readonly height: number; readonly ratio: number };

type Camera = {
  /** Null is the middle of the lattice. */
  target: Vec | null;
  yaw: number;
  pitch: number;
  /** At 1 the whole lattice is in view. */
  zoom: number;
};

/** One picture's worth of circumstances. */
export type Shot = Extent & {
  readonly camera: Camera & { readonly target: Vec };
  /** How far things have glided, from 0 to 1. */
  readonly progress: number;
  /** The layer that a slice shows. */
  readonly z: number;
};

export type Projection = {
  /** Null for a place that is not in view. `reach` is how far the thing there extends. */
  project(place: Vec, reach?: number): Point | null;
  /** The target that would shift the picture by this many pixels. */
  panned(by: Point): Vec;
  readonly pixelsPerCell: number;
  /** The numbers along the axes. */
  readonly scale: readonly { readonly text: string; readonly at: Point | null }[];
};

export type Viewport = {
  readonly canvas: HTMLCanvasElement;
  /** Whether a drag turns it, rather than slides it. */
  readonly turns: boolean;
  load(scene: Scene, palette: Palette): void;
  draw(shot: Shot): Projection;
  dispose(): void;
};

export const homeCamera = (): Camera => ({ target: null, yaw: 0.5, pitch: 0.27, zoom: 1 });

/** The width of a body in pixels. It stays visible from afar, and shrinks in a crowd so as not to blot it out. */
export function bodyPixels(pixelsPerCell: number, { sprites }: Scene): number {
  const least = Math.max(3.5, 10 - 1.6 * Math.log10(Math.max(1, sprites.size / 30)) ** 1.5);
  return Math.min(26, Math.max(least, 0.6 * pixelsPerCell));
}

/** Sizes a canvas, clears it, and returns a context that draws in CSS pixels. */
export function freshContext(canvas: HTMLCanvasElement, { width, height, ratio }: Extent) {
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across || canvas.height !== down)
    Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.reset();
  context.scale(ratio, ratio);
  return context;
}
