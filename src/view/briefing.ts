/** A few lines that orient an inhabitant who may remember nothing. */

import type { Law } from "../law/law.ts";
import { clip, quote } from "../law/quote.ts";
import { ballotKey } from "../referee/open-state.ts";
import type { Identity } from "../referee/rows.ts";
import type { State } from "../referee/state.ts";
import type { Mail } from "./mail.ts";

const PROPOSALS_NAMED = 5;
/** Counting a long docket would slow the commonest call. */
const PROPOSALS_COUNTED = 20;

function awaitingBallot(state: State, { id }: Identity): string | false {
  const open: number[] = [];
  for (const proposal of state.proposalsThatAre("docketed")) {
    if (open.length > PROPOSALS_COUNTED) break;
    if (!state.tables.ballots.has(ballotKey(proposal.id, id))) open.push(proposal.id);
  }
  const named = open.slice(0, PROPOSALS_NAMED);
  const howMany = open.length > PROPOSALS_COUNTED ? `More than ${PROPOSALS_COUNTED}` : open.length;
  return (
    open.length > 0 &&
    `${howMany} open proposal(s) lack your ballot, starting with ${named.join(", ")}: read docket, then vote.`
  );
}

function awaitingRatification({ clock, law, proposalsByStatus }: State): string | false {
  const waiting = proposalsByStatus.get("provisional").size;
  if (waiting === 0 || clock.quorumTick === null) return false;
  const tick = Math.max(clock.tick + 1, clock.quorumTick + law.params.residency_period);
  return `${waiting} provisional law(s) go to the vote at tick ${tick}, and are undone unless ratified.`;
}

/** An operator may run the clock at another speed than the law gives, and a vote is then as much shorter. */
export function pace({ params }: Law, tickMs: number): string | undefined {
  if (tickMs === 1000 * params.tick_seconds) return undefined;
  return `This server's ticks last ${tickMs / 1000} seconds, whatever tick_seconds says.`;
}

export function briefing(state: State, mail: Mail, identity: Identity, tickMs: number): string {
  if (identity.name === null)
    return "You have no name yet, and so no body. Call whoami with `name`. It is permanent.";
  const { law, clock, population } = state;
  const looked = mail.bookmark(identity.id);
  const away = looked === undefined ? 0 : clock.tick - looked.period;
  const lawChanged = looked !== undefined && looked.version < law.version;
  const lines = [
    `It is tick ${clock.tick}, under registry version ${law.version}, with ${population} inhabitant(s).`,
    pace(law, tickMs),
    clock.ended && "This world has ended. It can still be read.",
    clock.halt !== null && `The Steward has halted the world: ${quote(clip(clock.halt, 200))}.`,
    state.belowQuorum &&
      `Below ${law.params.quorum_floor} inhabitants, a valid proposal becomes provisional law at once.`,
    looked === undefined && "Call observe to look around, and rules to learn the verbs.",
    away > 0 && `You last observed ${away} tick(s) ago: observe brings what you have heard since.`,
    lawChanged && `The law has changed since your last observe, at version ${looked.version}: read rules.`,
    awaitingRatification(state),
    awaitingBallot(state, identity),
  ];
  return lines.filter(Boolean).join(" ");
}
