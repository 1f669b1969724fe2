import Type, { type Static } from "typebox";
import { fieldSchema } from "../../law/fields.ts";
import type { Field, Law } from "../../law/law.ts";
import { LIMITS } from "../../law/limits.ts";
import { isObject, type Json, type JsonObject } from "../../log/json.ts";
import type { Step } from "../../referee/admission.ts";
import { isRefusal, type Refusal, refuse } from "../../referee/refusal.ts";
import { type Stepped, step } from "../../referee/step.ts";
import { turnOf } from "../../referee/turn.ts";
import { receipt } from "../../view/inbox.ts";
import { abridge, RESULT_BYTES } from "../../view/size.ts";
import { checkTexts, type Shape, tidy } from "../arguments.ts";
import { flag, text, writing } from "../schema.ts";
import { type Answer, type Call, defineTool, type Outcome } from "../tool.ts";
import { awaitClose, mailDelivered } from "../waiting.ts";
import { checkForCredentials } from "../writing.ts";
import { listVerbs, paramSchemas } from "./act-schema.ts";

const open = (description: string) => Type.Object({}, { additionalProperties: true, description });

const input = writing(
  {
    verb: text("The verb. Give its params beside it, or in `args`."),
    args: Type.Optional(open("The verb's params.")),
    steps: Type.Optional(
      Type.Array(
        Type.Object(
          { verb: Type.String(), args: Type.Optional(open("The verb's params.")) },
          { additionalProperties: true },
        ),
        {
          minItems: 1,
          maxItems: LIMITS.intentsPerTick,
          description:
            "Several verbs, admitted together or not at all. A failure cancels the rest. Any verb in force works here, even one newer than this schema.",
        },
      ),
    ),
    cancel: text("The intentId of a queued intent. Its budget comes back."),
    await: flag("Wait for the outcome, for at most 25 seconds."),
    dryRun: flag("Check it and queue nothing."),
    done: flag(
      "You have nothing more to do this tick. In a lockstep world the tick closes when all are done.",
    ),
  },
  true,
);

type Args = Static<typeof input>;
type Entries = [name: string, value: unknown][];

const shapes = new WeakMap<Field, Shape>();

function shapeOf(field: Field): Shape {
  const shape = shapes.get(field) ?? (fieldSchema(field) as Shape);
  shapes.set(field, shape);
  return shape;
}

/** Gathers a verb's params from beside it and from `args`, and parses those that a host sent as strings. */
function toStep(law: Law, verb: string, flat: Entries, given: object = {}): Step {
  const declared = law.verbs.get(verb)?.params;
  const args: Entries = [];
  for (const [name, value] of new Map([...flat, ...Object.entries(given)])) {
    const field = declared?.get(name);
    const tidied = field === undefined ? value : tidy(shapeOf(field), value);
    // A host may fill in every property of the schema, other verbs' too, with blanks.
    if (tidied !== null && (tidied !== "" || field?.type === "string")) args.push([name, tidied]);
  }
  return { verb, args: Object.fromEntries(args) as JsonObject };
}

function stepsOf(law: Law, given: Args): Step[] | Refusal {
  const flat = Object.entries(given).filter(([key]) => !Object.hasOwn(input.properties, key));
  if (given.verb !== undefined) return [toStep(law, given.verb, flat, given.args)];
  const [stray] = Object.keys(toStep(law, "", flat, given.args).args);
  if (stray !== undefined)
    return refuse(
      "bad_arguments",
      `\`${stray.slice(0, 64)}\` needs a \`verb\` beside it, or a place in a step's \`args\`.`,
    );
  return (given.steps ?? []).map(({ verb, args, ...rest }) => toStep(law, verb, Object.entries(rest), args));
}

function queuedAnswer({ world, ticker }: Call, { sealed }: Stepped, budget: number, dryRun: boolean): Answer {
  const queued = sealed.map(({ data }) => data);
  const cost = queued.reduce((sum, data) => sum + (data.cost as number), 0);
  const timing = { resolvesAt: world.state.clock.tick + 1, pollAfterMs: ticker.remainingMs };
  if (dryRun) {
    const verdict = queued[0]?.rehearsed
      ? "It would be admitted, and nothing that you perceive stands in its way."
      : "It would be admitted. It depends on chance or on what you cannot perceive, so the tick will judge it.";
    return { ok: true, dryRun, cost, budgetRemaining: budget, verdict };
  }
  const intentIds = queued.length > 1 ? queued.map(({ intentId }) => intentId as string) : undefined;
  return {
    ok: true,
    intentId: queued[0]?.intentId,
    intentIds,
    status: "queued",
    cost,
    budgetRemaining: budget - cost,
    ...timing,
  };
}

