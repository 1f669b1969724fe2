/** Turns what a host sent into a tool's arguments, or into a refusal that names each problem. */
import type { TObject } from "typebox";
import { Compile, type Validator } from "typebox/compile";
import { nearest } from "../law/hints.ts";
import type { Problem } from "../law/law.ts";
import { isObject, type JsonObject, own } from "../log/json.ts";
import { type Refusal, refuse, refuseFor } from "../referee/refusal.ts";
import { clip } from "../view/size.ts";

/** Well above the deepest lawful bill, and well below what would exhaust a stack. */
const DEPTH_MOST = 128;
const PROBLEMS_MOST = 16;

const validators = new WeakMap<TObject, Validator>();

/** Some hosts send every value as a string. Parses one, once, unless that would lose something. */
export function unstring(value: unknown): unknown {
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
  if (depth > DEPTH_MOST) return `A value is nested more than ${DEPTH_MOST} deep.`;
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

/** Null is absent, and so is an empty string, except as somebody's words. */
function tidy(schema: TObject, given: JsonObject): JsonObject {
  const entries = Object.entries(given).flatMap(([key, raw]) => {
    const property = own(schema.properties, key) as { type?: string } | undefined;
    const value = property === undefined || property.type === "string" ? raw : unstring(raw);
    const absent =
      value === null || value === undefined || (value === "" && property !== undefined && key !== "text");
    return absent ? [] : [[key, value] as const];
  });
  return Object.fromEntries(entries) as JsonObject;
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
        const meant = path ? undefined : nearest(key, known);
        const hint = path
          ? undefined
          : meant
            ? `Did you mean \`${meant}\`?`
            : `The arguments are: ${known.join(", ")}.`;
        return { path: under(key), message: "There is no such argument.", hint };
      });
    }
    const message =
      error.keyword === "enum" ? `must be one of ${error.params.allowedValues.join(", ")}` : error.message;
    return [{ path, message: `It ${message}.` }];
  });
  return problems.length > 0
    ? problems.slice(0, PROBLEMS_MOST)
    : [{ path: "", message: "They do not fit the schema." }];
}

export function parseArguments(schema: TObject, raw: unknown): { args: JsonObject } | Refusal {
  const given = unstring(raw) ?? {};
  if (!isObject(given)) return refuse("bad_arguments", "`arguments` must be an object.");
  const args = tidy(schema, given);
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
