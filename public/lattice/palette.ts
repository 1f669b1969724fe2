/** The style sheet's colours, for canvases, which cannot read them by themselves. */

const HUES = ["plate", "paper", "ink", "muted", "rule", "accent", "blue", "gold", "green", "violet"] as const;

export type Hue = (typeof HUES)[number];
export type Palette = Readonly<Record<Hue, string>>;

export const SERIF = '"Newsreader", Georgia, serif';
export const MONO = '"IBM Plex Mono", ui-monospace, monospace';

export function readPalette(): Palette {
  const probe = document.body.appendChild(document.createElement("span"));
  const colours = HUES.map((hue) => {
    probe.style.color = `var(--${hue})`;
    return [hue, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(colours);
}
