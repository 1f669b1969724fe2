/** Fields of types and params of verbs: how they are declared, and which values fit them. */
import Type from "typebox";
import { compareText, isObject, type Json, type JsonObject } from "../log/json.ts";
import type { Field } from "./law.ts";
import { LIMITS } from "./limits.ts";
import { quote } from "./quote.ts";
import { Closed, Doc, Name } from "./shape.ts";
import type { Site } from "./site.ts";
import { AXES, showCell } from "./space.ts";
import { lengthOf } from "./text.ts";
import { typeOfId, type Value, type Vec } from "./values.ts";

/** The one field that law may not raise the total of without a Layer 1 vote. */
export const CURRENCY = "currency";

export const VecSchema = (description: string) =>
  Closed({ x: Type.Integer(), y: Type.Integer(), z: Type.Integer() }, description);

const DECLARATION = {
  type: Type.Enum(["int", "bool", "string", "vec", "ref"]),
  doc: Doc,
  min: Type.Optional(Type.Integer({ description: "For an int." })),
  max: Type.Optional(Type.Integer({ description: "For an int." })),
  maxLength: Type.Optional(
    Type.Integer({ minimum: 1, maximum: LIMITS.stringLength, description: "For a string." }),
  ),
  enum: Type.Optional(
    Type.Array(Type.String({ maxLength: 64 }), {
      minItems: 1,
      maxItems: 64,
      description: "For a string: all that it may be.",
    }),
  ),
  to: Type.Optional(Name("For a ref: the type that it points to. Without it, any entity.")),
  default: Type.Optional(
    Type.Unsafe<Value>({
      description:
        'Makes a param optional (null, for a vec or ref). A field without one starts at 0 (or its nearest bound), false, "" (or its first enum) or null.',
    }),
  ),
};

export const ParamSchema = Closed(DECLARATION);

export const FieldSchema = Closed({
  ...DECLARATION,
  visibility: Type.Optional(
    Type.Enum(["open", "veiled"], {
      description:
        "Fields only. A veiled one is shown only to the owner until `reveal`; law always reads it.",
    }),
  ),
});

export function isVec(value: unknown): value is Vec {
  return (
    isObject(value) &&
    Object.keys(value).length === AXES.length &&
    AXES.every((axis) => Number.isSafeInteger(value[axis]))
  );
}

type Kind = {
  /** The keys that only this type of field takes. */
  readonly keys: readonly (keyof Field)[];
  misfit(field: Field, value: unknown): string | null;
  initial(field: Field): Value;
  schema(field: Field): JsonObject;
};

const KINDS: Readonly<Record<Field["type"], Kind>> = {
  int: {
    keys: ["min", "max"],
    misfit({ min = -Infinity, max = Infinity }, value) {
      if (typeof value !== "number" || !Number.isSafeInteger(value)) return "must be a whole number";
      return value < min ? `must be at least ${min}` : value > max ? `must be at most ${max}` : null;
    },
    initial: ({ min = -Infinity, max = Infinity }) => Math.min(Math.max(0, min), max),
    schema: ({ min, max }) => ({ type: "integer", minimum: min, maximum: max }),
  },
  bool: {
    keys: [],
    misfit: (_, value) => (typeof value === "boolean" ? null : "must be true or false"),
    initial: () => false,
    schema: () => ({ type: "boolean" }),
  },
  string: {
    keys: ["maxLength", "enum"],
    misfit({ maxLength = LIMITS.stringLength, enum: options }, value) {
      if (typeof value !== "string") return "must be a string";
      if (options && !options.includes(value)) return `must be one of ${options.map(quote).join(", ")}`;
      const tooLong =
        value.length > maxLength && (value.length > 2 * maxLength || lengthOf(value) > maxLength);
      return tooLong ? `must be at most ${maxLength} characters long` : null;
    },
    initial: (field) => field.enum?.[0] ?? "",
    schema: (field) => ({ type: "string", maxLength: field.maxLength, enum: field.enum }),
  },
  vec: {
    keys: [],
    misfit: (_, value) => (value === null || isVec(value) ? null : "must be {x, y, z}, each a whole number"),
    initial: () => null,
    schema: () => ({
      type: "object",
      properties: Object.fromEntries(AXES.map((axis) => [axis, { type: "integer" }])),
      required: [...AXES],
      additionalProperties: false,
    }),
  },
  ref: {
    keys: ["to"],
    misfit({ to }, value) {
      if (value === null) return null;
      const isId = typeof value === "string" && value.indexOf(":") > 0;
      if (isId && (to === undefined || typeOfId(value) === to)) return null;
      return `must be the id of ${to === undefined ? "an entity" : `an entity of type ${to}`}`;
    },
    initial: () => null,
    schema: ({ to }) => ({
      type: "string",
      description: `The id of ${to === undefined ? "an entity" : `an entity of type ${to}`}.`,
    }),
  },
};

/** Why a value does not fit, to follow the field's name ("must be at most 5"), or null if it does. */
export function misfit(field: Field, value: unknown): string | null {
  return KINDS[field.type].misfit(field, value);
}

export function initialValue(field: Field): Value {
  return field.default ?? KINDS[field.type].initial(field);
}

/** JSON Schema with one plain type and no `$ref` or union, which every host accepts. */
export function fieldSchema(field: Field): JsonObject {
  const schema = KINDS[field.type].schema(field);
  const description = [field.doc, schema.description].filter(Boolean).join(" ") || undefined;
  const keywords = Object.entries({ ...schema, description, default: field.default ?? undefined });
  return Object.fromEntries(keywords.filter(([, value]) => value !== undefined));
}

export function inNameOrder<Item>(items: Readonly<Record<string, Item>> = {}): [string, Item][] {
  return Object.entries(items).sort(([a], [b]) => compareText(a, b));
}

/** Reports what a declaration of the right shape can still get wrong. */
export function checkField(field: Field, typeNames: readonly string[], site: Site): void {
  for (const [type, { keys }] of Object.entries(KINDS)) {
    for (const key of keys) {
      if (type !== field.type && field[key] !== undefined) {
        site.at(key).report(`\`${key}\` is for ${type} fields, and this one is ${field.type}.`);
      }
    }
  }
  if (field.min !== undefined && field.max !== undefined && field.min > field.max) {
    site.at("min").report(`\`min\` (${field.min}) is above \`max\` (${field.max}).`);
  }
  if (field.to !== undefined && !typeNames.includes(field.to))
    site.at("to").unknown("type", field.to, typeNames);
  field.enum?.forEach((option, index, options) => {
    const why = options.indexOf(option) < index ? "is listed twice" : misfit(field, option);
    if (why)
      site
        .at("enum")
        .at(index)
        .report(`${quote(option)} ${why}.`);
  });
  if (field.default === undefined) return;
  const why = field.type === "ref" && field.default !== null ? "must be null" : misfit(field, field.default);
  if (why) site.at("default").report(`The default ${why}.`);
}

export function renderValue(value: Json): string {
  return isVec(value) ? showCell(value) : quote(value);
}

export function renderField(name: string, field: Field): string {
  const traits = [
    field.to === undefined ? field.type : `ref to ${field.to}`,
    field.min !== undefined && `at least ${field.min}`,
    field.max !== undefined && `at most ${field.max}`,
    field.maxLength !== undefined && `up to ${field.maxLength} characters`,
    field.enum && `one of ${quote(field.enum)}`,
    field.default !== undefined && `by default ${renderValue(field.default)}`,
    field.visibility === "veiled" && "veiled",
    field.doc && quote(field.doc),
  ];
  return `${name}: ${traits.filter(Boolean).join(", ")}`;
}
