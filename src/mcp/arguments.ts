/** Turns what a host sent into a tool's arguments, or into a refusal that names each problem. */
import type { TObject } from "typebox";
import { Compile, type Validator } from "typebox/compile";
import { didYouMean } from "../law/hints.ts";
import type { Problem } from "../law/law.ts";
import { clip } from "../law/quote.ts";
import { isObject, type JsonObject, own } from "../log/json.ts";
import { type Refusal, refuse, refuseFor } from "../referee/refusal.ts";
import { REQUEST } from "../world/limits.ts";

const PROBLEMS_MOST = 16;

const validators = new WeakMap<TObject, Validator>();

/** Some hosts send every value as a string. Parses one, once, unless that would lose something. */
function unstring(value: unknown): unknown {
  if (typeof value !== "string") return value;
  try {
    const parsed = JSON.parse(value);
    return typeof parsed === "string" || (typeof parsed === "number" && String(parsed) !== value.trim())
      ? value
      : parsed;
  } catch {
    return value;
  }
}

/** Calls `visit` with every key and text in a value until one gives a fault. Too deep a value is a fault too. */
export function findInTexts(
  value: unknown,
  visit: (text: string) => string | undefined,
  depth = 0,
): string | undefined {
  if (typeof value === "string") return visit(value);
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > REQUEST.depth) return `A value is nested more than ${REQUEST.depth} deep.`;
  for (const key in value) {
    const fault = visit(key) ?? findInTexts((value as JsonObject)[key], visit, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

function loneSurrogate(text: string): string | undefined {
  return text.isWellFormed()
    ? undefined
    : "A text holds half of a surrogate pair, which is not valid Unicode.";
}

/** As much of a JSON schema as says where a string is not wanted. */
export type Shape = {
  readonly type?: unknown;
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly items?: Shape;
};

/** A host may fill in every property with a blank. An empty `text` is kept, as somebody's words. */
function isBlank(key: string, value: unknown, shape: Shape | undefined): boolean {
  if (value === null || value === undefined) return true;
  if (shape === undefined) return false;
  return value === "" ? key !== "text" : shape.type === "array" && Array.isArray(value) && value.length === 0;
}

/** Parses strings where the schema wants none, and drops blanks. It stops where the schema does, as at a patch. */
export function tidy(shape: Shape, raw: unknown): unknown {
  const { type, properties, items } = shape;
  const value = type === "string" ? raw : unstring(raw);
  if (items && Array.isArray(value)) return value.map((item) => tidy(items, item));
  if (!properties || !isObject(value)) return value;
  const entries: [string, unknown][] = [];
  for (const key in value) {
    const property = own(properties, key);
    const part = property ? tidy(property, value[key]) : value[key];
    if (!isBlank(key, part, property)) entries.push([key, part]);
  }
  return Object.fromEntries(entries);
}

function problemsWith(schema: TObject, validator: Validator, args: JsonObject): Problem[] {
  const known = Object.keys(schema.properties);
  const problems = validator.Errors(args).flatMap((error): Problem[] => {
    const path = error.instancePath.slice(1).replaceAll("/", ".");
    const under = (key: string) => clip(path ? `${path}.${key}` : key, 80);
    if (error.keyword === "boolean") return [];
    if (error.keyword === "required") {
      return error.params.requiredProperties.map((key) => ({ path: under(key), message: "It is required." }));
    }
    if (error.keyword === "additionalProperties") {
      return error.params.additionalProperties.slice(0, PROBLEMS_MOST).map((key) => {
        const hint = path ? undefined : (didYouMean(key, known) ?? `The arguments are: ${known.join(", ")}.`);
        return { path: under(key), message: "There is no such argument.", hint };
      });
    }
    if (error.keyword !== "enum") return [{ path, message: `It ${error.message}.` }];
    const allowed = error.params.allowedValues as string[];
    const hint = typeof args[path] === "string" ? didYouMean(args[path], allowed) : undefined;
    return [{ path, message: `It must be one of ${allowed.join(", ")}.`, hint }];
  });
  return problems.length > 0
    ? problems.slice(0, PROBLEMS_MOST)
    : [{ path: "", message: "They do not fit the schema." }];
}

export function parseArguments(schema: TObject, raw: unknown): { args: JsonObject } | Refusal {
  const args = tidy(schema as Shape, raw === "" ? null : raw) ?? {};
  if (!isObject(args)) return refuse("bad_arguments", "`arguments` must be an object.");
  const malformed = checkTexts(args);
  if (malformed) return malformed;
  let validator = validators.get(schema);
  if (validator === undefined) {
    validator = Compile(schema);
    validators.set(schema, validator);
  }
  if (validator.Check(args)) return { args };
  return refuseFor("bad_arguments", "The arguments are not right.", problemsWith(schema, validator, args));
}

/** Refuses a value that is too deep, or holds text that no log could store. */
export function checkTexts(value: unknown): Refusal | undefined {
  const fault = findInTexts(value, loneSurrogate);
  return fault === undefined ? undefined : refuse("bad_arguments", fault);
}
