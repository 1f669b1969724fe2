/** A proposal in brief, as the docket and the front page list it. */
import type { ComponentChildren } from "preact";
import type { Summary } from "../data/api.ts";
import { msUntil } from "../data/clock.ts";
import { world } from "../data/live.ts";
import { href } from "../data/route.ts";
import { Tally } from "./tally.tsx";
import { count, duration, Who } from "./words.tsx";

const STATUS_WORDS: Record<Summary["status"], string> = {
  docketed: "Open",
  provisional: "Provisional",
  applied: "Enacted",
  failed: "Failed",
  reverted: "Reverted",
};

export const titleOf = ({ title, proposalId }: Pick<Summary, "title" | "proposalId">) =>
  title || `Proposal ${proposalId}`;

function Countdown({ proposal: { resolutionTick, tally } }: { proposal: Summary }) {
  const left = (resolutionTick ?? 0) - world().tick;
  if (left <= 0) return <p class="countdown">Voting has closed. It is waiting its turn.</p>;
  const ms = msUntil(resolutionTick ?? 0);
  return (
    <p class="countdown">
      Closes in {count(left, "tick")}
      {ms !== null && ` (${duration(ms)})`}. As it stands, it {tally?.carries ? "passes" : "fails"}.
    </p>
  );
}

export function Byline({
  proposal: { proposalId, tier, proposer, status, provisional },
}: {
  proposal: Summary;
}) {
  return (
    <p class="byline">
      <span class={`stamp ${status}`}>
        {provisional && status === "docketed" ? "Up for ratification" : STATUS_WORDS[status]}
      </span>{" "}
      No. {proposalId} · Layer {tier} · <Who id={proposer} />
    </p>
  );
}

export function Outcome({ proposal }: { proposal: Summary }) {
  const { status, tally, reason } = proposal;
  return (
    <div>
      {tally && <Tally tally={tally} />}
      {status === "docketed" && <Countdown proposal={proposal} />}
      {status === "provisional" && (
        <p class="countdown">
          It applied without a vote while the world was small, and must still be ratified.
        </p>
      )}
      {reason && <p class="countdown">{reason}</p>}
    </div>
  );
}

export function Motion({ proposal, children }: { proposal: Summary; children?: ComponentChildren }) {
  return (
    <article class="motion">
      <div>
        <Byline proposal={proposal} />
        <h3>
          <a href={href(`proposals/${proposal.proposalId}`)}>{titleOf(proposal)}</a>
        </h3>
        {children}
      </div>
      <Outcome proposal={proposal} />
    </article>
  );
}
