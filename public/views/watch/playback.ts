/** Which tick the lattice shows: the horizon as it moves, or the one in the address, still or replaying. */
import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { type Frame, loadFrame } from "../../data/frame.ts";
import { liveFrame, world } from "../../data/live.ts";
import { useLoaded } from "../../data/loading.ts";
import { amended, replaceWith, wholeParam } from "../../data/route.ts";

/** In ticks a second. */
export const SPEEDS = [1, 2, 4, 8, 16, 32, 64] as const;
/** A faster replay skips ticks rather than ask for more frames than this allows. */
const FRAME_MS = 330;
const LIVE_GLIDE_MS = 900;

export const speed = signal<number>(1);
export const isPlaying = signal(false);

/** Null goes back to live. */
export function seek(tick: number | null): void {
  isPlaying.value = false;
  replaceWith(amended({ t: tick }));
}

export function togglePlay(): void {
  const tick = wholeParam("t");
  if (!isPlaying.value && (tick === null || tick >= (world().horizon ?? 0))) seek(0);
  isPlaying.value = !isPlaying.value;
}

export type Playback = {
  /** The tick asked for, or null when live. The frame catches up with it. */
  readonly tick: number | null;
  readonly frame: Frame;
  readonly glideMs: number;
  readonly error?: Error;
};

export function usePlayback(): Playback {
  const { horizon, tickMs } = world();
  const asked = wholeParam("t");
  const tick = asked === null || horizon === null ? null : Math.max(0, Math.min(asked, horizon));
  // Frames that arrive while the slider is still moving are shown too, though they are no longer the one asked for.
  const last = useRef(liveFrame());
  const past = useLoaded(`frame ${tick}`, async () => {
    if (tick !== null) last.current = await loadFrame(tick);
    return true;
  });
  if (tick === null) last.current = liveFrame();

  const stride = Math.ceil((speed.value * FRAME_MS) / 1000);
  const stepMs = (1000 * stride) / speed.value;
  const steppedAt = useRef(0);
  const isReady = isPlaying.value && tick !== null && past.value === true;
  useEffect(() => {
    if (!isReady) return;
    const step = () => {
      steppedAt.current = performance.now();
      const end = world().horizon ?? 0;
      if (tick >= end) seek(null);
      else replaceWith(amended({ t: Math.min(end, tick + stride) }));
    };
    // The time that a frame took to load counts toward its step. The first gets a whole one.
    const spent = steppedAt.current === 0 ? 0 : performance.now() - steppedAt.current;
    const timer = setTimeout(step, stepMs - spent);
    return () => clearTimeout(timer);
  }, [isReady, tick, stride, stepMs]);

  if (!isPlaying.value) steppedAt.current = 0;
  useEffect(
    () => () => {
      isPlaying.value = false;
    },
    [],
  );

  const restingMs = tick === null ? Math.min(LIVE_GLIDE_MS, tickMs ?? LIVE_GLIDE_MS) : FRAME_MS;
  return { tick, frame: last.current, glideMs: isPlaying.value ? stepMs : restingMs, error: past.error };
}
