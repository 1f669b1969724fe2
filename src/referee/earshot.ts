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

export function reaches(space: Space, { at, within, vantage }: Earshot, hearer: Vec): boolean {
  if (at === null) return true;
  const away = distance(space, at, hearer);
  if (away > (vantage ?? within)) return false;
  if (vantage === undefined) return true;
  if (away > within && anchorAt(space, hearer)?.class !== "vantage") return false;
  return hollowAt(space, at) === hollowAt(space, hearer);
}
