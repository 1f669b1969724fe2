import { renderExpression } from "../language/expression.ts";
import { fail, needCount, needId, whole } from "../language/term.ts";
import { Expression, Name } from "../shape.ts";
import { declaredFields, defineEffect } from "./effect.ts";

export const transfer = defineEffect({
  doc: "Moves an amount of an int field between entities, conserving it.",
  keys: {
    field: Name("An int field that both have."),
    from: Expression("An entity."),
    to: Expression("An entity."),
    amount: Expression("int: not negative, and not more than is held."),
  },
  compile(effect, { scope, site, term }) {
    const { field } = effect;
    const holder = (key: "from" | "to") => {
      const entity = term(effect[key], key);
      if (declaredFields(entity, field, scope, site.at(key)).some(({ type }) => type !== "int")) {
        site.at("field").report(`\`${field}\` is not an int, so it cannot be transferred.`);
      }
      return needId(entity);
    };
    const [from, to, count] = [holder("from"), holder("to"), needCount(term(effect.amount, "amount"))];
    return (frame) => {
      const { host } = frame;
      const [source, target, amount] = [from(frame), to(frame), count(frame)];
      const held = host.read(source, field) as number;
      // The reason gives no figure, because the balance may be somebody else's secret.
      if (amount > 0 && amount > held) fail(`There is not enough ${field} to transfer.`);
      if (source === target) return;
      host.set(source, field, held - amount);
      host.set(target, field, whole((host.read(target, field) as number) + amount));
    };
  },
  render: ({ field, from, to, amount }) =>
    `Transfer ${renderExpression(amount, true)} ${field} from ${renderExpression(from)} to ${renderExpression(to)}`,
});
