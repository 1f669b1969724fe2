/** Mounts a telescope in an element: the 3D view where WebGL works, and otherwise the slice. */
import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { createSlice } from "../../lattice/slice.ts";
import { type Settings, Telescope } from "../../lattice/telescope.ts";
import type { Viewport } from "../../lattice/viewport.ts";

export const hasVolume = signal(true);

async function openVolume(): Promise<Viewport> {
  // Asked for first, so that a browser without it never downloads the library.
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2", { alpha: false, depth: false });
  if (context === null) throw new Error("WebGL is not available.");
  return (await import("../../lattice/volume.ts")).createVolume(canvas, context);
}

export function useEyepiece(isSlice: boolean, settings: Settings) {
  const host = useRef<HTMLDivElement>(null);
  const telescope = useRef<Telescope | null>(null);
  const latest = useRef(settings);
  latest.current = settings;

  useEffect(() => {
    let isWanted = true;
    const mount = (viewport: Viewport) => {
      if (isWanted && host.current) telescope.current = new Telescope(host.current, viewport, latest.current);
      else viewport.dispose();
    };
    const fallBack = () => {
      hasVolume.value = false;
    };
    if (isSlice) mount(createSlice());
    else openVolume().then(mount, fallBack);
    return () => {
      isWanted = false;
      telescope.current?.dispose();
      telescope.current = null;
    };
  }, [isSlice]);

  useEffect(() => telescope.current?.update(settings));
  return { host, telescope };
}
