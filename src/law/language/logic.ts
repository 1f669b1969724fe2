/** Operators that choose and compare. */
import { sameCell } from "../space.ts";
import { idOf, type Ref, typeOfId, type Vec } from "../values.ts";
import { infix, MANY, type Operator, type Operators } from "./operator.ts";
import type { Datum, Run } from "./scope.ts";
import { burnText, need, needRefOrNull, reportMismatch, type Term } from "./term.ts";
import { BOOL, describeType, mayMeet, refTo, UNKNOWN, unite } from "./types.ts";

const sameValue = (a: Datum, b: Datum) => a === b;
const sameVec = (a: Datum, b: Datum) => sameCell(a as Vec | null, b as Vec | null);
const sameRef = (a: Datum, b: Datum) => (a && idOf(a as Ref)) === (b && idOf(b as Ref));

/** Refuses a comparison that could never hold, as a misspelt enum could not. */
function equality(a: Term, b: Term): (a: Datum, b: Datum) => boolean {
  const type = unite(a.type, b.type);
  if (!type || !mayMeet(a.type, b.type)) {
    const [blamed, other] = typeof a.literal === "string" ? [a, b] : [b, a];
    reportMismatch(blamed, `something to compare with ${describeType(other.type)}`);
  }
  for (const [{ literal, site }, { type: other }] of [
    [a, b],
    [b, a],
  ] as const) {
    if (typeof literal === "string" && other.kind === "string" && other.among?.includes(literal) === false) {
      site.unknown("choice", literal, other.among);
    }
  }
  return type?.kind === "vec" ? sameVec : type?.kind === "ref" ? sameRef : sameValue;
}

function equals(word: string, wanted: boolean): Operator {
  return {
    signature: "a, b → bool",
    doc: "Strict: both of one type. Vecs compare by value, entities by id, and either with null.",
    arity: [2, 2],
    compile(_, a, b) {
      const same = equality(a, b);
      const [left, right] = [a.run, b.run];
      return { type: BOOL, run: (frame) => same(left(frame), right(frame)) === wanted };
    },
    render: infix(word),
  };
}

function order(word: string, holds: (a: number, b: number) => boolean): Operator {
  return {
    signature: "int, int, int? → bool",
    arity: [2, 3],
    compile(_, a, b, c?: Term) {
      const [first, second, third] = [need(a, "int"), need(b, "int"), c && need(c, "int")];
      const run: Run = (frame) => {
        const low = first(frame);
        const middle = second(frame);
        return holds(low, middle) && (!third || holds(middle, third(frame)));
      };
      return { type: BOOL, run };
    },
    render: infix(word),
  };
}

function connective(word: string, decisive: boolean): Operator {
  return {
    signature: "bool… → bool",
    doc: `Stops at the first ${decisive}.`,
    arity: [1, MANY],
    compile(_, ...operands) {
      const tests = operands.map((operand) => need(operand, "bool"));
      const run: Run = (frame) => {
        for (const test of tests) if (test(frame) === decisive) return decisive;
        return !decisive;
      };
      return { type: BOOL, run };
    },
    render: infix(word),
  };
}

/** Splits `test, result, …, otherwise`. */
function branches<Item>(items: readonly Item[]): { cases: [Item, Item][]; otherwise: Item } {
  const cases: [Item, Item][] = [];
  for (let index = 0; index + 1 < items.length; index += 2)
    cases.push(items.slice(index, index + 2) as [Item, Item]);
  return { cases, otherwise: items.at(-1) as Item };
}

export const LOGIC: Operators = {
  if: {
    signature: "bool, a, (bool, a)…, a → a",
    doc: "The last operand is the else, and is required. Only the chosen branch runs.",
    arity: [3, MANY],
    compile({ site }, ...operands) {
      if (operands.length % 2 === 0) site.report("`if` needs a last operand, for when no test holds.");
      const { cases, otherwise } = branches(operands);
      const results = [...cases.map(([, result]) => result), otherwise];
      const type = results.reduce(
        (sofar, result) =>
          unite(sofar, result.type) ?? reportMismatch(result, describeType(sofar)) ?? UNKNOWN,
        (results[0] as Term).type,
      );
      const runs = cases.map(([test, result]) => ({ test: need(test, "bool"), result: result.run }));
      const run: Run = (frame) => {
        for (const { test, result } of runs) if (test(frame)) return result(frame);
        return otherwise.run(frame);
      };
      return { type, run };
    },
    render(...operands) {
      const { cases, otherwise } = branches(operands);
      return `${cases.map(([test, result]) => `if ${test} then ${result} else `).join("")}${otherwise}`;
    },
  },
  and: connective("and", false),
  or: connective("or", true),
  "!": {
    signature: "bool → bool",
    arity: [1, 1],
    compile(_, operand) {
      const test = need(operand, "bool");
      return { type: BOOL, run: (frame) => !test(frame) };
    },
    render: (operand) => `not ${operand}`,
  },
  "==": equals("=", true),
  "!=": equals("!=", false),
  "<": order("<", (a, b) => a < b),
  "<=": order("<=", (a, b) => a <= b),
  ">": order(">", (a, b) => a > b),
  ">=": order(">=", (a, b) => a >= b),
  in: {
    signature: "a, [a…] → bool; string, string → bool",
    doc: "Whether it is in the list, or is part of the text.",
    arity: [2, 2],
    compile(_, sought, within) {
      if (within.type.kind === "list") {
        const items = within.operands.map((item) => ({ same: equality(sought, item), item: item.run }));
        const run: Run = (frame) => {
          const value = sought.run(frame);
          return items.some(({ same, item }) => same(value, item(frame)));
        };
        return { type: BOOL, run };
      }
      const [part, whole] = [need(sought, "string"), need(within, "string")];
      const run: Run = (frame) => {
        const [needle, text] = [part(frame), whole(frame)];
        burnText(frame.host, needle.length + text.length);
        return text.includes(needle);
      };
      return { type: BOOL, run };
    },
    render: infix("is in"),
  },
  exists: {
    signature: "entity → bool",
    doc: "False for null, and for a ref to something destroyed.",
    arity: [1, 1],
    compile(_, operand) {
      const entity = needRefOrNull(operand);
      const run: Run = (frame) => {
        const ref = entity(frame);
        return typeof ref === "string" ? frame.host.exists(ref) : ref !== null;
      };
      return { type: BOOL, run };
    },
    render: (operand) => `${operand} exists`,
  },
  as: {
    signature: 'entity, "type" → entity',
    doc: "The entity if it is of that type, so that its fields can be used; else null.",
    arity: [2, 2],
    compile({ scope }, operand, { literal: type, site }) {
      const entity = needRefOrNull(operand);
      const possible = (operand.type.kind === "ref" && operand.type.among) || scope.catalog.typeNames;
      const run: Run = (frame) => {
        const ref = entity(frame);
        return ref !== null && typeOfId(idOf(ref)) === type ? ref : null;
      };
      if (typeof type !== "string") site.report("Expected a type's name, written out.");
      else if (!possible.includes(type)) site.unknown("type", type, possible);
      else return { type: refTo(type), run };
      return { type: UNKNOWN, run };
    },
    render: infix("as"),
  },
};
