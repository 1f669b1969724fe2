import { GLYPHS, type Glyph } from "./looks.ts";

/** A glyph on a square canvas of its own. Copying one is far quicker than filling its path again. */
export function stamp(glyph: Glyph, colour: string, pixels: number): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement("canvas"), { width: pixels, height: pixels });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.setTransform(pixels / 2, 0, 0, pixels / 2, pixels / 2, pixels / 2);
  context.fillStyle = colour;
  context.fill(new Path2D(GLYPHS[glyph]), "evenodd");
  return canvas;
}
