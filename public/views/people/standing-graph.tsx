/** Who has witnessed whom. The best known stand in a ring, and a chord joins each witness to the one seen. */
import type { Edge, Person } from "../../data/api.ts";
import { href } from "../../data/route.ts";

const NODES_MOST = 24;
const RADIUS = 84;
const NAME_LENGTH = 13;

const renown = ({ fame, notoriety }: Person) => fame + notoriety;

export function StandingGraph({ people, edges }: { people: readonly Person[]; edges: readonly Edge[] }) {
  // Chosen by standing but seated by arrival, so that nobody changes seats as standing shifts.
  const chosen = new Set(people.toSorted((a, b) => renown(b) - renown(a)).slice(0, NODES_MOST));
  const seats = people
    .filter((person) => chosen.has(person))
    .map((person, index, { length }) => {
      const angle = (2 * Math.PI * (index + 0.5)) / length;
      return { person, x: RADIUS * Math.sin(angle), y: -RADIUS * Math.cos(angle) };
    });
  const seatOf = (id: string) => seats.find(({ person }) => person.identityId === id);
  const heaviest = Math.max(1, ...edges.map(({ count }) => count));
  const greatest = Math.max(10, ...seats.map(({ person }) => renown(person)));
  const radius = (standing: number) => 2 + 8 * Math.sqrt(standing / greatest);
  return (
    <figure class="chart graph">
      <svg viewBox="-170 -133 340 266" aria-label="Standing and witnesses">
        <circle class="grid" r={RADIUS} />
        {edges.map(({ from, to, kind, count }) => {
          const [a, b] = [seatOf(from), seatOf(to)];
          const d = a && b && `M${a.x} ${a.y}Q${(a.x + b.x) / 6} ${(a.y + b.y) / 6} ${b.x} ${b.y}`;
          return (
            d && (
              <path
                key={from + to + kind}
                class={`chord of-${kind}`}
                d={d}
                stroke-width={0.5 + (1.5 * count) / heaviest}
              />
            )
          );
        })}
        {seats.map(({ person: { identityId, name, fame, notoriety }, x, y }) => (
          <a key={identityId} href={href(`inhabitants/${identityId}`)}>
            <title>{`${name}: fame ${fame}, notoriety ${notoriety}`}</title>
            <circle class="notoriety" cx={x} cy={y} r={radius(fame + notoriety)} />
            <circle class="fame" cx={x} cy={y} r={radius(fame)} />
            <text x={1.15 * x} y={1.22 * y + 3} text-anchor={x < 0 ? "end" : "start"}>
              {name?.slice(0, NAME_LENGTH)}
            </text>
          </a>
        ))}
      </svg>
      <figcaption>
        Blue is fame and red is notoriety.{" "}
        {edges.length === 0 ? "No deed has been witnessed yet." : "A line joins a witness to the one seen."}
      </figcaption>
    </figure>
  );
}
