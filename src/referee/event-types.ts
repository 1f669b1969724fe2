/** Every type of event that the referee logs. Law cannot add one. */
import { suggest } from "../law/hints.ts";
import { excerpt } from "../law/quote.ts";

/** `data` names its keys, with spaces. One that ends in `?` is not always there. */
type Described = readonly [meaning: string, data: string];

const ORDER = "intentId verb? args? channel? text?";
const VERDICT = "proposalId title tally";
const AMENDMENT = "version diff reverts restores";

/** By class: governance is logged in a record's open part, and spatial in its sealed part. */
// biome-ignore format: one type a line
export const EVENT_TYPES = {
  governance: {
    "world.created": ["The world began, with its first registry", "world at"],
    "world.forked": ["The log became another world's", "world parent at"],
    "world.epoch": ["A newer referee took over", "epoch"],
    "world.recess": ["A tick's length passed in a halt", ""],
    "tick.closed": ["A tick ended", "tick at horizon present population commitment ended"],
    "tick.released": ["Some ticks' sealed events became public, and follow this one", "from through"],
    "identity.registered": ["An identity was made", ""],
    "identity.arrived": ["It took a name", "name arrival"],
    "identity.present": ["It made its first call of the tick", ""],
    "credential.session_minted": ["It minted a session", ""],
    "credential.session_revoked": ["It revoked one", ""],
    "credential.recovered": ["It used a recovery code", ""],
    "proposal.filed": ["A proposal was made", "proposalId title tier provisional resolutionTick"],
    "proposal.docketed": ["A provisional law was put to the vote", `${VERDICT} resolutionTick`],
    "proposal.enacted": ["A proposal became law. A provisional one has no tally", `proposalId title tally? provisional ${AMENDMENT}`],
    "proposal.failed": ["It lost its vote, or no longer fitted the law", `${VERDICT} reason`],
    "proposal.ratified": ["A provisional law won its vote", VERDICT],
    "proposal.undone": ["A provisional law lost its vote, and was taken back", `${VERDICT} reason ${AMENDMENT}`],
    "ballot.cast": ["An identity voted", "proposalId position weight tally"],
    "standing.credited": ["An identity earned fame or notoriety, in thousandths", "kind milli cause"],
    "steward.halt": ["The Steward halted the world", "text"],
    "steward.lift": ["The Steward ended a halt", "text"],
    "steward.postmortem": ["The Steward accounted for the last halt", "text"],
    "steward.bootstrap": ["The Steward gave notice to all", "text"],
  },
  spatial: {
    "body.appeared": ["A newcomer got its body", "position"],
    speech: ["Somebody spoke. `mode` is plain, direct, broadcast or hail", "text mode target?"],
    "speech.handled": ["The tick's speech had been offered to triggers, and left the queue", ""],
    "intent.queued": ["An act (`verb`, `args`) or a post (`channel`, `text`) was admitted", `${ORDER} cost rehearsed`],
    "intent.done": ["It happened. `changes` is what its actor perceived of that", `${ORDER} changes`],
    "intent.failed": ["It was tried, and nothing came of it", `${ORDER} reason`],
    "intent.cancelled": ["It was withdrawn, or the step before it did not happen", "intentId verb? reason"],
    "agent.affected": ["An inhabitant's body or belongings were changed by another, or by law", "by changes"],
    "trigger.ran": ["The trigger in `rule` changed something", "subject"],
    "trigger.failed": ["It failed in this tick. The first failure is given", "subject reason failures"],
    "trigger.turned": ["Its share of the tick ran out at `next`, or, if that is null, no longer does", "next"],
    "law.emitted": ["Law sent a text", "text"],
    "law.revealed": ["Law showed a veiled field", "entity field value"],
    "entity.updated": ["An entity was brought into line with a change of law", "id"],
    "entity.relocated": ["The lattice shrank, and an entity was put back inside", "id position"],
    "entity.swept": ["An entity of a removed type was deleted", "id reason"],
    "fee.paid": ["A proposer paid for a proposal", "proposalId fee"],
    "income.paid": ["Everyone present was paid", "amount"],
    "deeds.settled": ["A released tick's witnessed deeds had been credited, and were deleted", "tick"],
    "fuel.used": ["What the tick's acts and triggers cost to run", "actFuel triggerFuel"],
  },
} as const satisfies Record<string, Record<string, Described>>;

export type OpenEventType = keyof typeof EVENT_TYPES.governance;
export type SealedEventType = keyof typeof EVENT_TYPES.spatial;

const NAMES = Object.values(EVENT_TYPES).flatMap(Object.keys);

/** Why a filter cannot take these, if it cannot. A misspelt type would give an empty answer that looks right. */
export function checkEventTypes(types: readonly string[] = []): string | undefined {
  const unknown = types.find((type) => !NAMES.includes(type));
  if (unknown === undefined) return undefined;
  const family = NAMES.filter((name) => name.split(".")[0] === unknown.split(".")[0]);
  return `There is no event type ${excerpt(unknown)}. ${suggest(unknown, family.length > 0 ? family : NAMES)}`;
}
