import { ANCHOR_REACH } from "../../law/space.ts";
import type { Vec } from "../../law/values.ts";
import type { Answer } from "./shapes.ts";

const COLOURS = { ground: "#10141c", anchor: "#5b7fbf", body: "#ffd166", mark: "#7bdcb5", other: "#b79ced" };
const PIXELS = 768;

/** XML has no way to write most control characters, so those are replaced. */
function escaped(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function square({ x, y }: Vec, reach: number, paint: string, title: string): string {
  const side = 2 * reach + 1;
  const box = `x="${x - reach}" y="${y - reach}" width="${side}" height="${side}"`;
  return `<rect ${box} ${paint}><title>${escaped(title)}</title></rect>`;
}

export function drawMap({
  size,
  z,
  spatialTick,
  anchors,
  bodies,
  marks,
  entities,
  more,
}: Answer<"map">): string {
  const cell = (position: Vec | null, colour: string, title: string) =>
    position === null ? "" : square(position, 0, `fill="${colour}"`, title);
  const slice = z === null ? "All slices" : `Slice z=${z}`;
  const time = spatialTick === null ? "before the first release" : `at tick ${spatialTick}`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size.x} ${size.y}" width="${PIXELS}" height="${PIXELS}" role="img">`,
    `<title>${slice}, ${time}${more ? " (only the first entities)" : ""}</title>`,
    `<rect width="${size.x}" height="${size.y}" fill="${COLOURS.ground}"/>`,
    ...anchors.map(({ id, name, centre, class: kind }) =>
      square(centre, ANCHOR_REACH, `fill="${COLOURS.anchor}" fill-opacity="0.35"`, `${name ?? id} (${kind})`),
    ),
    ...entities.map(({ id, position }) => cell(position, COLOURS.other, id)),
    ...marks.map(({ position, fields }) => cell(position, COLOURS.mark, Object.values(fields).join(" "))),
    ...bodies.map(({ id, name, position }) => cell(position, COLOURS.body, name ?? id)),
    "</svg>\n",
  ].join("\n");
}
