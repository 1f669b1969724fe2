/** A text drawing of the level that an inhabitant stands on. */
import { anchorAt, contains, wrapped } from "../law/space.ts";
import { AGENT, type Entity } from "../law/values.ts";
import { cellKey } from "../referee/grid.ts";
import { type Sight, sees } from "../referee/perception.ts";

/** From a vantage, the drawing stops short of what is perceived, to stay small. */
const REACH = 12;
const LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789";

export function drawSlice(sight: Sight, things: readonly Entity[]): string {
  const { cell, law } = sight;
  const reach = Math.min(sight.radius, REACH);
  const letters = new Map<string, string>([[AGENT, "A"]]);
  const shown = new Map<number, string>();
  for (const { type, position } of things) {
    if (position?.z !== cell.z) continue;
    const free = [...type, ...LETTERS].find(
      (letter) => LETTERS.includes(letter) && ![...letters.values()].includes(letter),
    );
    if (!letters.has(type)) letters.set(type, free ?? "*");
    if (law.types.get(type)?.solid || !shown.has(cellKey(position)))
      shown.set(cellKey(position), letters.get(type) as string);
  }

  const span = Array.from({ length: 2 * reach + 1 }, (_, index) => index - reach);
  const glyph = (dx: number, dy: number) => {
    const at = wrapped(law.space, { x: cell.x + dx, y: cell.y + dy, z: cell.z });
    if (dx === 0 && dy === 0) return "@";
    if (!contains(law.space, at)) return "#";
    if (!sees(sight, at)) return "?";
    return shown.get(cellKey(at)) ?? (anchorAt(law.space, at) ? ":" : ".");
  };
  const rows = span.map((dy) => span.map((dx) => glyph(dx, dy)).join(""));
  const legend = [
    "@ you",
    ...[...letters].map(([type, letter]) => `${letter} ${type}`),
    ": anchor",
    "? unseen",
    "# outside",
  ];
  const heading = `z=${cell.z}; x grows rightward from ${cell.x - reach}, y downward from ${cell.y - reach}`;
  return [heading, ...rows, legend.join(", ")].join("\n");
}