function submit(call: Call, args: Args): Outcome {
  const { world, caller: identity } = call;
  const { state } = world;
  const forms = [args.verb, args.steps, args.cancel].filter((form) => form !== undefined);
  const steps = stepsOf(state.law, args);
  if (isRefusal(steps)) return steps;
  if (forms.length === 0 && args.done) return { ok: true, done: true, resolvesAt: state.clock.tick + 1 };
  if (forms.length !== 1)
    return refuse(
      "bad_arguments",
      "Give exactly one of `verb`, `steps` and `cancel`. `rules` path `verbs` lists the verbs.",
    );
  const unfit = checkTexts(steps) ?? checkForCredentials(world, steps);
  if (unfit) return unfit;

  const { budget } = turnOf(state, identity);
  const order =
    args.cancel === undefined
      ? ({ kind: "act", identity, steps } as const)
      : ({ kind: "cancel", identity, intentId: args.cancel } as const);
  const stepped = args.dryRun ? step(state, order, true) : world.submit(order);
  if (!stepped.ok) return stepped;
  if (order.kind === "act") return queuedAnswer(call, stepped, budget, args.dryRun ?? false);
  const status = args.dryRun ? "queued" : "cancelled";
  return {
    ok: true,
    dryRun: args.dryRun,
    intentId: args.cancel,
    status,
    tick: state.clock.tick,
    budgetRemaining: turnOf(state, identity).budget,
  };
}

/** The answer again, with what has become of its intents. */
function resolved({ world, caller, ticker }: Call, answer: Answer): Answer {
  const { state } = world;
  const budgetRemaining = turnOf(state, caller).budget;
  const ids = (answer.intentIds ?? [answer.intentId]) as string[];
  const receipts = ids.map((id) => receipt(state, world.store.mailbox, caller, id ?? "")).filter(isObject);
  // Of several steps, the one that decides the whole is the first that was not done, or else the last.
  const deciding = receipts.find(({ status }) => status !== "done") ?? receipts.at(-1);
  const { status, reason } = deciding ?? {};
  const done = receipts.filter(({ changes }) => changes !== undefined);
  const changes = done.length > 0 ? done.flatMap(({ changes }) => changes as Json[]) : undefined;
  const steps = ids.length > 1 ? abridge(receipts, RESULT_BYTES / 2) : undefined;
  const outcome = { status, reason, changes: changes && abridge(changes, RESULT_BYTES / 2), steps };
  return { ...answer, ...outcome, tick: state.clock.tick, budgetRemaining, pollAfterMs: ticker.remainingMs };
}

export const act = defineTool({
  name: "act",
  audience: "inhabitants",
  writes: true,
  input,
  schema: (law) => {
    const verb = { ...input.properties.verb, enum: [...law.verbs.keys()] };
    return {
      ...input,
      properties: { ...input.properties, verb, ...paramSchemas(law) },
    } as unknown as JsonObject;
  },
  description: (law) =>
    "Queue a verb. It costs budget, and happens when the tick closes; an act that you can see is illegal is refused free. " +
    "Get its outcome with await: true, from observe, or by inspecting its intentId. `rules` path verbs.<name> says what a verb does and costs. " +
    `Verbs now: ${listVerbs(law)}.`,
  run: submit,
  follow(call, args, answer) {
    if (args.dryRun) return answer;
    const { world, ticker, caller } = call;
    // A retry may come after its tick has closed, and must not end the next one.
    const isOpen = () => {
      const { tick } = world.state.clock;
      return args.cancel === undefined ? answer.resolvesAt === tick + 1 : answer.tick === tick;
    };
    if (args.done && isOpen()) ticker.finish(caller);
    if (!args.await || args.cancel !== undefined) return answer;
    const waited = isOpen() ? awaitClose(call) : mailDelivered(call);
    return waited.then(() => resolved(call, answer));
  },
});
