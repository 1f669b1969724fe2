/** Who can see whom. */
import { entriesUnder, param } from "./model.ts";

const AXES = ["x", "y", "z"];
const axisOf = ({ registry }, name) => registry.get(`space.axes.${name}`);

export function apart(model, a, b) {
  const gaps = AXES.map((name) => {
    const { size, wrap } = axisOf(model, name);
    const gap = Math.abs(a[name] - b[name]);
    return wrap ? Math.min(gap % size, size - (gap % size)) : gap;
  });
  return Math.max(...gaps);
}

export function stepped(model, from, delta) {
  const along = (name) => {
    const { size, wrap } = axisOf(model, name);
    const to = from[name] + delta[name];
    return wrap ? (to + 100 * size) % size : to;
  };
  return { x: along("x"), y: along("y"), z: along("z") };
}

export const inLattice = (model, cell) =>
  AXES.every((name) => cell[name] >= 0 && cell[name] < axisOf(model, name).size);

export const anchorOf = (model, cell, kind) =>
  entriesUnder(model, "space.anchors.").find(
    (anchor) =>
      anchor.class === kind && AXES.every((name) => Math.abs(anchor.centre[name] - cell[name]) <= 2),
  );

export function sees(model, { position: eye }, { position: cell }) {
  const factor = anchorOf(model, eye, "vantage") ? param(model, "vantage_perception_factor") : 1;
  if (apart(model, eye, cell) > param(model, "perception_radius") * factor) return false;
  return anchorOf(model, eye, "hollow") === anchorOf(model, cell, "hollow");
}
