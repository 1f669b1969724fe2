/** The whole lattice in 3D. This is the only file that needs `three`, and it is loaded on demand. */
import {
  BufferAttribute,
  BufferGeometry,
  CanvasTexture,
  Color,
  LinearSRGBColorSpace,
  LineSegments,
  PerspectiveCamera,
  Points,
  ShaderMaterial,
  Scene as Stage,
  Vector3,
  WebGLRenderer,
} from "three";
import type { Vec } from "../../src/law/values.ts";
import { GLYPHS, type Glyph } from "./looks.ts";
import type { Hue, Palette } from "./palette.ts";
import { graduationsOf, type Scene } from "./scene.ts";
import { stamp } from "./stamps.ts";
import { bodyPixels, type Projection, type Shot, type Viewport } from "./viewport.ts";
import { wiresOf } from "./wireframe.ts";

const FIELD_DEGREES = 22;
const STAMP_PIXELS = 64;
const GLYPH_NAMES = Object.keys(GLYPHS) as Glyph[];

/** Gliding happens here, so that a frame costs the processor nothing however many things move. */
const VERTEX = `
  uniform float progress, body;
  attribute vec3 origin;
  attribute vec4 tint;
  attribute vec2 look;
  varying vec4 colour;
  varying float glyph;
  void main() {
    colour = tint;
    glyph = look.x;
    gl_PointSize = body * look.y;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(mix(origin, position, progress), 1.0);
  }`;
const LINE_FRAGMENT = "varying vec4 colour; void main() { gl_FragColor = colour; }";
const POINT_FRAGMENT = `
  uniform sampler2D atlas;
  varying vec4 colour;
  varying float glyph;
  void main() {
    vec2 at = vec2((glyph + gl_PointCoord.x) / ${GLYPH_NAMES.length}.0, 1.0 - gl_PointCoord.y);
    gl_FragColor = vec4(colour.rgb, texture2D(atlas, at).a);
  }`;

function glyphAtlas(): CanvasTexture {
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: STAMP_PIXELS * GLYPH_NAMES.length, height: STAMP_PIXELS });
  for (const [index, glyph] of GLYPH_NAMES.entries())
    canvas.getContext("2d")?.drawImage(stamp(glyph, "white", STAMP_PIXELS), index * STAMP_PIXELS, 0);
  return new CanvasTexture(canvas);
}

/** Collects vertices into the attributes that the vertex shader reads. */
function vertices(count: number, palette: Palette) {
  const attribute = (width: number) => new BufferAttribute(new Float32Array(count * width), width);
  const attributes = { position: attribute(3), origin: attribute(3), tint: attribute(4), look: attribute(2) };
  // The shaders do no colour management, so the style sheet's values pass through as they are.
  const colours = new Map(
    Object.entries(palette).map(([hue, css]) => [hue, new Color().setStyle(css, LinearSRGBColorSpace)]),
  );
  const geometry = new BufferGeometry();
  for (const [name, values] of Object.entries(attributes)) geometry.setAttribute(name, values);
  let index = 0;
  function add(from: Vec, to: Vec, hue: Hue, alpha: number, glyph = 0, size = 0): void {
    const { r, g, b } = colours.get(hue) as Color;
    attributes.origin.setXYZ(index, from.x, from.y, from.z);
    attributes.position.setXYZ(index, to.x, to.y, to.z);
    attributes.tint.setXYZW(index, r, g, b, alpha);
    attributes.look.setXY(index++, glyph, size);
  }
  return { geometry, add };
}

function pointsOf({ sprites }: Scene, palette: Palette): BufferGeometry {
  const { geometry, add } = vertices(sprites.size, palette);
  for (const { from, to, look } of sprites.values())
    add(from, to, look.hue, 1, GLYPH_NAMES.indexOf(look.glyph), look.size);
  return geometry;
}

function linesOf(scene: Scene, palette: Palette): BufferGeometry {
  const wires = wiresOf(scene);
  const { geometry, add } = vertices(2 * (wires.length + scene.strokes.length), palette);
  for (const { from, to, hue, alpha } of wires) {
    add(from, from, hue, alpha);
    add(to, to, hue, alpha);
  }
  for (const { from, to, strength, fresh } of scene.strokes) {
    add(from, from, "accent", 0.85 * strength);
    add(fresh ? from : to, to, "accent", 0.85 * strength);
  }
  return geometry;
}

