/** The referee and the store: admitting inputs and closing ticks, with no transport. */
import { accepted } from "../../dist/library/index.js";
import type { Input } from "../../dist/referee/step.js";
import { attend } from "../../dist/world/accounts.js";
import type { World } from "../../dist/world/world.js";
import { type Bench, count, type Figures, type Suite, timed } from "../row.ts";
import { closeTick, diceFrom, queueMoves, type Resident, type WorldSpec } from "../worlds.ts";
import { beside, check, countOf, intentsDone, PAVING, pave, playing, timeTicks } from "./play.ts";

/** With no lag each tick releases itself, so every timed tick pays for one release. */
const UNLAGGED = { feed_lag: 0 };
const IN_FLIGHT = 32;
const EACH_INTENT = { per: "intent", target: { u: 1 } };

const crowds = ({ quick }: Bench) => (quick ? [1000] : [1000, 10_000]);

async function moving(bench: Bench, world: World, movers: readonly Resident[]): Promise<Figures> {
  const dice = diceFrom(`${bench.seed}/moves`);
  const ticks = Math.min(bench.quick ? 20 : 100, Math.ceil((bench.quick ? 1000 : 25_000) / movers.length));
  const prepare = () => queueMoves(world, movers, dice);
  // A close files the mail of the one before, so the first that is timed must follow one of its own kind.
  prepare();
  await closeTick(world);
  return timeTicks(world, { ticks, prepare, units: intentsDone });
}

function tickOf(bench: Bench, spec: WorldSpec, present = spec.inhabitants): Promise<Figures> {
  return playing(bench, { ...spec, params: UNLAGGED }, (world, { residents }) =>
    moving(bench, world, residents.slice(0, present)),
  );
}

export const ticks: Suite = async (bench) => {
  await bench.row({ name: "tick, with nobody present", per: "tick" }, () =>
    playing(bench, { inhabitants: 10, params: UNLAGGED }, (world) =>
      timeTicks(world, {
        ticks: bench.quick ? 20 : 100,
        prepare() {},
        units: (sealed) => countOf(sealed, "fuel.used"),
      }),
    ),
  );
  for (const preset of ["agora", "frontier"] as const) {
    for (const inhabitants of [10, 100, ...crowds(bench)]) {
      for (const spread of inhabitants <= 100 || bench.quick ? [false] : [false, true]) {
        const law = preset === "agora" ? "genesis" : preset;
        const name = `tick, ${law} law, ${count(inhabitants)} ${spread ? "spread out" : "crowded"}`;
        await bench.row({ name, ...EACH_INTENT }, () => tickOf(bench, { inhabitants, spread, preset }));
      }
    }
  }
  const inhabitants = crowds(bench).at(-1) as number;
  const target = { times: 1.5, of: "tick, genesis law, 10 crowded" };
  await bench.row({ name: `tick, 10 present of ${count(inhabitants)}`, per: "intent", target }, () =>
    tickOf(bench, { inhabitants, spread: true, preset: "agora" }, 10),
  );
};

/** Each submits one input, with as many waiting on a commit as there are connections in the HTTP rows. */
async function submitAll(world: World, residents: readonly Resident[], inputOf: (id: string) => Input) {
  for (const [index, { id }] of residents.entries()) {
    attend(world, id);
    accepted(world.submit(inputOf(id)));
    if ((index + 1) % IN_FLIGHT === 0) await world.durable();
  }
  await world.durable();
  return residents.length;
}

const acting = (verb: string, args = {}) => {
  return (identity: string): Input => ({ kind: "act", identity, steps: [{ verb, args }] });
};

export const crowding: Suite = async (bench) => {
  for (const inhabitants of crowds(bench)) {
    const spec = { inhabitants, params: { ...UNLAGGED, witness_tenure_min: 1 } };
    const crowd = `in a crowd of ${count(inhabitants)}`;
    await bench.row({ name: `speech ${crowd}, with its tick`, per: "utterance", target: { u: 5 } }, () =>
      playing(bench, spec, (world, { residents }) =>
        timed(async () => {
          const text = "Can everybody hear me at the back?";
          await submitAll(world, residents, (identity) => ({ kind: "speak", identity, text }));
          await closeTick(world);
          return inhabitants;
        }),
      ),
    );
    await bench.row({ name: `tick, witnessed marks ${crowd}`, per: "intent" }, () =>
      playing(bench, spec, (world, { residents }) =>
        timeTicks(world, {
          ticks: 1,
          prepare: () => submitAll(world, residents, acting("mark", { text: "I was here." })),
          units(sealed) {
            const deeds = sealed.filter(({ writes }) => writes.some(([table]) => table === "witnesses"));
            check(deeds.length > inhabitants / 2, `only ${deeds.length} marks were witnessed`);
            return intentsDone(sealed);
          },
        }),
      ),
    );
  }
};

export const burdens: Suite = async (bench) => {
  const { quick } = bench;
  for (const inhabitants of quick ? [100] : [100, 1000]) {
    const spec = { inhabitants, spread: true, params: UNLAGGED, statutes: [beside("swarm.json")] };
    await bench.row({ name: `tick, nearest for ${count(4 * inhabitants)} creatures`, per: "creature" }, () =>
      playing(bench, spec, (world) =>
        timeTicks(world, {
          ticks: 2,
          prepare() {},
          units(sealed) {
            check(countOf(sealed, "trigger.failed") === 0, "a trigger failed");
            check(countOf(sealed, "trigger.ran") >= 4 * inhabitants, "some creatures did not hunt");
            return world.state.entities.ofType("gnat").size;
          },
        }),
      ),
    );
  }

  const backlog = quick ? 3 : 20;
  await bench.row({ name: `tick, releasing ${backlog} ticks of 1,000`, per: "event" }, () =>
    playing(bench, { inhabitants: 1000, params: { feed_lag: 1000 } }, async (world, { residents }) => {
      const dice = diceFrom(`${bench.seed}/backlog`);
      for (let tick = 0; tick < backlog; tick++) {
        queueMoves(world, residents, dice);
        await closeTick(world);
      }
      const before = world.public.cursor;
      const units = () => {
        const released = world.public.cursor - before;
        check(released > 5000 * backlog, `only ${released} events were released`);
        return released;
      };
      return timeTicks(world, { ticks: 1, last: true, prepare() {}, units });
    }),
  );

  const marks = quick ? 6400 : 262_144;
  const target = { times: 1.5, of: "tick, genesis law, 1,000 crowded" };
  await bench.row({ name: `tick, 1,000 among ${count(marks)} marks`, per: "intent", target }, () =>
    playing(
      bench,
      { inhabitants: 1000, params: UNLAGGED, statutes: PAVING },
      async (world, { residents }) => {
        await pave(world, residents, marks);
        return moving(bench, world, residents);
      },
    ),
  );
};
