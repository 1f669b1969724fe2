/** Turns pointers, the wheel and keys into movements of a camera. */
import type { Point } from "./viewport.ts";

export type Helm = {
  drag(by: Point, slides: boolean): void;
  zoom(factor: number): void;
  click(at: Point): void;
  reset(): void;
};

/** A press that travels no further than this many pixels is a click. */
const SLOP = 5;
const KEY_PIXELS = 24;

const ARROWS: Readonly<Record<string, Point>> = {
  ArrowLeft: { x: KEY_PIXELS, y: 0 },
  ArrowRight: { x: -KEY_PIXELS, y: 0 },
  ArrowUp: { x: 0, y: KEY_PIXELS },
  ArrowDown: { x: 0, y: -KEY_PIXELS },
};
const ZOOMS: Readonly<Record<string, number>> = { "+": 1.25, "=": 1.25, "-": 0.8 };

export function steer(element: HTMLElement, helm: Helm, signal: AbortSignal): void {
  const pointers = new Map<number, Point>();
  let travelled = 0;
  const on = <Name extends keyof HTMLElementEventMap>(
    name: Name,
    run: (event: HTMLElementEventMap[Name]) => void,
  ) => element.addEventListener(name, run, { signal, passive: false });
  const pointOf = ({ offsetX, offsetY }: MouseEvent) => ({ x: offsetX, y: offsetY });

  on("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    travelled = pointers.size === 0 ? 0 : Number.POSITIVE_INFINITY;
    pointers.set(event.pointerId, pointOf(event));
  });
  on("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (last === undefined) return;
    const now = pointOf(event);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const by = { x: (now.x - last.x) / pointers.size, y: (now.y - last.y) / pointers.size };
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(by.x, by.y);
    if (other) {
      const spread = ({ x, y }: Point) => Math.max(1, Math.hypot(x - other.x, y - other.y));
      helm.zoom(spread(now) / spread(last));
    }
    if (travelled > SLOP) helm.drag(by, event.shiftKey || other !== undefined);
  });
  on("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled <= SLOP) helm.click(pointOf(event));
  });
  on("pointercancel", (event) => pointers.delete(event.pointerId));
  on("wheel", (event) => {
    // Until the picture is chosen, the wheel belongs to the page. A pinch on a trackpad arrives with Ctrl.
    if (document.activeElement !== element && !event.ctrlKey) return;
    event.preventDefault();
    helm.zoom(Math.exp(-event.deltaY / 400));
  });
  on("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [arrow, zoom] = [ARROWS[event.key], ZOOMS[event.key]];
    if (arrow) helm.drag(arrow, event.shiftKey);
    else if (zoom) helm.zoom(zoom);
    else if (event.key === "0") helm.reset();
    else return;
    event.preventDefault();
  });
}
