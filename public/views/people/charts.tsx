/** How many live here, and how evenly they share the vote. */
import type { ComponentChildren } from "preact";
import type { Close, Person } from "../../data/api.ts";
import { world } from "../../data/live.ts";
import { count, numeral } from "../../parts/words.tsx";

const [WIDTH, HEIGHT] = [300, 200];
const POINTS_MOST = 300;

/** Both coordinates run from 0 to 1. */
type Share = readonly [x: number, y: number];

type ChartProps = {
  readonly label: string;
  readonly points: readonly Share[];
  readonly second?: readonly Share[];
  /** The labels of the left, right and top ends. */
  readonly ends: readonly [string, string, string];
  readonly hasDiagonal?: true;
  readonly children: ComponentChildren;
};

function trace(points: readonly Share[]): string {
  const stride = Math.ceil(points.length / POINTS_MOST);
  const kept = points.filter((_, index) => (points.length - 1 - index) % stride === 0);
  return `M0 ${HEIGHT}${kept.map(([x, y]) => `L${x * WIDTH} ${(1 - y) * HEIGHT}`).join("")}`;
}

function Chart({ label, points, second, ends: [left, right, top], hasDiagonal, children }: ChartProps) {
  const line = trace(points);
  return (
    <figure class="chart">
      <svg viewBox={`-2 -18 ${WIDTH + 4} ${HEIGHT + 38}`} role="img" aria-label={label}>
        <path class="grid" d={[0, 1, 2, 3].map((n) => `M0 ${(n * HEIGHT) / 4}H${WIDTH}`).join("")} />
        <path class="area" d={`${line}V${HEIGHT}z`} />
        {hasDiagonal && <path class="even" d={`M0 ${HEIGHT}L${WIDTH} 0`} />}
        <path class="axis" d={`M0 ${HEIGHT}H${WIDTH}`} />
        <path class="line" d={line} />
        {second && <path class="line second" d={trace(second)} />}
        <text y="-6">{top}</text>
        <text y={HEIGHT + 15}>{left}</text>
        <text x={WIDTH} y={HEIGHT + 15} text-anchor="end">
          {right}
        </text>
      </svg>
      <figcaption>{children}</figcaption>
    </figure>
  );
}

export function Population({ closes }: { closes: readonly Close[] }) {
  const { tick, identities } = world();
  const most = Math.max(identities, ...closes.map(({ present }) => present));
  const series = (key: "population" | "present") =>
    closes.map((close): Share => [close.tick / Math.max(1, tick - 1), close[key] / most]);
  return (
    <Chart
      label="Population and presence, by tick"
      points={[...series("population"), [1, identities / most]]}
      second={series("present")}
      ends={["tick 0", `tick ${numeral(tick)}`, numeral(most)]}
    >
      Blue is all who live here: {numeral(identities)}. Red is those who were present in each tick.
    </Chart>
  );
}

export function Concentration({ people }: { people: readonly Person[] }) {
  const weights = people.map(({ weight }) => weight).sort((a, b) => b - a);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  let held = 0;
  const points = weights.map((weight, index): Share => {
    held += weight;
    return [(index + 1) / weights.length, held / Math.max(1, total)];
  });
  const majority = points.findIndex(([, share]) => share > 0.5) + 1;
  return (
    <Chart
      label="Share of all voting weight, from the heaviest inhabitant to the lightest"
      points={points}
      ends={["heaviest", "everyone", `all the weight: ${numeral(total)}`]}
      hasDiagonal
    >
      {majority > 0 && `It takes ${count(majority, "inhabitant")} to hold over half of the weight. `}
      The dashed line is an equal share.
    </Chart>
  );
}
