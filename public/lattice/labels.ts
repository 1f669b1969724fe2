/** Lettering over either view. What matters most is placed first, and what finds no room is left out. */
import { ANCHOR_REACH } from "../../src/law/space.ts";
import { MONO, type Palette, SERIF } from "./palette.ts";
import { between, placeOf, type Scene } from "./scene.ts";
import type { Point, Projection, Shot } from "./viewport.ts";

const BODIES_LABELLED = 40;
const CALLOUT_WIDTH = 210;
const CALLOUT_LINES = 3;
const LINE = 16;
/** Unnamed anchors are lettered only where a cell is this wide, and there is room to spare. */
const DESIGNATED_FROM_PIXELS = 7;

type Box = Point & { readonly width: number; readonly height: number };

type Lettering = {
  readonly context: CanvasRenderingContext2D;
  readonly scene: Scene;
  readonly palette: Palette;
  readonly shot: Shot;
  readonly view: Projection;
  readonly selected: string | null;
  readonly nameOf: (id: string) => string;
};

type Sheet = Lettering & { readonly taken: Box[] };

function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** Takes the first of the boxes that is on the canvas and clear of the others. */
function claim({ taken, shot }: Sheet, boxes: readonly Box[]): Box | undefined {
  const fits = ({ x, y, width, height }: Box) =>
    x >= 0 && y >= 0 && x + width <= shot.width && y + height <= shot.height;
  const box = boxes.find((one) => fits(one) && !taken.some((other) => overlaps(one, other)));
  if (box) taken.push(box);
  return box;
}

function label(sheet: Sheet, text: string, { x, y }: Point, gap: number, font: string, colour: string): void {
  const { context } = sheet;
  context.font = font;
  const size = { width: context.measureText(text).width, height: 14 };
  const box = claim(sheet, [
    { ...size, x: x + gap, y: y - 7 },
    { ...size, x: x - gap - size.width, y: y - 7 },
    { ...size, x: x - size.width / 2, y: y + gap },
    { ...size, x: x - size.width / 2, y: y - gap - 14 },
  ]);
  if (box === undefined) return;
  Object.assign(context, { strokeStyle: sheet.palette.plate, lineWidth: 3, fillStyle: colour });
  context.strokeText(text, box.x, box.y + 8);
  context.fillText(text, box.x, box.y + 8);
}

function wrap(context: CanvasRenderingContext2D, text: string): string[] {
  const lines = [""];
  for (const word of text.slice(0, 200).match(/\S{1,24}/gu) ?? []) {
    const longer = `${lines.at(-1)} ${word}`.trim();
    if (context.measureText(longer).width <= CALLOUT_WIDTH) lines[lines.length - 1] = longer;
    else if (lines.length === CALLOUT_LINES) return lines.with(-1, `${lines.at(-1)}…`);
    else lines.push(word);
  }
  return lines;
}

function callout(sheet: Sheet, text: string, { x, y }: Point): boolean {
  const { context, palette } = sheet;
  context.font = `italic 14px ${SERIF}`;
  const lines = wrap(context, text);
  const width = Math.max(...lines.map((line) => context.measureText(line).width)) + 16;
  const height = lines.length * LINE + 10;
  const corners = [26, 70].flatMap((gap) =>
    [y - gap - height, y + gap].flatMap((top) =>
      [x + gap, x - gap - width, x - width / 2].map((left) => ({ x: left, y: top, width, height })),
    ),
  );
  const box = claim(sheet, corners);
  if (box === undefined) return false;
  Object.assign(context, { strokeStyle: palette.muted, lineWidth: 1, fillStyle: palette.paper });
  context.beginPath();
  context.moveTo(x, y);
  context.lineTo(Math.max(box.x, Math.min(x, box.x + width)), box.y < y ? box.y + height : box.y);
  context.rect(box.x, box.y, width, height);
  context.stroke();
  context.fillRect(box.x, box.y, width, height);
  context.fillStyle = palette.ink;
  for (const [index, line] of lines.entries()) context.fillText(line, box.x + 8, box.y + 14 + index * LINE);
  return true;
}

function reticle({ context, palette }: Sheet, { x, y }: Point): void {
  Object.assign(context, { strokeStyle: palette.ink, lineWidth: 1.25 });
  context.beginPath();
  context.arc(x, y, 14, 0, 2 * Math.PI);
  for (const [across, down] of [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ] as const) {
    context.moveTo(x + 11 * across, y + 11 * down);
    context.lineTo(x + 19 * across, y + 19 * down);
  }
  context.stroke();
}

export function drawLabels(lettering: Lettering): void {
  const sheet: Sheet = { ...lettering, taken: [] };
  const { context, scene, palette, shot, view, selected, nameOf } = sheet;
  Object.assign(context, { textBaseline: "middle", lineJoin: "round" });
  const pointOf = (id: string | null) => {
    const place = placeOf(scene, id, shot.progress);
    return place ? view.project(place) : null;
  };

  const chosen = pointOf(selected);
  if (chosen) reticle(sheet, chosen);
  if (chosen && scene.sprites.has(selected as string))
    label(sheet, nameOf(selected as string), chosen, 22, `500 12px ${MONO}`, palette.ink);

  const bodies: { id: string; at: Point }[] = [];
  for (const { id, from, to } of scene.bodies) {
    const at = view.project(between(from, to, shot.progress));
    const isInView = at !== null && at.x > 0 && at.y > 0 && at.x < shot.width && at.y < shot.height;
    if (isInView && id !== selected && bodies.push({ id, at }) > BODIES_LABELLED) break;
  }
  // In a throng, a few names picked by chance would say nothing.
  if (bodies.length > BODIES_LABELLED) bodies.length = 0;
  for (const { at } of bodies) sheet.taken.push({ x: at.x - 5, y: at.y - 5, width: 10, height: 10 });

  const letterAnchors = (isNamed: boolean, font: string, colour: string) => {
    for (const { name, designation, centre } of scene.anchors) {
      const at = (name !== null) === isNamed && view.project(centre, ANCHOR_REACH);
      if (at) label(sheet, name ?? designation, at, (ANCHOR_REACH + 1.4) * view.pixelsPerCell, font, colour);
    }
  };
  const isSmall = shot.width < 600;
  letterAnchors(true, `600 ${isSmall ? 13 : 16}px ${SERIF}`, palette.blue);
  let calloutsLeft = isSmall ? 1 : 3;
  for (const [id, text] of scene.speech) {
    const at = pointOf(id);
    if (at && callout(sheet, text, at) && --calloutsLeft === 0) break;
  }
  for (const { id, at } of bodies)
    label(sheet, nameOf(id), at, 9, `${isSmall ? 9 : 11}px ${MONO}`, palette.ink);
  if (view.pixelsPerCell > DESIGNATED_FROM_PIXELS) letterAnchors(false, `10px ${MONO}`, palette.muted);

  Object.assign(context, { font: `10px ${MONO}`, fillStyle: palette.muted, textAlign: "center" });
  for (const { text, at } of view.scale) {
    const width = context.measureText(text).width;
    if (at && claim(sheet, [{ x: at.x - width / 2, y: at.y - 5, width, height: 10 }]))
      context.fillText(text, at.x, at.y);
  }
}
