/** Gathers the checker's own schemas into those that `spec/schemas/` publishes. */
import { EFFECTS } from "../../src/law/effects/effects.ts";
import { QueryBindingSchema, ValueBindingSchema } from "../../src/law/language/bindings.ts";
import { RequirementSchema } from "../../src/law/language/conditions.ts";
import { OPERATORS, VAR } from "../../src/law/language/expression.ts";
import { LIMITS } from "../../src/law/limits.ts";
import { PATCH_FORMS, SPACE_FORMS } from "../../src/law/patches/patches.ts";
import { AXES } from "../../src/law/space.ts";
import { ScenarioSchema, STEP_FORMS } from "../../src/referee/scenario/format.ts";

const ref = (name) => ({ $ref: `#/$defs/${name}` });
const closed = (properties, rest) => ({ type: "object", properties, additionalProperties: false, ...rest });
const anyOf = (...tables) => ({ anyOf: tables.flatMap(Object.values).map(({ schema }) => schema) });

function operands({ arity: [least, most], signature, doc }) {
  const list = {
    type: "array",
    items: ref("operand"),
    minItems: least,
    maxItems: Number.isFinite(most) ? most : undefined,
  };
  return {
    description: [signature, doc].filter(Boolean).join(". "),
    ...(least === 1 ? { anyOf: [list, ref("expression")] } : list),
  };
}

const path = { type: "string" };
const calls = {
  [VAR]: { anyOf: [path, { type: "array", items: path, minItems: 1, maxItems: 1 }] },
  ...Object.fromEntries(Object.entries(OPERATORS).map(([name, operator]) => [name, operands(operator)])),
};

export const BILL_SCHEMA = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  title: "An Agora patch or bill",
  description:
    "The shape of law. Names, types and bounds depend on the registry, and only the checker judges those.",
  anyOf: [ref("patch"), { type: "array", items: ref("patch"), minItems: 1, maxItems: LIMITS.billPatches }],
  $defs: {
    patch: anyOf(PATCH_FORMS, SPACE_FORMS),
    effect: anyOf(EFFECTS),
    binding: { anyOf: [ValueBindingSchema, QueryBindingSchema] },
    requirement: RequirementSchema,
    operand: { anyOf: [ref("expression"), { type: "array", items: ref("expression") }] },
    expression: {
      anyOf: [
        ...["null", "boolean", "integer", "string"].map((type) => ({ type })),
        closed(Object.fromEntries(AXES.map((axis) => [axis, ref("expression")])), { required: AXES }),
        closed(calls, { minProperties: 1, maxProperties: 1 }),
      ],
    },
  },
};

const { binding, operand, expression } = BILL_SCHEMA.$defs;

export const SCENARIO_SCHEMA = {
  $schema: BILL_SCHEMA.$schema,
  title: "An Agora scenario",
  ...ScenarioSchema,
  $defs: { step: { anyOf: Object.values(STEP_FORMS) }, binding, operand, expression },
};
