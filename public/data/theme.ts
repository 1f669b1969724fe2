/** Light or dark: the system's choice, until the reader makes another. */
import { effect, signal } from "@preact/signals";
import { readPalette } from "../lattice/palette.ts";

const system = matchMedia("(prefers-color-scheme: dark)");

export const isDark = signal(system.matches);
export const palette = signal(readPalette());

system.addEventListener("change", ({ matches }) => {
  isDark.value = matches;
});

effect(() => {
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
  palette.value = readPalette();
});
