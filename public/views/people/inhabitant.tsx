import type { PublicEvent } from "../../../src/view/public.ts";
import { getPerson, type Person } from "../../data/api.ts";
import { world } from "../../data/live.ts";
import { useLoaded } from "../../data/loading.ts";
import { href } from "../../data/route.ts";
import { Await, count, Facts, numeral, ProposalLink, Section } from "../../parts/words.tsx";
import { Deeds, Events, Speech } from "../record.tsx";

type Credit = {
  readonly kind: string;
  readonly milli: number;
  readonly cause: {
    readonly proposalId?: number;
    readonly revertedBy?: number;
    readonly witnesses?: string[];
  };
};

function CreditLine({ event: { tick, rule, data } }: { event: PublicEvent }) {
  const { kind, milli, cause } = data as Credit;
  return (
    <li>
      <span class="when">{tick}</span>
      <p>
        +{numeral(milli / 1000)} {kind}:{" "}
        {cause.proposalId === undefined ? (
          <>
            <code>{rule}</code>, before {count(cause.witnesses?.length ?? 0, "onlooker")}
          </>
        ) : (
          <>
            <ProposalLink id={cause.proposalId} />{" "}
            {cause.revertedBy === undefined ? "passed" : "was reverted"}
          </>
        )}
        .
      </p>
    </li>
  );
}

function Portrait({ person }: { person: Person }) {
  const { identityId, name, epithets, founder, arrivedTick } = person;
  const query = { actor: identityId, limit: 15 };
  return (
    <>
      <header class="heading">
        <p class="byline">
          {identityId}
          {founder && " · founder"}
        </p>
        <h1>{name}</h1>
        <p>
          {epithets[0] && [<cite key="epithet">{epithets[0]}</cite>, ". "]}
          Arrived at tick {numeral(arrivedTick ?? 0)}.{" "}
          <a href={href("", { select: identityId, follow: 1 })}>Follow in the lattice</a>
        </p>
      </header>
      <div class="readings">
        <Facts
          of={[
            ["Weight", numeral(person.weight)],
            ["Tenure", numeral(person.tenure)],
            ["Fame", numeral(person.fame)],
            ["Notoriety", numeral(person.notoriety)],
            ["Last present", numeral(person.lastPresent)],
          ]}
        />
      </div>
      <div class="spread even">
        <div>
          <Section title="In the Record">
            <Deeds query={query} />
          </Section>
          <Section title="Ledger of standing">
            <Events
              param="ledger"
              query={{ ...query, types: "standing.credited" }}
              revision={world().tick}
              empty="No fame or notoriety has been earned."
            >
              {(events) => (
                <ol class="ledger">
                  {events.map((event) => (
                    <CreditLine key={event.id} event={event} />
                  ))}
                </ol>
              )}
            </Events>
          </Section>
        </div>
        <Speech query={query} />
      </div>
    </>
  );
}

export function Inhabitant({ id }: { id: string }) {
  return (
    <Await on={useLoaded(id, () => getPerson(id), world().tick)}>
      {(person) => <Portrait person={person} />}
    </Await>
  );
}
