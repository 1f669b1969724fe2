/** Operators on places. */
import { type AxisName, distance, wayAlong, wrapped } from "../space.ts";
import type { Vec } from "../values.ts";
import type { Operators } from "./operator.ts";
import type { Run } from "./scope.ts";
import { need, needCount, needPlace, needVec, type Term, whole } from "./term.ts";
import { INT, VEC } from "./types.ts";

export function addVecs(a: Vec, b: Vec): Vec {
  return { x: whole(a.x + b.x), y: whole(a.y + b.y), z: whole(a.z + b.z) };
}

export const GEOMETRY: Operators = {
  vec: {
    signature: "x, y, z → vec",
    doc: 'Also written {"x":…,"y":…,"z":…}.',
    arity: [3, 3],
    compile(_, a, b, c) {
      const [x, y, z] = [need(a, "int"), need(b, "int"), need(c, "int")];
      return { type: VEC, run: (frame) => ({ x: x(frame), y: y(frame), z: z(frame) }) };
    },
  },
  offset: {
    signature: "place, vec → vec",
    doc: "Their sum, brought round any axis that wraps.",
    arity: [2, 2],
    compile(_, a, b) {
      const [from, by] = [needPlace(a), needVec(b)];
      return { type: VEC, run: (frame) => wrapped(frame.host.law.space, addVecs(from(frame), by(frame))) };
    },
  },
  distance: {
    signature: "place, place → int",
    doc: "The largest difference on any axis.",
    arity: [2, 2],
    compile(_, a, b) {
      const [from, to] = [needPlace(a), needPlace(b)];
      return { type: INT, run: (frame) => whole(distance(frame.host.law.space, from(frame), to(frame))) };
    },
  },
  toward: {
    signature: "place, place, int? → vec",
    doc: "A step from the first toward the second, of at most that many cells (1) on each axis.",
    arity: [2, 3],
    compile(_, a, b, c?: Term) {
      const [start, end, stride] = [needPlace(a), needPlace(b), c ? needCount(c) : () => 1];
      const run: Run = (frame) => {
        const { axes } = frame.host.law.space;
        const [from, to, most] = [start(frame), end(frame), stride(frame)];
        const along = (axis: AxisName) =>
          whole(Math.max(-most, Math.min(most, wayAlong(axes[axis], from[axis], to[axis]))));
        return { x: along("x"), y: along("y"), z: along("z") };
      };
      return { type: VEC, run };
    },
  },
  vacant: {
    signature: "place → vec",
    doc: "The nearest cell of the lattice with no solid in it.",
    arity: [1, 1],
    compile(_, operand) {
      const place = needPlace(operand);
      return { type: VEC, run: (frame) => frame.host.vacant(place(frame)) };
    },
  },
};
