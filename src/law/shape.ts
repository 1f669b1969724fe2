/**
 * Checks JSON against the language's TypeBox schemas. TypeBox's own report stops at eight errors,
 * has no hints, and leaves nothing to go on checking, so this walks the few keywords that law uses.
 */
import Type, { type Static, type TProperties, type TSchema } from "typebox";
import { isObject, type Json, own } from "../log/json.ts";
import { excerpt } from "./quote.ts";
import type { Site } from "./site.ts";
import { lengthOf } from "./text.ts";

export const NAME_PATTERN = /^[a-z][a-z0-9_]{0,31}$/;
export const NAME_RULE =
  "A name is a lowercase letter, then up to 31 lowercase letters, digits or underscores.";

export type Keywords = {
  readonly $ref?: string;
  readonly description?: string;
  readonly type?: "object" | "array" | "string" | "integer" | "boolean";
  readonly enum?: readonly (string | number)[];
  readonly properties?: Readonly<Record<string, Keywords>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: Keywords | false;
  readonly items?: Keywords;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly maxLength?: number;
  readonly pattern?: string;
};

export const Closed = <Properties extends TProperties>(properties: Properties, description?: string) =>
  Type.Object(properties, { additionalProperties: false, ...(description ? { description } : {}) });

export const Name = (description: string) => Type.String({ pattern: NAME_PATTERN.source, description });

export const Doc = Type.Optional(Type.String({ maxLength: 1000, description: "What it is for." }));

/** A part with a check of its own, so that a fault in one hides none in the next. */
export const Part = (name: "expression" | "binding" | "requirement" | "effect", description?: string) =>
  Type.Unsafe<Json>({ $ref: `#/$defs/${name}`, ...(description ? { description } : {}) });

export const Expression = (description: string) => Part("expression", description);

export const ByName = <Value extends TSchema>(value: Value, description: string) =>
  Type.Unsafe<Record<string, Static<Value>>>({
    type: "object",
    propertyNames: { pattern: NAME_PATTERN.source },
    additionalProperties: value,
    description,
  });

const NOUNS = {
  object: ["an object", isObject],
  array: ["a list", Array.isArray],
  string: ["a string", (value: Json) => typeof value === "string"],
  integer: ["a whole number", Number.isSafeInteger],
  boolean: ["true or false", (value: Json) => typeof value === "boolean"],
} as const;

function conformObject(schema: Keywords, value: Record<string, Json>, site: Site): Json | undefined {
  const { properties = {}, required = [], additionalProperties } = schema;
  const kept: [string, Json][] = [];
  for (const [key, item] of Object.entries(value)) {
    const itemSchema = own(properties, key) ?? additionalProperties;
    if (!itemSchema) site.at(key).unknown("key", key, Object.keys(properties));
    else if (additionalProperties && !NAME_PATTERN.test(key)) {
      site.at(key).report(`${excerpt(key)} is not a name.`, NAME_RULE);
    } else {
      const fitting = conformValue(itemSchema, item, site.at(key));
      if (fitting !== undefined) kept.push([key, fitting]);
    }
  }
  for (const key of required) {
    if (!Object.hasOwn(value, key))
      site.at(key).report(`\`${key}\` is missing.`, properties[key]?.description);
  }
  const result = Object.fromEntries(kept);
  return required.every((key) => Object.hasOwn(result, key)) ? result : undefined;
}

function conformList(schema: Keywords, value: readonly Json[], site: Site): Json | undefined {
  const { items = {}, minItems = 0, maxItems = Infinity } = schema;
  if (value.length < minItems) return site.report("The list is empty.", "Fill it, or leave it out.");
  if (value.length > maxItems) return site.report(`At most ${maxItems} are allowed, not ${value.length}.`);
  const kept = value.map((item, index) => conformValue(items, item, site.at(index)));
  return kept.every((item) => item !== undefined) ? kept : undefined;
}

function conformValue(schema: Keywords, value: Json, site: Site): Json | undefined {
  if (schema.enum && !schema.enum.some((option) => option === value)) {
    if (typeof value === "string") return site.unknown("choice", value, schema.enum.map(String));
    return site.report(`Expected one of ${schema.enum.join(", ")}, not ${excerpt(value)}.`);
  }
  if (schema.type === undefined) return value;
  const [noun, isOne] = NOUNS[schema.type];
  if (!isOne(value)) return site.report(`Expected ${noun}, not ${excerpt(value)}.`, schema.description);
  if (Array.isArray(value)) return conformList(schema, value, site);
  if (isObject(value)) return conformObject(schema, value as Record<string, Json>, site);
  const { minimum = -Infinity, maximum = Infinity, maxLength = Infinity, pattern } = schema;
  if (typeof value === "number") {
    if (value < minimum) return site.report(`${value} is below the least allowed, ${minimum}.`);
    if (value > maximum) return site.report(`${value} is above the most allowed, ${maximum}.`);
  } else if (typeof value === "string") {
    if (lengthOf(value) > maxLength) return site.report(`At most ${maxLength} characters are allowed.`);
    if (pattern && !NAME_PATTERN.test(value))
      return site.report(`${excerpt(value)} is not a name.`, NAME_RULE);
  }
  return value;
}

/** Reports all that does not fit, and returns what does. Undefined if something required does not. */
export function conform<Schema extends TSchema>(
  schema: Schema,
  value: Json,
  site: Site,
): Static<Schema> | undefined {
  return conformValue(schema as Keywords, value, site) as Static<Schema> | undefined;
}

/** The row of `table` that `value[key]` names, as a patch's `kind` names its own. */
export function choose<Row>(
  table: Readonly<Record<string, Row>>,
  key: string,
  value: Json,
  site: Site,
): Row | undefined {
  const options = `Choose from: ${Object.keys(table).join(", ")}.`;
  if (!isObject(value))
    return site.report(`Expected an object with \`${key}\`, not ${excerpt(value)}.`, options);
  const name = value[key];
  if (name === undefined) return site.at(key).report(`\`${key}\` is missing.`, options);
  if (typeof name !== "string")
    return site.at(key).report(`Expected a string, not ${excerpt(name)}.`, options);
  return own(table, name) ?? site.at(key).unknown(key, name, Object.keys(table));
}