/** Points the lens, and returns how many pixels a cell at its target covers. */
function aim(lens: PerspectiveCamera, size: Vec, { camera, width, height }: Shot): number {
  const { target, yaw, pitch, zoom } = camera;
  const radius = Math.hypot(size.x, size.y, size.z) / 2;
  const slope = Math.tan((FIELD_DEGREES * Math.PI) / 360);
  // Seen from near the level, the lattice is less tall than it is wide.
  const away = (radius / slope / zoom) * Math.max(0.85, (1.02 * height) / width);
  Object.assign(lens, { near: away / 20, far: away + 4 * radius });
  lens.position.set(Math.sin(yaw) * Math.cos(pitch), -Math.cos(yaw) * Math.cos(pitch), Math.sin(pitch));
  lens.position.multiplyScalar(away).add(target);
  lens.lookAt(target.x, target.y, target.z);
  // Perspective swells the near half, which is the lower.
  lens.setViewOffset(width, height, 0, (0.05 * height) / zoom, width, height);
  return height / (2 * away * slope);
}

function projection(lens: PerspectiveCamera, size: Vec, shot: Shot, pixelsPerCell: number): Projection {
  const scratch = new Vector3();
  const project = (place: Vec) => {
    const { x, y, z } = scratch.copy(place).project(lens);
    return Math.abs(z) > 1 ? null : { x: ((x + 1) * shot.width) / 2, y: ((1 - y) * shot.height) / 2 };
  };
  // Numbers run along the two floor edges nearest to the viewer, and up the edge at the end of one.
  const outside = (axis: "x" | "y", isLow: boolean) => (isLow ? -0.05 : 1.04) * size[axis];
  const [isWest, isSouth] = [Math.sin(shot.camera.yaw) < 0, Math.cos(shot.camera.yaw) > 0];
  const along = (axis: keyof Vec, rest: Vec) =>
    graduationsOf(size[axis]).flatMap((value, index) =>
      index % 2 === 1 || index === 0
        ? []
        : { text: `${axis} ${value}`, at: project({ ...rest, [axis]: value }) },
    );
  return {
    project,
    pixelsPerCell,
    panned: (by) =>
      new Vector3(-by.x, by.y, 0)
        .divideScalar(pixelsPerCell)
        .applyQuaternion(lens.quaternion)
        .add(shot.camera.target),
    scale: [
      ...along("x", { x: 0, y: outside("y", isSouth), z: -2 }),
      ...along("y", { x: outside("x", isWest), y: 0, z: -2 }),
      ...along("z", { x: outside("x", !isWest), y: outside("y", isSouth), z: 0 }),
    ],
  };
}

export function createVolume(canvas: HTMLCanvasElement, context: WebGL2RenderingContext): Viewport {
  const renderer = new WebGLRenderer({ canvas, context });
  const lens = new PerspectiveCamera(FIELD_DEGREES);
  lens.up.set(0, 0, 1);
  const uniforms = { progress: { value: 1 }, body: { value: 1 }, atlas: { value: glyphAtlas() } };
  const material = (fragmentShader: string) =>
    new ShaderMaterial({
      uniforms,
      vertexShader: VERTEX,
      fragmentShader,
      transparent: true,
      depthTest: false,
    });
  const lines = new LineSegments(new BufferGeometry(), material(LINE_FRAGMENT));
  const points = new Points(new BufferGeometry(), material(POINT_FRAGMENT));
  for (const part of [lines, points]) part.frustumCulled = false;
  renderer.sortObjects = false;
  const stage = new Stage().add(lines, points);
  let shown: Scene;
  let sized = "";

  return {
    canvas,
    turns: true,
    load(scene, palette) {
      shown = scene;
      renderer.setClearColor(palette.plate);
      for (const { geometry } of [lines, points]) geometry.dispose();
      lines.geometry = linesOf(scene, palette);
      points.geometry = pointsOf(scene, palette);
    },
    draw(shot) {
      const { width, height, ratio } = shot;
      if (sized !== `${width} ${height} ${ratio}`) renderer.setDrawingBufferSize(width, height, ratio);
      sized = `${width} ${height} ${ratio}`;
      const pixelsPerCell = aim(lens, shown.size, shot);
      uniforms.progress.value = shot.progress;
      uniforms.body.value = bodyPixels(pixelsPerCell, shown) * ratio;
      renderer.render(stage, lens);
      return projection(lens, shown.size, shot, pixelsPerCell);
    },
    dispose() {
      canvas.remove();
      renderer.dispose();
      renderer.forceContextLoss();
    },
  };
}
