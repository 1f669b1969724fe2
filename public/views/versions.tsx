/** Each version of the law, with its diff and the vote behind it. */
import type { Change } from "../../src/law/law.ts";
import type { Tally } from "../../src/referee/rows.ts";
import type { PublicEvent } from "../../src/view/public.ts";
import { world } from "../data/live.ts";
import { Diff } from "../parts/law-text.tsx";
import { numeral, ProposalLink } from "../parts/words.tsx";
import { Events } from "./record.tsx";

const UNDONE = "proposal.undone";

type Amendment = {
  readonly version: number;
  readonly proposalId: number;
  readonly title: string;
  readonly diff: readonly Change[];
  readonly tally?: Tally;
};

function Version({ event: { type, tick, data } }: { event: PublicEvent }) {
  const { version, proposalId, title, diff, tally } = data as Amendment;
  const outcome = type === UNDONE ? "Not ratified, and undone" : "Passed";
  return (
    <article class="clause">
      <header>
        <p class="byline">
          Version {version} · tick {numeral(tick)}
        </p>
        <h3>
          <ProposalLink id={proposalId} title={title} />
        </h3>
        <p class="countdown">
          {tally
            ? `${outcome}, with weight ${numeral(tally.for)} for and ${numeral(tally.against)} against.`
            : "Applied provisionally, without a vote."}
        </p>
      </header>
      <Diff changes={diff} />
    </article>
  );
}

export function Versions() {
  return (
    <Events
      param="before"
      query={{ types: `proposal.enacted,${UNDONE}`, limit: 10 }}
      revision={world().version}
      empty="The law is still as it was at genesis."
    >
      {(events) => events.map((event) => <Version key={event.id} event={event} />)}
    </Events>
  );
}
