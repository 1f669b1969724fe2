import { renderExpression } from "../language/expression.ts";
import { Expression } from "../shape.ts";
import { AGENT, ANCHOR } from "../values.ts";
import { defineEffect, needOtherThan } from "./effect.ts";

export const destroy = defineEffect({
  doc: "Removes an entity, with all that it holds. Refs to it stay, so test them with `exists`.",
  keys: { entity: Expression("An entity, never an agent or an anchor.") },
  compile(effect, { term }) {
    const entity = needOtherThan(term(effect.entity, "entity"), [AGENT, ANCHOR], "destroy");
    return (frame) => frame.host.destroy(entity(frame));
  },
  render: ({ entity }) => `Destroy ${renderExpression(entity)}`,
});
