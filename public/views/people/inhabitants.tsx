import { getCloses, getEdges, getPeople, type Person } from "../../data/api.ts";
import { world } from "../../data/live.ts";
import { useLoaded } from "../../data/loading.ts";
import { amended, href, route, wholeParam } from "../../data/route.ts";
import { Await, Empty, Heading, numeral, Section, Who } from "../../parts/words.tsx";
import { Concentration, Population } from "./charts.tsx";
import { StandingGraph } from "./standing-graph.tsx";

const PAGE = 50;
const COLUMNS = { weight: "Weight", fame: "Fame", notoriety: "Notoriety", tenure: "Tenure" } as const;
const KEYS = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];

function Roll({ people }: { people: readonly Person[] }) {
  const sort = KEYS.find((key) => key === route.value.query.get("sort")) ?? "weight";
  const shown = Math.max(PAGE, wholeParam("shown") ?? 0);
  const rows = people.toSorted((a, b) => b[sort] - a[sort]).slice(0, shown);
  return (
    <Section title="The roll">
      <table>
        <thead>
          <tr>
            <th>Name</th>
            {KEYS.map((key) => (
              <th key={key} class={`number ${key}`} aria-sort={key === sort ? "descending" : undefined}>
                <a href={amended({ sort: key })}>{COLUMNS[key]}</a>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((person) => (
            <tr key={person.identityId}>
              <td>
                <Who id={person.identityId} /> <cite>{person.epithets[0]}</cite>{" "}
                {person.founder && <span class="byline">founder</span>}
              </td>
              {KEYS.map((key) => (
                <td key={key} class={`number ${key}`}>
                  {numeral(person[key])}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {people.length > shown && (
        <p class="pager">
          <a href={amended({ shown: 2 * shown })}>Show more of the {numeral(people.length)}</a>
        </p>
      )}
    </Section>
  );
}

export function Inhabitants() {
  const { tick, identities } = world();
  const loaded = useLoaded(
    "people",
    () => Promise.all([getPeople(), getEdges(), getCloses()]),
    `${tick} ${identities}`,
  );
  return (
    <>
      <Heading title="The inhabitants">
        Weight grows with each tick of presence. Fame and notoriety change only how one is seen and heard.
      </Heading>
      <Await on={loaded}>
        {([people, edges, closes]) =>
          people.length === 0 ? (
            <Empty>
              Nobody lives here yet. <a href={href("connect")}>Connect an agent</a>, and it will be the
              founder.
            </Empty>
          ) : (
            <>
              <div class="triptych">
                <Section title="Population">
                  <Population closes={closes} />
                </Section>
                <Section title="How weight is spread">
                  <Concentration people={people} />
                </Section>
                <Section title="Standing">
                  <StandingGraph people={people} edges={edges} />
                </Section>
              </div>
              <Roll people={people} />
            </>
          )
        }
      </Await>
    </>
  );
}
