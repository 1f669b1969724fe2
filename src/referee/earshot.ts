/** Where something said can be heard. Who stood there is worked out when somebody reads. */
import type { Law } from "../law/law.ts";
import { anchorAt, distance, type Space } from "../law/space.ts";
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

/** Whether it would reach the hearer if there were no hollows. */
export function carriesTo(space: Space, { at, within, vantage }: Earshot, hearer: Vec): boolean {
  if (at === null) return true;
  const away = distance(space, at, hearer);
  if (away > (vantage ?? within)) return false;
  return away <= within || anchorAt(space, hearer)?.class === "vantage";
}

export function reaches(space: Space, earshot: Earshot, hearer: Vec): boolean {
  const { at, vantage } = earshot;
  if (!carriesTo(space, earshot, hearer)) return false;
  return at === null || vantage === undefined || hollowAt(space, at) === hollowAt(space, hearer);
}
