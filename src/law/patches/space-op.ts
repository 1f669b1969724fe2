/** The five operations of `space.op`. What they must leave standing is in `invariants.ts`. */
import Type from "typebox";
import { readSpace } from "../catalog.ts";
import type { Draft } from "../draft.ts";
import { VecSchema } from "../fields.ts";
import { addAnchor, anchorFits, removeAnchor, seedAnchors } from "../geography.ts";
import type { Entry } from "../law.ts";
import { LIMITS } from "../limits.ts";
import type { Site } from "../site.ts";
import { ANCHOR_CLASSES, ANCHOR_REACH, AXES, type AxisName, showCell } from "../space.ts";
import { definePatch } from "./patch.ts";

const Axis = Type.Enum([...AXES]);
const Class = Type.Enum([...ANCHOR_CLASSES]);
const Designation = Type.String({ description: "An anchor's four hex digits." });

function amendAxis(draft: Draft, axis: AxisName, change: Partial<Entry>): Entry {
  const entry = draft.entries.get(`space.axes.${axis}`) as Entry;
  draft.needs(entry.tier);
  draft.entries.set(`space.axes.${axis}`, { ...entry, ...change });
  return entry;
}

function findAnchor(draft: Draft, designation: string, site: Site): Entry | undefined {
  const entry = draft.entries.get(`space.anchors.${designation}`);
  draft.needs(entry?.tier);
  if (entry) return entry;
  const known = readSpace(draft.entries).anchors.map((anchor) => anchor.designation);
  return site.at("designation").unknown("anchor", designation, known);
}

const resize = definePatch({
  doc: "Growing seeds new anchors. Shrinking destroys those that no longer fit, and relocates what is stranded.",
  keys: { axis: Axis, size: Type.Integer({ minimum: 1, maximum: LIMITS.axisSize }) },
  apply({ axis, size }, draft, site) {
    const was = amendAxis(draft, axis, { size, amendedBy: draft.author, since: draft.version })
      .size as number;
    if (size === was) site.at("size").report(`The ${axis} axis is already ${size} cells long.`);
    if (size > was) return seedAnchors(draft, axis, was);
    const space = readSpace(draft.entries);
    for (const { designation, centre } of space.anchors) {
      if (!anchorFits(space, centre)) removeAnchor(draft, designation);
    }
  },
  render({ axis, size }, draft) {
    const [before, after] = [readSpace(draft.base), readSpace(draft.entries)];
    const anchors = `anchors go from ${before.anchors.length} to ${after.anchors.length}`;
    return `Resize the ${axis} axis from ${before.axes[axis].size} to ${size} cells (${anchors})`;
  },
});

const wrap = definePatch({
  doc: "Joins or parts the two ends of an axis.",
  keys: { axis: Axis, wrap: Type.Boolean() },
  apply(patch, draft, site) {
    const was = amendAxis(draft, patch.axis, { wrap: patch.wrap, wrapAmendedBy: draft.author }).wrap;
    if (was === patch.wrap)
      site.at("wrap").report(`The ${patch.axis} axis already ${was ? "wraps" : "does not wrap"}.`);
  },
  render: (patch) => `Make the ${patch.axis} axis ${patch.wrap ? "wrap" : "stop wrapping"}`,
});

const createAnchor = definePatch({
  doc: "It must lie wholly in the lattice and overlap no other. A dry run shows its designation.",
  keys: { class: Class, centre: VecSchema("`{x, y, z}`.") },
  apply(patch, draft, site) {
    draft.needs(1);
    const space = readSpace(draft.entries);
    if (space.anchors.length >= LIMITS.anchors)
      return site.report(`The lattice holds at most ${LIMITS.anchors} anchors.`);
    if (anchorFits(space, patch.centre)) return addAnchor(draft, patch.class, patch.centre, "/built");
    site
      .at("centre")
      .report(
        "The anchor would not lie wholly in the lattice.",
        `It reaches ${ANCHOR_REACH} cells from its centre.`,
      );
  },
  render: (patch) => `Create a ${patch.class} centred on ${showCell(patch.centre)}`,
});

const destroyAnchor = definePatch({
  doc: "Its name and lore go with it. The last nexus must stay.",
  keys: { designation: Designation },
  apply({ designation }, draft, site) {
    if (findAnchor(draft, designation, site)) removeAnchor(draft, designation);
  },
  render: ({ designation }) => `Destroy anchor ${designation}`,
});

const reclassify = definePatch({
  doc: "Changes an anchor's class.",
  keys: { designation: Designation, class: Class },
  apply(patch, draft, site) {
    const entry = findAnchor(draft, patch.designation, site);
    if (!entry) return;
    if (entry.class === patch.class) site.at("class").report(`It is already a ${patch.class}.`);
    draft.write(`space.anchors.${patch.designation}`, { class: patch.class, centre: entry.centre }, 1);
  },
  render: (patch) => `Make anchor ${patch.designation} a ${patch.class}`,
});

export const SPACE_OPS = {
  resize,
  wrap,
  create_anchor: createAnchor,
  destroy_anchor: destroyAnchor,
  reclassify,
};
