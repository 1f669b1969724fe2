import Type from "typebox";
import { CURRENCY, inNameOrder } from "../fields.ts";
import { renderExpression } from "../language/expression.ts";
import { needAgentOrNull, needPlace } from "../language/term.ts";
import { refTo, UNKNOWN } from "../language/types.ts";
import { ByName, Expression, Name, Part } from "../shape.ts";
import { AGENT, ANCHOR, type Value } from "../values.ts";
import { declaredFields, defineEffect, needStorable } from "./effect.ts";

export const create = defineEffect({
  doc: "Makes an entity.",
  keys: {
    type: Name("A declared type, not `agent`."),
    at: Type.Optional(
      Expression(
        "A place. Without it the entity is placeless, and everyone perceives it unless its type is private.",
      ),
    ),
    fields: Type.Optional(ByName(Part("expression"), "Values by field. The rest take their defaults.")),
    owner: Type.Optional(Expression("An agent or null. By default, the actor or the trigger's `by`.")),
    as: Type.Optional(Name("Names the new entity for later effects: the last one made, or null.")),
  },
  compile(effect, { scope, site, term }) {
    const { types } = scope.catalog;
    const type = types.get(effect.type);
    if (effect.type === AGENT || effect.type === ANCHOR)
      site.at("type").report(`Law cannot create an ${effect.type}.`);
    else if (!type)
      site.at("type").unknown(
        "type",
        effect.type,
        [...types.keys()].filter((name) => name !== AGENT),
      );

    const at = effect.at === undefined ? () => null : needPlace(term(effect.at, "at"));
    const owner = effect.owner === undefined ? () => undefined : needAgentOrNull(term(effect.owner, "owner"));
    const made = { type: type ? refTo(type.name) : UNKNOWN };
    const values = inNameOrder(effect.fields).map(([name, source]) => {
      const fields = declaredFields(made, name, scope, site.at("fields").at(name));
      return { name, value: needStorable(term(source, "fields", name), name, fields) };
    });
    const purse = type?.fields.get(CURRENCY);
    if (purse && (effect.fields?.[CURRENCY] ?? purse.initial) !== 0) scope.unit.mints = true;

    return (frame) => {
      const cell = at(frame);
      const fields: Record<string, Value> = {};
      for (const { name, value } of values) fields[name] = value(frame);
      return frame.host.create(effect.type, cell, fields, owner(frame));
    };
  },
  render({ type, at, fields, owner, as }) {
    const values = inNameOrder(fields).map(([name, value]) => `${name} = ${renderExpression(value, true)}`);
    return [
      at === undefined ? `Create a placeless ${type}` : `Create one ${type} at ${renderExpression(at)}`,
      values.length > 0 && `with ${values.join(", ")}`,
      owner !== undefined && `owned by ${renderExpression(owner)}`,
      as !== undefined && `called ${as}`,
    ]
      .filter(Boolean)
      .join(", ");
  },
});
