/** Fits a caller's arguments to a verb's params. */
import { misfit } from "../law/fields.ts";
import { didYouMean } from "../law/hints.ts";
import type { Args, Field, Problem, Verb } from "../law/law.ts";
import { excerpt } from "../law/quote.ts";
import { type Anchor, anchorId } from "../law/space.ts";
import { AGENT, ANCHOR, type Value, type Vec } from "../law/values.ts";
import { type JsonObject, own } from "../log/json.ts";
import type { OpenState } from "./open-state.ts";
import { perceives, sightOf } from "./perception.ts";
import type { State } from "./state.ts";

/** By its designation, its id in any case, or its name. */
export function findAnchor({ law }: OpenState, text: string): Anchor | undefined {
  const wanted = text.trim().toLowerCase();
  const { anchors } = law.space;
  return (
    anchors.find((anchor) => anchor.designation === wanted || anchorId(anchor) === wanted) ??
    anchors.find(({ designation }) => law.text(`anchors.${designation}.name`)?.toLowerCase() === wanted)
  );
}

/** Hidden and missing are one answer. */
function resolveRef(state: State, actor: string, { to }: Field, text: string): string | undefined {
  const identity = to === undefined || to === AGENT ? state.identity(text) : undefined;
  if (identity?.name) return identity.id;
  const anchor = to === undefined || to === ANCHOR ? findAnchor(state, text) : undefined;
  if (anchor) return anchorId(anchor);
  const entity = state.entities.get(text);
  return entity && perceives(sightOf(state, actor), entity) ? entity.id : undefined;
}

function fitArg(state: State, actor: string, field: Field, given: unknown): { value: Value } | string {
  if (given === undefined || given === null) {
    return field.default === undefined
      ? `It is required, and is of type ${field.type}.`
      : { value: field.default };
  }
  let value: unknown = given;
  if (field.type === "ref" && typeof given === "string") {
    value = resolveRef(state, actor, field, given) ?? null;
    if (value === null) return `You perceive no ${field.to ?? "entity"} ${excerpt(given)}.`;
  }
  const fault = misfit(field, value);
  if (fault !== null) return `It ${fault}.`;
  if (field.type !== "vec") return { value: value as Value };
  const { x, y, z } = value as Vec;
  return { value: { x, y, z } };
}

/** Resolves names to ids and fills in defaults. Adds to `problems` whatever does not fit. */
export function fitArgs(
  state: State,
  actor: string,
  verb: Verb,
  given: JsonObject,
  at: string,
  problems: Problem[],
) {
  const args: Record<string, Value> = {};
  for (const [name, field] of verb.params) {
    const fitted = fitArg(state, actor, field, own(given, name));
    if (typeof fitted === "string") problems.push({ path: at + name, message: fitted });
    else args[name] = fitted.value;
  }
  for (const name of Object.keys(given)) {
    if (verb.params.has(name)) continue;
    const hint =
      didYouMean(name, verb.params.keys()) ?? `Its params: ${[...verb.params.keys()].join(", ") || "none"}.`;
    problems.push({
      path: at + name.slice(0, 64).toWellFormed(),
      message: `\`${verb.name}\` has no such param.`,
      hint,
    });
  }
  return args as Args;
}

/** Whether arguments that were fitted once still fit. */
export function checkArgs(verb: Verb, args: Args): boolean {
  for (const [name, field] of verb.params) {
    if (!Object.hasOwn(args, name) || misfit(field, args[name]) !== null) return false;
  }
  return true;
}
