/** The scenario format: what a `trial` is, and what tests a statute. */
import Type, { type Static, type TProperties } from "typebox";
import { Bindings } from "../../law/language/bindings.ts";
import type { Problem } from "../../law/law.ts";
import { LIMITS } from "../../law/limits.ts";
import { readJson } from "../../law/read-json.ts";
import { ByName, Closed, choose, conform, Expression, Name, Part } from "../../law/shape.ts";
import { Site } from "../../law/site.ts";
import type { Json } from "../../log/json.ts";

const Phrase = (description: string) => Type.Optional(Type.String({ maxLength: 400, description }));
const Values = (description: string) => Type.Optional(ByName(Part("expression"), description));
const StandIn = Name("A stand-in.");

const OUTCOME = {
  refused: Phrase('Expects a free refusal whose reason holds this text ("" for any).'),
  fails: Phrase("Expects it to be admitted, and then to fail at the tick for a reason that holds this text."),
  queue: Type.Optional(Type.Boolean({ description: "Leaves the tick open, so that later steps share it." })),
};

function form<const Kind extends string, Keys extends TProperties>(kind: Kind, doc: string, keys: Keys) {
  return Closed({ do: Type.Enum([kind] as [Kind]), ...keys }, doc);
}

export const STEP_FORMS = {
  agent: form("agent", "Brings in a stand-in, or rearranges one that is here. No guard is asked.", {
    name: Name("Its name in later steps and expressions."),
    called: Type.Optional(
      Type.String({ maxLength: 32, description: "Its name in the world, if that is not `name`." }),
    ),
    at: Type.Optional(Expression("A place. By default it arrives at a nexus.")),
    fields: Values("Values by field, `currency` included."),
  }),
  place: form("place", "Makes an entity, as `create` would. No guard is asked.", {
    type: Name("A declared type."),
    at: Type.Optional(Expression("A place. Without it, placeless.")),
    fields: Values("Values by field."),
    owner: Type.Optional(Expression("A stand-in. By default, nobody.")),
    as: Type.Optional(Name("Names it for later steps.")),
  }),
  act: form("act", "Acts, and closes the tick unless it is refused. By default it should succeed.", {
    by: StandIn,
    verb: Type.String({ maxLength: 64, description: "The verb." }),
    args: Values('Expressions by param. Pass an entity as {"var": "<name>"}.'),
    ...OUTCOME,
  }),
  speak: form("speak", "Speaks, and closes the tick unless it is refused. By default it should succeed.", {
    by: StandIn,
    text: Type.String({ description: "What is said." }),
    target: Type.Optional(StandIn),
    broadcast: Type.Optional(Type.Boolean()),
    channel: Type.Optional(Type.String({ maxLength: 64, description: "A channel to post on." })),
    ...OUTCOME,
  }),
  tick: form("tick", "Closes ticks. In any step, a trigger that fails unexpectedly is a failure.", {
    count: Type.Optional(Type.Integer({ minimum: 1, maximum: LIMITS.trialTicks })),
    fails: Phrase("Expects a trigger to fail for a reason that holds this text."),
  }),
  patch: form("patch", "Amends the law at once, with no vote.", {
    patch: Type.Unsafe<Json>({ description: "A patch or a bill, with no `revert`." }),
  }),
  let: form("let", "Names values, or what queries find, for later steps.", {
    let: Bindings("As in a verb."),
  }),
  expect: form("expect", "Checks a value, and reports what it was.", {
    let: Bindings("Bound for this step alone."),
    that: Expression("Any expression. It sees everything, veiled or not."),
    is: Type.Optional(Expression("What it should equal. By default, true.")),
  }),
  hear: form(
    "hear",
    "Checks the speech and `emit`s that reached a stand-in in the last step that could send any.",
    {
      by: StandIn,
      text: Type.String({ maxLength: 400, description: "One of them holds this text." }),
      not: Type.Optional(Type.Boolean({ description: "None does." })),
    },
  ),
};

export type Steps = { [Kind in keyof typeof STEP_FORMS]: Static<(typeof STEP_FORMS)[Kind]> };
export type Step = Steps[keyof Steps];

export const ScenarioSchema = Closed({
  title: Phrase("What it shows."),
  params: Type.Optional(ByName(Type.Integer(), "Params to set first, by name.")),
  steps: Type.Array(Type.Unsafe<Json>({ $ref: "#/$defs/step" }), {
    minItems: 1,
    maxItems: LIMITS.trialSteps,
    description: `Up to ${LIMITS.trialSteps}, each with a \`do\`, played in order.`,
  }),
});

export type Scenario = Omit<Static<typeof ScenarioSchema>, "steps"> & { readonly steps: readonly Step[] };

/** Checks the shape of every step. Expressions are checked as they are reached, under the law of that moment. */
export function readScenario(source: unknown, path: string): Scenario | Problem[] {
  const problems: Problem[] = [];
  const site = new Site(path, problems);
  const json = readJson(source, "scenario", site);
  const scenario = json === undefined ? undefined : conform(ScenarioSchema, json, site);
  const steps = scenario?.steps.map((step, index) => {
    const at = site.at("steps").at(index);
    const schema = choose(STEP_FORMS, "do", step, at);
    const read = schema && (conform(schema, step, at) as Step | undefined);
    if (read && "refused" in read && "fails" in read) at.report("Give `refused` or `fails`, not both.");
    return read;
  });
  return problems.length > 0 ? problems : { ...scenario, steps: steps as Step[] };
}
