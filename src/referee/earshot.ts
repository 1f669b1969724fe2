/** Where something said can be heard. Who stood there is worked out when somebody reads. */
import type { Law } from "../law/law.ts";
import { type Anchor, anchorAt, distance, type Space } from "../law/space.ts";
import type { Vec } from "../law/values.ts";
import { hollowAt } from "./perception.ts";

export type Earshot = {
  /** Null for everywhere. */
  readonly at: Vec | null;
  readonly within: number;
  /** Set if it goes by sight: how far it reaches a hearer in a vantage. Hollows then stop it. */
  readonly vantage?: number;
};

export const EVERYWHERE: Earshot = { at: null, within: 0 };

/** Reaches exactly those who perceive the cell. */
export function bySight({ params }: Law, at: Vec): Earshot {
  const within = params.perception_radius;
  return { at, within, vantage: within * params.vantage_perception_factor };
}

/** One who listens, from a cell and the anchor that it is in. */
type Hearer = { readonly space: Space; readonly cell: Vec; readonly anchor: Anchor | undefined };

export function hearerAt(space: Space, cell: Vec): Hearer {
  return { space, cell, anchor: anchorAt(space, cell) };
}

/** Whether it would reach the hearer if there were no hollows. */
export function carriesTo(
  { at, within, vantage = within }: Earshot,
  { space, cell, anchor }: Hearer,
): boolean {
  return at === null || distance(space, at, cell) <= (anchor?.class === "vantage" ? vantage : within);
}

export function reaches(earshot: Earshot, hearer: Hearer): boolean {
  const { at, vantage } = earshot;
  if (!carriesTo(earshot, hearer)) return false;
  const hollow = hearer.anchor?.class === "hollow" ? hearer.anchor : undefined;
  return at === null || vantage === undefined || hollowAt(hearer.space, at) === hollow;
}
