/** Operators on whole numbers and on text. */
import { blake3 } from "../../log/hash.ts";
import { lengthOf } from "../text.ts";
import { infix, MANY, type Operator, type Operators } from "./operator.ts";
import type { Run } from "./scope.ts";
import { append, burnText, fail, need, needText, type Term, whole } from "./term.ts";
import { INT, STRING, type Type } from "./types.ts";

function fold(combine: (a: number, b: number) => number): Operator["compile"] {
  return (_, head, ...tail) => {
    const first = need(head, "int");
    const rest = tail.map((operand) => need(operand, "int"));
    const run: Run = (frame) => {
      let result = first(frame);
      for (const next of rest) result = whole(combine(result, next(frame)));
      return result;
    };
    return { type: INT, run };
  };
}

function ofInt(apply: (value: number) => number): Operator["compile"] {
  return (_, operand) => {
    const value = need(operand, "int");
    return { type: INT, run: (frame) => apply(value(frame)) };
  };
}

function ofText(type: Type, apply: (text: string) => number | string): Operator["compile"] {
  return (_, operand) => {
    const read = need(operand, "string");
    const run: Run = (frame) => {
      const text = read(frame);
      burnText(frame.host, text.length);
      return apply(text);
    };
    return { type, run };
  };
}

function divisor(value: number): number {
  return value === 0 ? fail("A number was divided by zero.") : value;
}

function remainder(a: number, b: number): number {
  const truncated = a % divisor(b);
  return truncated !== 0 && truncated < 0 !== b < 0 ? truncated + b : truncated;
}

const negate = ofInt((value) => 0 - value);
const subtract = fold((a, b) => a - b);
const SEVERAL = { signature: "int, int… → int", arity: [2, MANY] } as const;
const PAIR = { signature: "int, int → int", arity: [2, 2] } as const;

export const ARITHMETIC: Operators = {
  "+": { ...SEVERAL, compile: fold((a, b) => a + b), render: infix("+") },
  "-": {
    signature: "int, int? → int",
    arity: [1, 2],
    compile: (context, a, b?: Term) => (b ? subtract(context, a, b) : negate(context, a)),
    render: (a, b?: string) => (b === undefined ? `-${a}` : `${a} - ${b}`),
  },
  "*": { ...SEVERAL, compile: fold((a, b) => a * b), render: infix("*") },
  "/": {
    ...PAIR,
    doc: "Rounds down.",
    compile: fold((a, b) => Math.floor(a / divisor(b))),
    render: infix("/"),
  },
  "%": { ...PAIR, doc: "Has the divisor's sign.", compile: fold(remainder), render: infix("mod") },
  min: { ...SEVERAL, compile: fold(Math.min) },
  max: { ...SEVERAL, compile: fold(Math.max) },
  abs: { signature: "int → int", arity: [1, 1], compile: ofInt(Math.abs) },
  random: {
    signature: "low, high → int",
    doc: "A fresh draw each time, both ends included.",
    arity: [2, 2],
    fuel: 8,
    draws: true,
    compile(_, a, b) {
      const [least, most] = [need(a, "int"), need(b, "int")];
      const run: Run = (frame) => {
        const [low, high] = [least(frame), most(frame)];
        if (whole(high - low + 1) < 1) fail("A draw's low end is above its high end.");
        return frame.host.random(low, high);
      };
      return { type: INT, run };
    },
  },
  cat: {
    signature: "any… → string",
    doc: "Joins as text. An entity gives its id, and a vec `(1, 2, 3)`.",
    arity: [1, MANY],
    compile(_, ...operands) {
      const parts = operands.map(needText);
      return {
        type: STRING,
        run: (frame) => parts.reduce((text, part) => append(frame.host, text, part(frame)), ""),
      };
    },
  },
  length: {
    signature: "string → int",
    doc: "In code points.",
    arity: [1, 1],
    compile: ofText(INT, lengthOf),
  },
  hash: {
    signature: "string → string",
    doc: "BLAKE3 of its UTF-8, as 64 lowercase hex digits.",
    arity: [1, 1],
    fuel: 8,
    compile: ofText(STRING, blake3),
  },
};
