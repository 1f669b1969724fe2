/** `let`, `if` and `require`: what stands before the effects of a verb or trigger, and before each effect. */
import Type, { type Static } from "typebox";
import type { Json } from "../../log/json.ts";
import { Failure } from "../host.ts";
import { clip } from "../quote.ts";
import { Closed, conform, Expression, Part } from "../shape.ts";
import type { Site } from "../site.ts";
import { compileBindings, renderBindings } from "./bindings.ts";
import { compileExpression, compileOptional, renderExpression } from "./expression.ts";
import type { Run, Scope } from "./scope.ts";
import { need } from "./term.ts";

const RESTATED_LENGTH = 240;

export const RequirementSchema = Closed({
  that: Expression("bool: what must hold."),
  else: Type.Optional(Expression("string: the reason given when it does not.")),
});

export const Requirements = (description: string) =>
  Type.Optional(Type.Array(Part("requirement"), { maxItems: 64, description }));

type Conditions = { let?: readonly Json[]; if?: Json; require?: readonly Json[] };

function compileRequirement(source: Json, scope: Scope, site: Site): Run<void> | undefined {
  const requirement = conform(RequirementSchema, source, site);
  if (!requirement) return undefined;
  const that = compileExpression(requirement.that, scope, site.at("that"));
  const otherwise = compileOptional(requirement.else, scope, site.at("else"));
  const holds = need(that, "bool");
  const reason = otherwise
    ? need(otherwise, "string")
    : () => `It is required that ${clip(renderExpression(requirement.that), RESTATED_LENGTH)}.`;
  return (frame) => {
    frame.host.burn(that.size);
    if (holds(frame)) return;
    frame.host.burn(otherwise?.size ?? that.size);
    throw new Failure(reason(frame), "unmet");
  };
}

/** `passes` is false if the `if` does not hold, and fails if a requirement does not. */
export function compileConditions(conditions: Conditions, outer: Scope, site: Site) {
  const { scope, run: bindAll } = compileBindings(conditions.let, outer, site.at("let"));
  const test = compileOptional(conditions.if, scope, site.at("if"));
  const holds = test && need(test, "bool");
  const requirements = (conditions.require ?? []).flatMap(
    (source, index) => compileRequirement(source, scope, site.at("require").at(index)) ?? [],
  );
  const passes: Run<boolean> = (frame) => {
    bindAll?.(frame);
    if (test && holds) {
      frame.host.burn(test.size);
      if (!holds(frame)) return false;
    }
    for (const requirement of requirements) requirement(frame);
    return true;
  };
  return { scope, passes };
}

export function renderConditions(conditions: Conditions): string[] {
  const requirements = (conditions.require ?? []) as Static<typeof RequirementSchema>[];
  return [
    ...renderBindings(conditions.let),
    ...(conditions.if === undefined ? [] : [`Only if ${renderExpression(conditions.if)}`]),
    ...requirements.map(({ that, else: reason }) => {
      const otherwise = reason === undefined ? "" : `, or else fail with ${renderExpression(reason)}`;
      return `Require that ${renderExpression(that)}${otherwise}`;
    }),
  ];
}
