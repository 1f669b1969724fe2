import { CURRENCY } from "../fields.ts";
import { renderExpression } from "../language/expression.ts";
import { needAgentOrNull, needId } from "../language/term.ts";
import { Expression, Name } from "../shape.ts";
import { AGENT, ANCHOR } from "../values.ts";
import { declaredFields, defineEffect, needOtherThan, needStorable } from "./effect.ts";

export const setField = defineEffect({
  doc: "Sets a field. Fails if the value breaks the field's bounds.",
  keys: {
    entity: Expression("An entity."),
    field: Name("A declared field, or `owner` (not an agent's)."),
    value: Expression("Of the field's type."),
  },
  compile(effect, { scope, site, term }) {
    const { field } = effect;
    const [subject, given] = [term(effect.entity, "entity"), term(effect.value, "value")];
    if (field === CURRENCY) scope.unit.mints = true;
    const [entity, value] =
      field === "owner"
        ? [needOtherThan(subject, [AGENT, ANCHOR], "change the owner of"), needAgentOrNull(given)]
        : [
            needId(subject),
            needStorable(given, field, declaredFields(subject, field, scope, site.at("field"))),
          ];
    return (frame) => frame.host.set(entity(frame), field, value(frame));
  },
  render: ({ entity, field, value }) =>
    `Set the ${field} of ${renderExpression(entity)} to ${renderExpression(value)}`,
});
