/** The lines of the 3D view that never move: the lattice's frame and the anchors. */
import { ANCHOR_REACH, type AnchorClass } from "../../src/law/space.ts";
import type { Vec } from "../../src/law/values.ts";
import type { Hue } from "./palette.ts";
import { graduationsOf, type Scene } from "./scene.ts";

type Wire = { readonly from: Vec; readonly to: Vec; readonly hue: Hue; readonly alpha: number };
type Edge = readonly [Vec, Vec];

const vec = (x: number, y: number, z: number): Vec => ({ x, y, z });
const loop = (corners: readonly Vec[]) =>
  corners.map((corner, index): Edge => [corner, corners[(index + 1) % corners.length] as Vec]);
const spokes = (hub: Vec, corners: readonly Vec[]) => corners.map((corner): Edge => [hub, corner]);
const square = (z: number) => [vec(-1, -1, z), vec(1, -1, z), vec(1, 1, z), vec(-1, 1, z)];
const circle = (place: (cos: number, sin: number) => Vec) =>
  loop(
    Array.from({ length: 24 }, (_, n) => place(Math.cos((n * Math.PI) / 12), Math.sin((n * Math.PI) / 12))),
  );

const EQUATOR = [vec(1, 0, 0), vec(0, 1, 0), vec(-1, 0, 0), vec(0, -1, 0)];
const CUBE = [
  ...loop(square(-1)),
  ...loop(square(1)),
  ...square(-1).map((low): Edge => [low, { ...low, z: 1 }]),
];

/** Each is the solid whose outline stands for its class in the slice and the legend. */
const SOLIDS: Record<AnchorClass, readonly Edge[]> = {
  nexus: CUBE,
  cairn: [...loop(square(-1)), ...spokes(vec(0, 0, 1), square(-1))],
  vantage: [...loop(EQUATOR), ...spokes(vec(0, 0, 1), EQUATOR), ...spokes(vec(0, 0, -1), EQUATOR)],
  hollow: [
    ...circle((a, b) => vec(a, b, 0)),
    ...circle((a, b) => vec(a, 0, b)),
    ...circle((a, b) => vec(0, a, b)),
  ],
};

export function middleOf(size: Vec): Vec {
  return vec((size.x - 1) / 2, (size.y - 1) / 2, (size.z - 1) / 2);
}

function placed(edges: readonly Edge[], centre: Vec, half: Vec, hue: Hue, alpha: number): Wire[] {
  const put = ({ x, y, z }: Vec) => vec(centre.x + x * half.x, centre.y + y * half.y, centre.z + z * half.z);
  return edges.map(([from, to]) => ({ from: put(from), to: put(to), hue, alpha }));
}

export function wiresOf({ size, anchors }: Scene): Wire[] {
  const floor = -0.5;
  const rule = (from: Vec, to: Vec): Wire => ({ from, to, hue: "muted", alpha: 0.24 });
  const reach = vec(ANCHOR_REACH + 0.5, ANCHOR_REACH + 0.5, ANCHOR_REACH + 0.5);
  return [
    ...placed(CUBE, middleOf(size), vec(size.x / 2, size.y / 2, size.z / 2), "muted", 0.55),
    ...graduationsOf(size.x).map((x) => rule(vec(x - 0.5, floor, floor), vec(x - 0.5, size.y - 0.5, floor))),
    ...graduationsOf(size.y).map((y) => rule(vec(floor, y - 0.5, floor), vec(size.x - 0.5, y - 0.5, floor))),
    ...anchors.flatMap(({ class: kind, centre, name }): Wire[] => {
      const foot = { ...centre, z: floor };
      return [
        ...placed(SOLIDS[kind], centre, reach, "blue", name === null ? 0.42 : 1),
        // A plumb line tells the eye how far back an anchor stands.
        {
          from: { ...centre, z: centre.z - reach.z },
          to: foot,
          hue: "blue",
          alpha: name === null ? 0.1 : 0.35,
        },
        ...placed(loop(EQUATOR), foot, vec(0.6, 0.6, 0), "blue", 0.35),
      ];
    }),
  ];
}
