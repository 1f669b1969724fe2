import type { AnchorClass } from "../../src/law/space.ts";
import { ANCHOR_OUTLINES, GLYPHS, type Look } from "../lattice/looks.ts";

export function ThingGlyph({ look }: { look: Look }) {
  return (
    <svg class="glyph" viewBox="-1.1 -1.1 2.2 2.2" aria-hidden="true" style={{ fill: `var(--${look.hue})` }}>
      <path d={GLYPHS[look.glyph]} fill-rule="evenodd" />
    </svg>
  );
}

export function AnchorGlyph({ kind }: { kind: AnchorClass }) {
  return (
    <svg class="glyph outline" viewBox="-1.1 -1.1 2.2 2.2" aria-hidden="true">
      <path d={ANCHOR_OUTLINES[kind]} />
    </svg>
  );
}
