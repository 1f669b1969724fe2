import Type from "typebox";
import { renderExpression } from "../language/expression.ts";
import { needAgent, needId } from "../language/term.ts";
import { Expression, Name } from "../shape.ts";
import { declaredFields, defineEffect } from "./effect.ts";

export const reveal = defineEffect({
  doc: "Shows a veiled field's present value.",
  keys: {
    entity: Expression("An entity."),
    field: Name("A veiled field."),
    to: Type.Optional(Expression("An agent. Without it, everyone.")),
  },
  compile(effect, { scope, site, term }) {
    const { field } = effect;
    const subject = term(effect.entity, "entity");
    if (
      declaredFields(subject, field, scope, site.at("field")).some((each) => each.visibility !== "veiled")
    ) {
      site.at("field").report(`\`${field}\` is not veiled, so there is nothing to reveal.`, "Use `emit`.");
    }
    const entity = needId(subject);
    const to = effect.to === undefined ? () => null : needAgent(term(effect.to, "to"));
    return (frame) => frame.host.reveal(entity(frame), field, to(frame));
  },
  render: ({ entity, field, to }) =>
    `Reveal the ${field} of ${renderExpression(entity)} to ${to === undefined ? "everyone" : renderExpression(to)}`,
});
