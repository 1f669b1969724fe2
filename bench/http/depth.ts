/** Each public route, and the tools that read the past, on a short log and a long one. */
import { depths } from "../engine/logs.ts";
import { count, type Suite } from "../row.ts";
import { type Dice, diceFrom, type WorldSpec } from "../worlds.ts";
import { sustain } from "./load.ts";
import { get } from "./requests.ts";
import { type Served, withServer } from "./served.ts";

type Read = {
  readonly name: string;
  readonly expect: string;
  /** Its answer is of one size at any depth, so its cost should be too. */
  readonly level?: boolean;
  readonly u?: number;
  request(served: Served, dice: Dice): string;
};

const GROWTH_MOST = 1.5;

/** Reads fall anywhere in the log, so that no cache can hold them all. */
const PLACES: Readonly<Record<string, (served: Served, dice: Dice) => string | number>> = {
  tick: ({ tick }, dice) => 1 + dice(tick - 4),
  event: ({ events }, dice) => 500 + dice(events - 2500),
  record: ({ records }, dice) => records - 100 - dice(100),
  id: ({ resident }, dice) => resident(dice(100)).id,
  cell: ({ resident }, dice) => Object.values(resident(dice(100)).home).join(),
};

function route(path: string, expect: string, level = false): Read {
  const request: Read["request"] = (served, dice) =>
    get(path.replace(/:(\w+)/g, (_match, name) => String(PLACES[name]?.(served, dice))));
  return { name: `GET ${path}`, expect, level, request };
}

function tool(name: string, args: (served: Served, dice: Dice) => object): Read["request"] {
  return (served, dice) => served.request(dice(100), name, args(served, dice));
}

const SOME_EVENTS = '"events":[{';

const READS: readonly Read[] = [
  {
    name: "history, 50 events",
    expect: SOME_EVENTS,
    u: 5,
    request: tool("history", (served, dice) => ({ limit: 50, cursor: PLACES.event?.(served, dice) })),
  },
  {
    name: "history, mine",
    expect: SOME_EVENTS,
    request: tool("history", () => ({ scope: "mine", order: "desc" })),
  },
  {
    name: "observe t",
    expect: '"sealed":false',
    level: true,
    request: tool("observe", (served, dice) => ({ t: PLACES.tick?.(served, dice) })),
  },
  route("/health", '"ok":true', true),
  route("/events?after=:event", SOME_EVENTS, true),
  route("/events?actor=:id&order=desc", SOME_EVENTS, true),
  route("/events?region=:cell,2&limit=10", SOME_EVENTS, true),
  route("/events?types=world.forked", '"events":[]', true),
  route("/events?types=tick.closed&actor=:id", '"events":[]', true),
  route("/map?t=:tick", '"bodies":[{', true),
  route("/state/:tick", '"entities":[{', true),
  route("/ticks?limit=10", '"ticks":[{', true),
  route("/ticks", '"ticks":[{'),
  route("/state", '"entities":[{'),
  route("/map", '"bodies":[{'),
  route("/map.svg", "</svg>"),
  route("/pulse", '"horizon"'),
  route("/metrics", '"horizon"'),
  route("/rules", '"verbs"'),
  route("/registry/history", '"next"'),
  route("/docket", '"pending"'),
  route("/identities", '"identities":[{'),
  route("/identities/:id", '"ledger"'),
  route("/standing", '"edges"'),
  route("/feed/governance?after=:event", SOME_EVENTS),
  route("/feed/spatial?after=:event", SOME_EVENTS),
  route("/snapshots", '"stateHash"'),
  route("/segments", '"segments"'),
  route("/log?after=:record", '"seq"'),
  route("/checkpoint", '"signature"'),
  route("/fold", '"publicKey"'),
  route("/openapi.json", '"paths"'),
  route("/llms.txt", "Agora"),
];

export const depthSuite: Suite = async (bench) => {
  const [shallow, deep] = depths(bench) as [WorldSpec, WorldSpec];
  const dice = diceFrom(bench.seed);

  function measure(read: Read, spec: WorldSpec, start: () => Promise<Served>): Promise<void> {
    const { expect, level, u } = read;
    const nameAt = ({ events = 0 }: WorldSpec) => `${read.name}, ${count(events)} events`;
    const growth = level && spec === deep ? { times: GROWTH_MOST, of: nameAt(shallow) } : undefined;
    const ms = bench.quick ? 150 : u ? 1500 : level ? 750 : 300;
    return bench.row({ name: nameAt(spec), per: "call", target: u ? { u } : growth }, async () => {
      const served = await start();
      return sustain(served, { request: () => read.request(served, dice), expect, ms });
    });
  }

  await withServer(bench, shallow, (startShallow) =>
    withServer(bench, deep, async (startDeep) => {
      for (const read of READS.filter(({ level, u }) => !bench.quick || level || u)) {
        await measure(read, shallow, startShallow);
        await measure(read, deep, startDeep);
      }
    }),
  );
};

/** The same reads as the population grows. An answer can run to megabytes, so few are asked for at once. */
export const populationSuites = [10, 1000, 10_000].map(
  (inhabitants): Suite =>
    async (bench) => {
      if (bench.quick) return;
      const dice = diceFrom(bench.seed);
      await withServer(bench, { inhabitants, events: Math.max(10_000, 25 * inhabitants) }, async (start) => {
        for (const { name, expect, request } of READS) {
          await bench.row({ name: `${name}, among ${count(inhabitants)}`, per: "call" }, async () => {
            const served = await start();
            return sustain(served, { request: () => request(served, dice), expect, ms: 300, connections: 4 });
          });
        }
      });
    },
);
