/** One layer of the lattice from above, on a 2D canvas. What lies in other layers shows faintly through it. */
import { ANCHOR_REACH } from "../../src/law/space.ts";
import type { Vec } from "../../src/law/values.ts";
import { ANCHOR_OUTLINES, type Look } from "./looks.ts";
import type { Palette } from "./palette.ts";
import { between, graduation, graduationsOf, type Scene } from "./scene.ts";
import { stamp } from "./stamps.ts";
import {
  bodyPixels,
  freshContext,
  type Point,
  type Projection,
  type Shot,
  type Viewport,
} from "./viewport.ts";

const MARGIN = 34;
const GHOST = 0.26;
/** In a bigger crowd, other layers would hide the one that is being looked at. */
const GHOSTS_UP_TO = 1500;

type Sheet = Shot & {
  readonly context: CanvasRenderingContext2D;
  readonly scene: Scene;
  readonly palette: Palette;
  readonly cell: number;
  readonly at: (place: Point) => Point;
};

function line(context: CanvasRenderingContext2D, from: Point, to: Point): void {
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
}

function drawGrid({ context, scene: { size }, palette, cell, at }: Sheet): void {
  const [low, high] = [at({ x: -0.5, y: -0.5 }), at({ x: size.x - 0.5, y: size.y - 0.5 })];
  const rule = (stepX: number, stepY: number, alpha: number) => {
    context.beginPath();
    for (let x = 0; x < size.x; x += stepX)
      line(context, { x: low.x + x * cell, y: low.y }, { x: low.x + x * cell, y: high.y });
    for (let y = 0; y < size.y; y += stepY)
      line(context, { x: low.x, y: low.y - y * cell }, { x: high.x, y: low.y - y * cell });
    context.globalAlpha = alpha;
    context.stroke();
  };
  context.strokeStyle = palette.rule;
  if (cell >= 7) rule(1, 1, 0.3);
  rule(graduation(size.x), graduation(size.y), 1);
  context.strokeStyle = palette.muted;
  context.strokeRect(low.x, high.y, high.x - low.x, low.y - high.y);
}

function drawAnchors({ context, scene, palette, cell, at, z }: Sheet): void {
  const half = (ANCHOR_REACH + 0.5) * cell;
  context.strokeStyle = palette.blue;
  context.fillStyle = palette.blue;
  for (const anchor of scene.anchors) {
    const { x, y } = at(anchor.centre);
    const isCut = Math.abs(anchor.centre.z - z) <= ANCHOR_REACH;
    context.globalAlpha = 0.13;
    if (isCut) context.fillRect(x - half, y - half, 2 * half, 2 * half);
    const outline = new Path2D();
    outline.addPath(new Path2D(ANCHOR_OUTLINES[anchor.class]), new DOMMatrix([half, 0, 0, half, x, y]));
    context.globalAlpha = isCut ? 1 : GHOST;
    context.stroke(outline);
  }
}

function drawThings({ context, scene, palette, cell, at, z, progress, ratio }: Sheet): void {
  const hasGhosts = scene.sprites.size <= GHOSTS_UP_TO;
  const alphaAt = (place: Vec) => (Math.abs(place.z - z) <= 0.5 ? 1 : hasGhosts ? GHOST : 0);
  context.strokeStyle = palette.accent;
  for (const { from, to, strength, fresh } of scene.strokes) {
    if (alphaAt(to) === 0) continue;
    context.globalAlpha = 0.7 * strength * alphaAt(to);
    context.beginPath();
    line(context, at(from), at(fresh ? between(from, to, progress) : to));
    context.stroke();
  }
  const stamps = new Map<Look, HTMLCanvasElement>();
  const body = bodyPixels(cell, scene);
  for (const { look, from, to } of scene.sprites.values()) {
    const place = between(from, to, progress);
    if (alphaAt(place) === 0) continue;
    const width = body * look.size;
    const image = stamps.get(look) ?? stamp(look.glyph, palette[look.hue], Math.ceil(2 * width * ratio));
    stamps.set(look, image);
    const { x, y } = at(place);
    context.globalAlpha = alphaAt(place);
    context.drawImage(image, x - width / 2, y - width / 2, width, width);
  }
}

function projection({ scene: { size }, cell, at, z, camera: { target } }: Sheet): Projection {
  const nudged = (place: Point, x: number, y: number) => ({ x: at(place).x + x, y: at(place).y + y });
  const under = (x: number) => nudged({ x, y: -0.5 }, 0, 12);
  const beside = (y: number) => nudged({ x: -0.5, y }, -14, 0);
  return {
    project: (place, reach = 0.5) => (Math.abs(place.z - z) <= reach ? at(place) : null),
    panned: (by) => ({ x: target.x - by.x / cell, y: target.y + by.y / cell, z: target.z }),
    pixelsPerCell: cell,
    scale: [
      ...graduationsOf(size.x).map((x) => ({ text: String(x), at: under(x) })),
      ...graduationsOf(size.y).map((y) => ({ text: String(y), at: beside(y) })),
      { text: "x", at: under(size.x - 1) },
      { text: "y", at: beside(size.y - 1) },
    ],
  };
}

export function createSlice(): Viewport {
  const canvas = document.createElement("canvas");
  let loaded: Pick<Sheet, "scene" | "palette">;
  return {
    canvas,
    turns: false,
    load(scene, palette) {
      loaded = { scene, palette };
    },
    draw(shot) {
      const { width, height, camera } = shot;
      const { size } = loaded.scene;
      const cell = camera.zoom * Math.min((width - 2 * MARGIN) / size.x, (height - 2 * MARGIN) / size.y);
      const at = ({ x, y }: Point) => ({
        x: width / 2 + (x - camera.target.x) * cell,
        y: height / 2 - (y - camera.target.y) * cell,
      });
      const sheet = { ...shot, ...loaded, context: freshContext(canvas, shot), cell, at };
      drawGrid(sheet);
      drawAnchors(sheet);
      drawThings(sheet);
      return projection(sheet);
    },
    dispose: () => canvas.remove(),
  };
}
