import Type from "typebox";
import { renderExpression } from "../language/expression.ts";
import { addVecs } from "../language/geometry.ts";
import { fail, needPlace, needVec } from "../language/term.ts";
import { Expression } from "../shape.ts";
import { ANCHOR, type Vec } from "../values.ts";
import { defineEffect, needOtherThan } from "./effect.ts";

export const move = defineEffect({
  doc: "Moves an entity any distance. Fails outside the lattice, or if a solid would join another.",
  keys: {
    entity: Expression("An entity, never an anchor."),
    by: Type.Optional(Expression("A vec to add to its position. Give this or `to`.")),
    to: Type.Optional(Expression("A place.")),
  },
  compile(effect, { site, term }) {
    const subject = term(effect.entity, "entity");
    const entity = needOtherThan(subject, [ANCHOR], "move");
    const by = effect.by === undefined ? undefined : needVec(term(effect.by, "by"));
    const to = effect.to === undefined ? undefined : needPlace(term(effect.to, "to"));
    if (to && !by) return (frame) => frame.host.move(entity(frame), to(frame));
    if (to || !by) return site.report("`move` takes either `by` or `to`.");
    return (frame) => {
      const id = entity(frame);
      const from = (frame.host.read(id, "position") as Vec | null) ?? fail(`${subject.label} is nowhere.`);
      frame.host.move(id, addVecs(from, by(frame)));
    };
  },
  render: ({ entity, by, to }) =>
    `Move ${renderExpression(entity)} ${by === undefined ? "to" : "by"} ${renderExpression(by ?? to ?? null)}`,
});
