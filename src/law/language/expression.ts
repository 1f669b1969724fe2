/** Checks an expression and compiles it to a closure, in one pass. */
import { isObject, type Json, own } from "../../log/json.ts";
import { isVec, misfit, renderValue } from "../fields.ts";
import { LIMITS } from "../limits.ts";
import { excerpt } from "../quote.ts";
import type { Site } from "../site.ts";
import { AXES } from "../space.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { GEOMETRY } from "./geometry.ts";
import { LOGIC } from "./logic.ts";
import { MANY, type Operator, type Operators } from "./operator.ts";
import { compilePath } from "./paths.ts";
import type { Scope } from "./scope.ts";
import { sizeOf, type Term } from "./term.ts";
import { BOOL, INT, STRING, UNKNOWN } from "./types.ts";

export const OPERATORS: Operators = { ...LOGIC, ...ARITHMETIC, ...GEOMETRY };
export const VAR = "var";

type Scalar = null | boolean | number | string;
/** A lone operand may stand without a list, so each has its own way down from the call. */
type Call = { name: string; operands: readonly Json[]; siteOf(site: Site, index: number): Site };

function parseCall(source: Json): Call | undefined {
  if (!isObject(source)) return undefined;
  const keys = Object.keys(source);
  if (keys.length === AXES.length && AXES.every((axis) => keys.includes(axis))) {
    const operands = AXES.map((axis) => source[axis] ?? null);
    return { name: "vec", operands, siteOf: (site, index) => site.at(AXES[index] ?? index) };
  }
  const [name] = keys;
  if (name === undefined || keys.length > 1) return undefined;
  const held = source[name] ?? null;
  return Array.isArray(held)
    ? { name, operands: held, siteOf: (site, index) => site.at(name).at(index) }
    : { name, operands: [held], siteOf: (site) => site.at(name) };
}

function broken(site: Site): Term {
  return { type: UNKNOWN, run: () => null, size: 1, reach: -1, site, label: "", operands: [] };
}

function compileLiteral(value: Scalar, site: Site): Term | undefined {
  const type = { number: INT, string: STRING, boolean: BOOL }[typeof value as string] ?? { kind: "null" };
  if (type.kind === "int" || type.kind === "string") {
    const why = misfit({ type: type.kind }, value);
    if (why) return site.report(`${excerpt(value)} ${why}.`);
  }
  return { ...broken(site), type, run: () => value, label: excerpt(value), literal: value };
}

function compileVar({ operands }: Call, scope: Scope, site: Site): Term | undefined {
  const [path] = operands;
  if (typeof path !== "string" || operands.length > 1) {
    return site
      .at(VAR)
      .report("`var` takes one path, written out.", 'For example {"var": "self.position.x"}.');
  }
  if (path.split(".").length > LIMITS.expressionDepth) {
    return site.at(VAR).report(`A path has at most ${LIMITS.expressionDepth} steps.`);
  }
  const reading = compilePath(path, scope, site.at(VAR));
  return reading && { ...reading, site, label: path, operator: VAR, operands: [] };
}

function combined(operands: readonly Term[], fuel: number) {
  return {
    operands,
    size: fuel + sizeOf(...operands),
    reach: Math.max(-1, ...operands.map(({ reach }) => reach)),
  };
}

function describeArity({ arity: [least, most] }: Operator): string {
  return least === most ? `${least}` : most === MANY ? `${least} or more` : `${least} or ${most}`;
}

function compileNested(source: Json, scope: Scope, site: Site, depth: number): Term | undefined {
  if (source === null || typeof source !== "object") return compileLiteral(source, site);
  if (depth > LIMITS.expressionDepth) {
    return site.report(
      `An expression nests at most ${LIMITS.expressionDepth} deep.`,
      "Name a part with `let`.",
    );
  }
  const nested = (item: Json, at: Site) => compileNested(item, scope, at, depth + 1) ?? broken(at);
  if (Array.isArray(source)) {
    const items = source.map((item, index) => nested(item, site.at(index)));
    return { ...broken(site), ...combined(items, 0), type: { kind: "list" } };
  }
  const call = parseCall(source);
  if (!call)
    return site.report("An expression object has one key, its operator.", 'For example {"+": [1, 2]}.');
  const { name } = call;
  if (name === VAR) return compileVar(call, scope, site);
  const operands = call.operands.map((item, index) => nested(item, call.siteOf(site, index)));
  const operator = own(OPERATORS, name);
  if (!operator) return site.at(name).unknown("operator", name, [VAR, ...Object.keys(OPERATORS)]);
  if (operands.length < operator.arity[0] || operands.length > operator.arity[1]) {
    const message = `\`${name}\` takes ${describeArity(operator)} operands, not ${operands.length}.`;
    return site.at(name).report(message, operator.signature);
  }
  return {
    ...operator.compile({ scope, site: site.at(name) }, ...operands),
    ...combined(operands, 1 + (operator.fuel ?? 0)),
    ...(operator.draws && { reach: Infinity }),
    site,
    label: `The result of \`${name}\``,
    operator: name,
  };
}

export function compileExpression(source: Json, scope: Scope, site: Site): Term {
  const term = compileNested(source, scope, site, 1);
  if (term?.type.kind !== "list") return term ?? broken(site);
  return site.report("A list can only be the second operand of `in`.") ?? broken(site);
}

/** Compiles the expression at one key of a definition, if it has that key. */
export function compileOptional(source: Json | undefined, scope: Scope, site: Site): Term | undefined {
  return source === undefined ? undefined : compileExpression(source, scope, site);
}

/** Plain text for an expression that has passed the checker. */
export function renderExpression(source: Json, isNested = false): string {
  if (Array.isArray(source)) return `[${source.map((item) => renderExpression(item)).join(", ")}]`;
  const call = isVec(source) ? undefined : parseCall(source);
  if (!call) return renderValue(source);
  if (call.name === VAR) return String(call.operands[0]);
  const { render } = own(OPERATORS, call.name) ?? {};
  const operands = call.operands.map((operand) => renderExpression(operand, render !== undefined));
  if (!render) return `${call.name}(${operands.join(", ")})`;
  return isNested ? `(${render(...operands)})` : render(...operands);
}
