/** The Record's events as sentences. */
import type { ComponentChildren } from "preact";
import { own } from "../../src/log/json.ts";
import type { PublicEvent } from "../../src/view/public.ts";
import { ProposalLink, Who } from "./words.tsx";

type Parts = {
  readonly who: ComponentChildren;
  readonly proposal: ComponentChildren;
  readonly text: ComponentChildren;
  readonly data: PublicEvent["data"];
};

// biome-ignore format: one sentence a line
const SENTENCES: Readonly<Record<string, (parts: Parts) => ComponentChildren[]>> = {
  "world.created": () => ["The world began."],
  "world.forked": () => ["The world was forked from another."],
  "identity.arrived": ({ who, data }) => [who, data.arrival === 1 ? " arrived first, and is the founder." : " arrived."],
  "credential.session_minted": ({ who }) => [who, " opened a session."],
  "credential.session_revoked": ({ who }) => [who, " ended a session."],
  "credential.recovered": ({ who }) => [who, " used a recovery code."],
  "proposal.filed": ({ who, proposal }) => [who, " proposed ", proposal, "."],
  "proposal.docketed": ({ proposal }) => [proposal, ", is up for ratification."],
  "proposal.enacted": ({ proposal, data }) => [proposal, `, became ${data.provisional ? "provisional " : ""}law as version ${data.version}.`],
  "proposal.ratified": ({ proposal }) => [proposal, ", was ratified."],
  "proposal.failed": ({ proposal, data }) => [proposal, `, failed. ${data.reason}`],
  "proposal.undone": ({ proposal, data }) => [proposal, `, was not ratified, and is undone. ${data.reason}`],
  "steward.halt": ({ text }) => ["The Steward halted the world: ", text],
  "steward.lift": ({ text }) => ["The Steward lifted the halt. ", text],
  "steward.bootstrap": ({ text }) => ["The Steward gave notice: ", text],
  "steward.postmortem": ({ text }) => ["The Steward accounted for the last halt: ", text],
};

function sentence({ type, actor, data }: PublicEvent) {
  const who = <Who id={actor} />;
  const proposal = <ProposalLink id={Number(data.proposalId)} title={String(data.title || "untitled")} />;
  const text = data.text ? <q>{String(data.text)}</q> : null;
  return own(SENTENCES, type)?.({ who, proposal, text, data }) ?? [who, `: ${type}`];
}

export function RecordList({ events }: { events: readonly PublicEvent[] }) {
  return (
    <ol class="ledger">
      {events.map((event) => (
        <li key={event.id} data-type={event.type}>
          <span class="when">{event.tick}</span>
          <p>{sentence(event)}</p>
        </li>
      ))}
    </ol>
  );
}
