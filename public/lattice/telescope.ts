/** Drives a viewport: the camera, gliding, labels and picking. It draws only while something changes. */
import { ANCHOR_REACH } from "../../src/law/space.ts";
import type { Frame } from "../data/frame.ts";
import { drawLabels } from "./labels.ts";
import type { Palette } from "./palette.ts";
import { between, placeOf, type Scene, sceneOf } from "./scene.ts";
import { type Helm, steer } from "./steering.ts";
import { freshContext, homeCamera, type Point, type Projection, type Viewport } from "./viewport.ts";
import { middleOf } from "./wireframe.ts";

const PICK_PIXELS = 14;
const FOLLOW_ZOOM = 2.6;
const STILL = matchMedia("(prefers-reduced-motion: reduce)");

export type Settings = {
  readonly frame: Frame;
  readonly palette: Palette;
  readonly glideMs: number;
  readonly z: number;
  readonly selected: string | null;
  readonly follows: boolean;
  readonly nameOf: (id: string) => string;
  readonly onPick: (id: string | null) => void;
};

const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value));

export class Telescope implements Helm {
  private readonly overlay = document.createElement("canvas");
  private readonly ended = new AbortController();
  private readonly resizes = new ResizeObserver(() => this.invalidate());
  private camera = homeCamera();
  private scene: Scene;
  private glideStart = 0;
  private progress = 1;
  private view: Projection | undefined;
  private request: number | undefined;

  constructor(
    private readonly host: HTMLElement,
    private readonly viewport: Viewport,
    private settings: Settings,
  ) {
    this.scene = sceneOf(settings.frame, null);
    viewport.load(this.scene, settings.palette);
    if (settings.follows) this.camera.zoom = FOLLOW_ZOOM;
    host.append(viewport.canvas, this.overlay);
    steer(host, this, this.ended.signal);
    this.resizes.observe(host);
    const { signal } = this.ended;
    document.fonts.addEventListener("loadingdone", () => this.invalidate(), { signal });
    viewport.canvas.addEventListener("webglcontextrestored", () => this.invalidate(), { signal });
  }

  update(settings: Settings): void {
    const last = this.settings;
    this.settings = settings;
    if (settings.frame !== last.frame) {
      this.scene = sceneOf(settings.frame, this.scene);
      this.glideStart = performance.now();
    }
    if (settings.frame !== last.frame || settings.palette !== last.palette)
      this.viewport.load(this.scene, settings.palette);
    if (settings.follows && !last.follows) this.camera.zoom = Math.max(this.camera.zoom, FOLLOW_ZOOM);
    if (last.follows && !settings.follows) this.reset();
    this.invalidate();
  }

  drag(by: Point, slides: boolean): void {
    const { camera } = this;
    if (this.viewport.turns && !slides) {
      camera.yaw -= by.x / 160;
      camera.pitch = clamp(camera.pitch + by.y / 160, -1.5, 1.5);
    } else if (this.view) {
      // Several drags may arrive between two pictures, so each adds its own shift to the target.
      const [origin, shifted] = [this.view.panned({ x: 0, y: 0 }), this.view.panned(by)];
      const { x, y, z } = camera.target ?? origin;
      camera.target = {
        x: x + shifted.x - origin.x,
        y: y + shifted.y - origin.y,
        z: z + shifted.z - origin.z,
      };
    }
    this.invalidate();
  }

  zoom(factor: number): void {
    const { x, y, z } = this.scene.size;
    this.camera.zoom = clamp(this.camera.zoom * factor, 0.6, Math.max(x, y, z) / 6);
    this.invalidate();
  }

  reset(): void {
    this.camera = homeCamera();
    this.invalidate();
  }

  /** Picks the nearest entity, or failing that an anchor. */
  click(at: Point): void {
    const { view, scene } = this;
    if (view === undefined) return;
    const gap = (to: Point | null) => (to ? Math.hypot(to.x - at.x, to.y - at.y) : Number.POSITIVE_INFINITY);
    const reach = (ANCHOR_REACH + 1) * view.pixelsPerCell;
    let picked =
      scene.anchors.find(({ centre }) => gap(view.project(centre, ANCHOR_REACH)) <= reach)?.id ?? null;
    let least = PICK_PIXELS;
    for (const { id, from, to } of scene.sprites.values()) {
      const away = gap(view.project(between(from, to, this.progress)));
      if (away <= least) [picked, least] = [id, away];
    }
    this.settings.onPick(picked);
  }

  /** The picture as a PNG. It is drawn afresh, because WebGL keeps nothing once it is on screen. */
  photograph(): Promise<Blob | null> {
    this.draw();
    const { width, height } = this.overlay;
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;
    context.fillStyle = this.settings.palette.plate;
    context.fillRect(0, 0, width, height);
    for (const layer of [this.viewport.canvas, this.overlay]) context.drawImage(layer, 0, 0, width, height);
    return new Promise((resolve) => canvas.toBlob(resolve));
  }

  dispose(): void {
    cancelAnimationFrame(this.request ?? 0);
    this.ended.abort();
    this.resizes.disconnect();
    this.overlay.remove();
    this.viewport.dispose();
  }

  private invalidate(): void {
    this.request ??= requestAnimationFrame(() => {
      this.request = undefined;
      this.draw();
    });
  }

  private draw(): void {
    const { scene, camera, settings } = this;
    const { clientWidth: width, clientHeight: height } = this.host;
    if (width === 0 || height === 0) return;
    const progress = STILL.matches
      ? 1
      : Math.min(1, (performance.now() - this.glideStart) / settings.glideMs);
    this.progress = progress;
    if (settings.follows) camera.target = placeOf(scene, settings.selected, progress) ?? camera.target;
    const aimed = { ...camera, target: camera.target ?? middleOf(scene.size) };
    const shot = {
      width,
      height,
      ratio: Math.min(2, devicePixelRatio),
      camera: aimed,
      progress,
      z: settings.z,
    };
    this.view = this.viewport.draw(shot);
    drawLabels({ ...settings, context: freshContext(this.overlay, shot), scene, shot, view: this.view });
    if (progress < 1) this.invalidate();
  }
}
