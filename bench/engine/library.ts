/** The package's entry point, called as an experiment would call it: one awaited call after another. */
import { accepted, createWorld, type Inhabitant } from "../../dist/library/index.js";
import { type Figures, type Suite, timed } from "../row.ts";

const INHABITANTS = 100;
const WORLDS = 10;

type Call = (inhabitant: Inhabitant) => Promise<unknown>;

const CALLS: Record<string, Call> = {
  observe: async (inhabitant) => accepted(await inhabitant.observe()),
  act: async (inhabitant) => accepted(await inhabitant.act({ verb: "wait" })),
  speak: async (inhabitant) => accepted(await inhabitant.speak({ text: "Good morning." })),
};

async function calling(seed: string, ticks: number, call: Call): Promise<Figures> {
  const world = await createWorld({ seed, genesis: { seed } });
  const inhabitants: Inhabitant[] = [];
  while (inhabitants.length < INHABITANTS)
    inhabitants.push(await world.register(`Resident ${inhabitants.length}`));
  return timed(async () => {
    for (let tick = 0; tick < ticks; tick++) {
      for (const inhabitant of inhabitants) await call(inhabitant);
      await world.tick();
    }
    return ticks * INHABITANTS;
  }).finally(() => world.close());
}

export const library: Suite = async ({ row, seed, quick }) => {
  await row({ name: "library, createWorld and close", per: "world" }, () =>
    timed(async () => {
      for (let made = 0; made < WORLDS; made++) await (await createWorld({ seed })).close();
      return WORLDS;
    }),
  );
  for (const [tool, call] of Object.entries(CALLS))
    await row({ name: `library, ${tool}, ticks included`, per: "call" }, () =>
      calling(seed, quick ? 2 : 10, call),
    );
};
