/** The picture of the lattice, with its controls and its legend. */
import { useMemo, useRef } from "preact/hooks";
import { ANCHOR_CLASSES } from "../../../src/law/space.ts";
import { AGENT } from "../../../src/law/values.ts";
import type { Frame } from "../../data/frame.ts";
import { nameOf } from "../../data/live.ts";
import { anchorsOf, sizeOf } from "../../data/registry.ts";
import { amended, href, replaceWith, route, wholeParam } from "../../data/route.ts";
import { palette } from "../../data/theme.ts";
import { looksOf } from "../../lattice/looks.ts";
import { AnchorGlyph, ThingGlyph } from "../../parts/glyph.tsx";
import { numeral } from "../../parts/words.tsx";
import { hasVolume, useEyepiece } from "./eyepiece.ts";
import type { Playback } from "./playback.ts";

const HELP =
  "Drag or use the arrow keys to look around, with Shift to slide. Plus and minus zoom, and 0 resets.";

function census({ things }: Frame) {
  const types = new Map<string, number>();
  const layers = new Map<number, number>();
  for (const { type, position } of things.values()) {
    types.set(type, (types.get(type) ?? 0) + 1);
    if (type === AGENT && position) layers.set(position.z, (layers.get(position.z) ?? 0) + 1);
  }
  return { types, busiestLayer: [...layers].sort(([, a], [, b]) => b - a)[0]?.[0] };
}

function Legend({ frame, counts }: { frame: Frame; counts: ReadonlyMap<string, number> }) {
  return (
    <ul class="legend" aria-label="Legend">
      {Array.from(looksOf(frame.registry), ([type, look]) => (
        <li key={type}>
          <ThingGlyph look={look} /> <a href={href("search", { q: `${type}:` })}>{type}</a>{" "}
          {frame.tick !== null && <b>{numeral(counts.get(type) ?? 0)}</b>}
        </li>
      ))}
      {ANCHOR_CLASSES.map((kind) => (
        <li key={kind} class="anchor">
          <AnchorGlyph kind={kind} /> {kind}
        </li>
      ))}
    </ul>
  );
}

function download(blob: Blob | null | undefined, name: string): void {
  if (!blob) return;
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** The layer in the address; else that of what is selected; else the busiest one when the view opened. */
function useLayer(frame: Frame, selected: string | null, follows: boolean, busiest: number | undefined) {
  const anchors = anchorsOf(frame.registry);
  const opening = useRef(busiest);
  opening.current ??= busiest;
  const place =
    frame.things.get(selected ?? "")?.position ?? anchors.find(({ id }) => id === selected)?.centre;
  const asked = follows ? null : wholeParam("z");
  const z =
    asked ?? place?.z ?? opening.current ?? anchors.find((one) => one.class === "nexus")?.centre.z ?? 0;
  return Math.max(0, Math.min(z, sizeOf(frame.registry).z - 1));
}

export function Plate({ frame, glideMs, error }: Playback) {
  const { query } = route.value;
  const selected = query.get("select");
  const follows = query.has("follow");
  const isSlice = query.get("view") === "slice" || !hasVolume.value;
  const { types, busiestLayer } = useMemo(() => census(frame), [frame]);
  const z = useLayer(frame, selected, follows, busiestLayer);
  const onPick = (select: string | null) =>
    replaceWith(amended({ select, follow: null, z: isSlice ? z : null }));
  const settings = { frame, palette: palette.value, glideMs, z, selected, follows, nameOf, onPick };
  const { host, telescope } = useEyepiece(isSlice, settings);
  const save = async () =>
    download(await telescope.current?.photograph(), `agora-tick-${frame.tick ?? 0}.png`);

  return (
    <figure class="plate">
      <div class="plate-bar">
        <figcaption>
          {frame.tick === null ? "The anchors" : `The lattice at tick ${numeral(frame.tick)}`}
          {isSlice && <span class="byline"> Other layers are faint.</span>}
          {error && <span class="byline"> {error.message}</span>}
        </figcaption>
        {isSlice && (
          <label class="layer">
            z {z}
            <input
              type="range"
              aria-label="Layer"
              max={sizeOf(frame.registry).z - 1}
              value={z}
              onInput={({ currentTarget }) => replaceWith(amended({ z: currentTarget.value, follow: null }))}
            />
          </label>
        )}
        <div class="switch">
          <button
            type="button"
            aria-pressed={!isSlice}
            disabled={!hasVolume.value}
            title={hasVolume.value ? undefined : "This browser has no WebGL"}
            onClick={() => replaceWith(amended({ view: null, z: null }))}
          >
            3D
          </button>
          <button
            type="button"
            aria-pressed={isSlice}
            onClick={() => replaceWith(amended({ view: "slice" }))}
          >
            Slice
          </button>
        </div>
        <div class="switch">
          <button type="button" aria-label="Zoom out" onClick={() => telescope.current?.zoom(1 / 1.4)}>
            −
          </button>
          <button type="button" aria-label="Zoom in" onClick={() => telescope.current?.zoom(1.4)}>
            +
          </button>
        </div>
        <button type="button" onClick={save}>
          Save picture
        </button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys, as its label says. */}
      <div ref={host} class="glass" role="application" tabIndex={0} aria-label={`The lattice. ${HELP}`} />
      <Legend frame={frame} counts={types} />
    </figure>
  );
}
