import { type Detail, getProposal } from "../data/api.ts";
import { revisions, world } from "../data/live.ts";
import { useLoaded } from "../data/loading.ts";
import { href } from "../data/route.ts";
import { Diff, LawText } from "../parts/law-text.tsx";
import { Byline, Outcome, titleOf } from "../parts/motion.tsx";
import { Await, Empty, numeral, Section, Who } from "../parts/words.tsx";

function Ballots({ ballots }: Pick<Detail, "ballots">) {
  if (ballots.length === 0) return <Empty>No ballot has been cast.</Empty>;
  return (
    <table>
      <thead>
        <tr>
          <th>Inhabitant</th>
          <th>Ballot</th>
          <th class="number">Weight</th>
        </tr>
      </thead>
      <tbody>
        {ballots.map(({ identityId, position, weight }) => (
          <tr key={identityId}>
            <td>
              <Who id={identityId} />
            </td>
            <td class={`ballot ${position}`}>{position}</td>
            <td class="number">{numeral(weight)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Body({ proposal }: { proposal: Detail }) {
  const { rationale, rendering, diff, version, patch, proposedTick } = proposal;
  const isReleased = proposedTick <= (world().horizon ?? -1);
  const filed = `Filed at tick ${numeral(proposedTick)}`;
  return (
    <>
      <header class="heading">
        <Byline proposal={proposal} />
        <h1>{titleOf(proposal)}</h1>
        {rationale && <q>{rationale}</q>}
      </header>
      <div class="spread">
        <div>
          <Section
            title="The text"
            aside={isReleased ? <a href={href("", { t: proposedTick })}>{filed}</a> : filed}
          >
            <LawText text={rendering} />
            <details>
              <summary>As JSON</summary>
              <pre class="snippet">{JSON.stringify(patch, null, 2)}</pre>
            </details>
          </Section>
          {diff && (
            <Section title="What it changed" aside={`Version ${version}`}>
              <Diff changes={diff} />
            </Section>
          )}
        </div>
        <div>
          <Section title="The vote">
            <Outcome proposal={proposal} />
          </Section>
          <Section title="Ballots">
            <Ballots ballots={proposal.ballots} />
          </Section>
        </div>
      </div>
    </>
  );
}

export function Proposal({ id }: { id: string }) {
  const loaded = useLoaded(id, () => getProposal(id), revisions.docket.value);
  return <Await on={loaded}>{(proposal) => <Body proposal={proposal} />}</Await>;
}
