/** The arithmetic of a vote, in exact fractions. */
import type { Tier } from "../law/law.ts";
import { SHARE_WHOLE } from "../law/params.ts";
import type { Tally, Terms, VotingRules } from "./rows.ts";

export function termsFor(rules: VotingRules, tier: Tier, opensAt: number, eligibleWeight: number): Terms {
  return {
    resolutionTick: opensAt + (tier === 1 ? rules.cooling_ticks_l1 : rules.voting_ticks_l2),
    threshold: rules[`threshold_l${tier}`],
    participation: rules.participation,
    eligibleWeight,
  };
}

/** The least weight that must take part. Abstaining counts. */
export function quorumWeight({ eligibleWeight, participation }: Terms): number {
  return Math.ceil((eligibleWeight * participation) / SHARE_WHOLE);
}

/** Why a vote does not carry, or null if it does. Ties fail: the standing law wins a deadlock. */
export function defeat(tally: Tally, terms: Terms): string | null {
  const decided = tally.for + tally.against;
  const cast = decided + tally.abstain;
  const needed = quorumWeight(terms);
  if (cast < needed) return `Weight ${cast} of ${terms.eligibleWeight} took part, and ${needed} had to.`;
  if (tally.for > tally.against && tally.for * SHARE_WHOLE >= decided * terms.threshold) return null;
  if (decided === 0) return "No weight was for it or against it.";
  const least = Math.max(Math.floor(decided / 2) + 1, Math.ceil((decided * terms.threshold) / SHARE_WHOLE));
  return `Weight ${tally.for} was for and ${tally.against} against, and it needed ${least} of those ${decided} to be for.`;
}
