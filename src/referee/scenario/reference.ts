/** The scenario format as `rules` teaches it, drawn from the schemas that check it. */
import { LIMITS } from "../../law/limits.ts";
import { describeKeys } from "../../law/reference.ts";
import type { Keywords } from "../../law/shape.ts";
import type { JsonObject } from "../../log/json.ts";
import { ScenarioSchema, STEP_FORMS } from "./format.ts";

/** It passes under the genesis law. */
const EXAMPLE = {
  params: { currency_per_tick: 0 },
  steps: [
    { do: "agent", name: "ada", at: { x: 1, y: 1, z: 1 }, fields: { currency: 5 } },
    { do: "place", type: "mark", at: { var: "ada" }, fields: { text: "first" }, as: "old" },
    { do: "act", by: "ada", verb: "mark", args: { text: "second" }, refused: "already marked" },
    { do: "act", by: "ada", verb: "move", args: { delta: { x: 2, y: 0, z: 0 } } },
    { do: "expect", that: { distance: [{ var: "ada" }, { var: "old" }] }, is: 2 },
  ],
};

export function scenarioReference(): JsonObject {
  const steps = Object.entries(STEP_FORMS).map(([kind, schema]) => {
    const { do: _, ...keys } = describeKeys(schema);
    return [kind, { does: (schema as Keywords).description, ...keys }];
  });
  return {
    overview: [
      "`propose` with a `trial` plays a scenario, free, in a scratch world that has the amended law and none of this world's entities. It starts at tick 0, and the same scenario always plays the same way.",
      "Each step is an object whose `do` is one of `do` below. Stand-ins are present in every tick, so they draw income.",
      `It stops after ${LIMITS.trialTicks} ticks or ${LIMITS.trialFuel} fuel. The result says whether it passed, and what happened at each step.`,
    ],
    keys: describeKeys(ScenarioSchema),
    do: Object.fromEntries(steps),
    example: EXAMPLE,
  };
}
