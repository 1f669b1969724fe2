import { getDocket, type Summary } from "../data/api.ts";
import { revisions } from "../data/live.ts";
import { useLoaded } from "../data/loading.ts";
import { amended, wholeParam } from "../data/route.ts";
import { LawText } from "../parts/law-text.tsx";
import { Motion } from "../parts/motion.tsx";
import { Await, Empty, Heading, Pager, Section } from "../parts/words.tsx";

const PAGE = 20;
const GIST_LENGTH = 400;

function useDocket(filter: "pending" | "resolved") {
  const cursor = wholeParam(filter);
  return useLoaded(
    `${filter} ${cursor}`,
    () => getDocket({ filter, cursor, limit: PAGE }),
    revisions.docket.value,
  );
}

function OpenMotion({ proposal }: { proposal: Summary }) {
  return (
    <Motion proposal={proposal}>
      <LawText text={proposal.rendering} />
    </Motion>
  );
}

export function Docket() {
  return (
    <div class="docket">
      <Heading title="The docket">
        Any inhabitant may propose a law. Votes are weighed by time spent in the world, never by wealth or
        fame.
      </Heading>
      <Section title="Open">
        <Await on={useDocket("pending")}>
          {({ pending, next, more }) => (
            <>
              {pending.length === 0 && <Empty>No vote is open. A proposal shows here as it is filed.</Empty>}
              {pending.map((proposal) => (
                <OpenMotion key={proposal.proposalId} proposal={proposal} />
              ))}
              {more && (
                <p class="pager">
                  <a href={amended({ pending: next })}>Later proposals</a>
                </p>
              )}
            </>
          )}
        </Await>
      </Section>
      <Section title="Decided">
        <Await on={useDocket("resolved")}>
          {({ resolved, next, more }) => (
            <>
              {resolved.length === 0 && <Empty>Nothing has been decided yet.</Empty>}
              {resolved.map((proposal) => (
                <Motion key={proposal.proposalId} proposal={proposal}>
                  <p class="gist">{proposal.rendering.slice(0, GIST_LENGTH)}</p>
                </Motion>
              ))}
              <Pager param="resolved" next={more ? next : null} />
            </>
          )}
        </Await>
      </Section>
    </div>
  );
}
