/** How each type is drawn. Everything follows from the registry, so a type voted a moment ago has a look. */
import type { AnchorClass } from "../../src/law/space.ts";
import { AGENT } from "../../src/law/values.ts";
import { compareText } from "../../src/log/json.ts";
import type { Registry } from "../data/registry.ts";
import type { Hue } from "./palette.ts";

const disc = (r: number) => `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

/** SVG paths within the square from -1 to 1, filled by the even-odd rule. */
export const GLYPHS = {
  disc: disc(0.9),
  ring: disc(0.9) + disc(0.5),
  cross: "M-.2-1h.4v.8H1v.4H.2V1h-.4V.2H-1v-.4h.8z",
  star: "M0-1 .3-.3 1 0 .3.3 0 1-.3.3-1 0-.3-.3z",
  square: "M-.65-.65h1.3v1.3h-1.3z",
  triangle: "M0-.85.9.7H-.9z",
  hourglass: "M-.75-.8H.75L-.75.8H.75z",
  pentagon: "M0-.9.86-.28.53.73H-.53L-.86-.28z",
} as const;

export type Glyph = keyof typeof GLYPHS;

/** Outlines, in the same square. */
export const ANCHOR_OUTLINES: Record<AnchorClass, string> = {
  nexus: "M-1-1H1V1H-1z",
  cairn: "M0-1 1 1H-1z",
  vantage: "M0-1 1 0 0 1-1 0z",
  hollow: disc(1),
};

/** `size` is a share of a body's. */
export type Look = { readonly glyph: Glyph; readonly hue: Hue; readonly size: number };

// Five shapes and four hues share no factor, so twenty types pass before a pair repeats.
const VOTED_GLYPHS = ["star", "square", "triangle", "hourglass", "pentagon"] as const;
const VOTED_HUES = ["gold", "green", "violet", "blue"] as const;

export function looksOf({ types, text }: Registry): Map<string, Look> {
  const looks = new Map<string, Look>([[AGENT, { glyph: "disc", hue: "accent", size: 1 }]]);
  if (text.observe.mark) looks.set(text.observe.mark, { glyph: "cross", hue: "ink", size: 0.8 });
  if (text.observe.drift) looks.set(text.observe.drift, { glyph: "ring", hue: "muted", size: 0.7 });
  // Oldest first, so that a new type never changes the look of an old one.
  const voted = Object.entries(types)
    .filter(([name]) => !looks.has(name))
    .sort(([a, first], [b, second]) => first.since - second.since || compareText(a, b));
  for (const [index, [name]] of voted.entries()) {
    const glyph = VOTED_GLYPHS[index % VOTED_GLYPHS.length] as Glyph;
    looks.set(name, { glyph, hue: VOTED_HUES[index % VOTED_HUES.length] as Hue, size: 1.1 });
  }
  return looks;
}
