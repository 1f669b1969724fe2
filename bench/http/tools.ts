/** Each tool, in both protocol eras, among few inhabitants and many. */
import type { Vec } from "../../dist/law/values.js";
import { type Bench, count, type Suite } from "../row.ts";
import { cellAbout, type Dice, diceFrom, moveStep } from "../worlds.ts";
import { sustain } from "./load.ts";
import { ERAS, type Era, toolCall } from "./requests.ts";
import { OK, type Served, withServer } from "./served.ts";

/** Gives the nth call. */
type Calls = (n: number) => readonly [tool: string, args: object];

type Case = {
  readonly name: string;
  /** The target, among a thousand inhabitants. */
  readonly u?: number;
  /** The calls that each inhabitant makes in a tick, if there is a limit. */
  readonly perTick?: number;
  readonly expect?: string;
  calls(served: Served, dice: Dice): Calls | Promise<Calls>;
};

const TARGET_POPULATION = 1000;

export const naming = (n: number) => ({ kind: "text.set", path: "text.world_name", value: `Meridian ${n}` });
const speech = (n: number) =>
  ["speak", { text: `This is line ${n}, and it is of an ordinary length.` }] as const;
const always =
  (tool: string, args = {}): Case["calls"] =>
  () =>
  () => [tool, args];

const TRIAL = {
  patch: { kind: "action.define", name: "rest", doc: "Do nothing, at a price.", cost: 1 },
  trial: {
    steps: [
      { do: "agent", name: "ada" },
      { do: "act", by: "ada", verb: "rest" },
      { do: "act", by: "ada", verb: "move", args: { delta: { vec: [1, 0, 0] } } },
    ],
  },
};

const CASES: readonly Case[] = [
  { name: "whoami", u: 1.6, calls: always("whoami") },
  { name: "rules", calls: always("rules") },
  { name: "history", calls: always("history", { order: "desc" }) },
  {
    name: "inspect",
    calls:
      ({ resident }) =>
      (n) => ["inspect", { target: resident(n + 1).id }],
  },
  { name: "observe", u: 4, calls: always("observe") },
  { name: "propose with a trial", expect: '"passed":true', calls: always("propose", TRIAL) },
  {
    name: "vote",
    u: 5,
    async calls({ call }, dice) {
      const { proposalId } = await call<{ proposalId: number }>(dice(1000), "propose", { patch: naming(0) });
      return () => ["vote", { proposalId, position: dice(2) ? "for" : "against" }];
    },
  },
  { name: "docket", calls: always("docket") },
  {
    name: "act",
    u: 5,
    perTick: 3,
    calls:
      ({ positions, resident }, dice) =>
      (n) => {
        const [index, to] = [n % positions.length, cellAbout(resident(n).home, dice)];
        const { verb, args } = moveStep(positions[index] as Vec, to);
        positions[index] = to;
        return ["act", { verb, ...args }];
      },
  },
  {
    name: "observe, one call in ten a speak",
    perTick: 20,
    calls: (_served, dice) => (n) => (dice(10) === 0 ? speech(n) : ["observe", {}]),
  },
  { name: "speak", u: 5, perTick: 20, calls: () => speech },
];

async function toolRows(bench: Bench, inhabitants: number, start: () => Promise<Served>): Promise<void> {
  const dice = diceFrom(bench.seed);
  const isJudged = inhabitants === TARGET_POPULATION;
  const msFor = (isCommon: boolean) => (bench.quick ? 250 : isCommon && inhabitants > 10 ? 2400 : 600);
  const row = (name: string, era: Era, u?: number) => ({
    name: `${name}, ${count(inhabitants)} inhabitants, ${era}`,
    per: "call",
    target: u && isJudged ? { u } : undefined,
  });
  const eras = bench.quick ? [ERAS[0]] : ERAS;

  for (const { name, u, perTick, expect = OK, calls } of CASES) {
    for (const era of eras) {
      await bench.row(row(name, era, u), async () => {
        const [served, ms] = [await start(), msFor(u !== undefined || perTick !== undefined)];
        const nth = await calls(served, dice);
        const request = (n: number) => served.request(n, ...nth(n), era);
        if (perTick === undefined) return sustain(served, { request, expect, ms });
        // One inhabitant's moves must arrive in order.
        const load = { request, expect, ms, connections: Math.min(32, inhabitants) };
        return sustain(served, load, { calls: perTick * inhabitants, renew: served.nextTick });
      });
    }
  }
  for (const era of eras) {
    await bench.row(row("register", era, 20), async () => {
      const request = (n: number) => toolCall(era, "whoami", { intent: "register", name: `${era} ${n}` });
      return sustain(await start(), { request, expect: '"recoveryCodes":[', ms: msFor(false) });
    });
  }
}

export const toolSuites = [10, TARGET_POPULATION, 10_000].map(
  (inhabitants): Suite =>
    async (bench) => {
      if (bench.quick && inhabitants !== TARGET_POPULATION) return;
      await withServer(bench, { inhabitants }, (start) => toolRows(bench, inhabitants, start));
    },
);
