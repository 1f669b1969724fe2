/** A checked expression, and the ways to demand one kind of value of it. */
import type { Json } from "../../log/json.ts";
import { Failure, type Host } from "../host.ts";
import { LIMITS } from "../limits.ts";
import type { Site } from "../site.ts";
import { showCell } from "../space.ts";
import { lengthOf } from "../text.ts";
import { AGENT, idOf, type Ref, typeOfId, type Vec } from "../values.ts";
import type { Run } from "./scope.ts";
import { AGENT_REF, describeType, mayMeet, type Type } from "./types.ts";

export type Term = {
  readonly type: Type;
  readonly run: Run;
  /** The fuel that it costs, apart from work on text. */
  readonly size: number;
  /** The highest slot that it reads: -1 for none, and Infinity if it draws. */
  readonly reach: number;
  readonly site: Site;
  /** What a failure calls it. For a `var`, its path. */
  readonly label: string;
  readonly operator?: string;
  readonly operands: readonly Term[];
  /** Its value, if it is written out. */
  readonly literal?: Json;
};

type Plain = { int: number; bool: boolean; string: string };

const CHARACTERS_PER_FUEL = 16;

const CONVERSIONS: Readonly<Partial<Record<Type["kind"], string>>> = {
  bool: 'Nothing is truthy: compare with "==" or "!=", or use "exists".',
  string: '"cat" makes text of any value.',
};

export function reportMismatch(term: Term, wanted: string, hint?: string): undefined {
  const isPath = typeof term.literal === "string" && /^[a-z]\w*(\.\w+)*$/.test(term.literal);
  term.site.report(
    `Expected ${wanted}, but this is ${describeType(term.type)}.`,
    isPath ? `To read a name, write {"var": "${term.literal}"}.` : hint,
  );
}

function expect(term: Term, ...kinds: Type["kind"][]): void {
  if (term.type.kind === "unknown" || kinds.includes(term.type.kind)) return;
  const wanted = kinds.map((kind) => describeType({ kind })).join(" or ");
  reportMismatch(term, wanted, kinds[0] && CONVERSIONS[kinds[0]]);
}

function present<Result>(run: Run<Result | null>, reason: string): Run<Result> {
  return (frame) => run(frame) ?? fail(reason);
}

export function fail(reason: string): never {
  throw new Failure(reason);
}

/** Also turns -0 into 0, which JSON would lose. */
export function whole(value: number): number {
  return Number.isSafeInteger(value) ? value + 0 : fail("A number overflowed.");
}

export function burnText(host: Host, length: number): void {
  if (length >= CHARACTERS_PER_FUEL) host.burn(Math.floor(length / CHARACTERS_PER_FUEL));
}

/** Joins text, paying for it and keeping it within the limit. */
export function append(host: Host, text: string, more: string): string {
  burnText(host, more.length);
  const joined = text + more;
  if (joined.length <= LIMITS.stringLength) return joined;
  burnText(host, joined.length);
  return lengthOf(joined) <= LIMITS.stringLength
    ? joined
    : fail(`A text grew past ${LIMITS.stringLength} characters.`);
}

export function need<Kind extends keyof Plain>(term: Term, kind: Kind): Run<Plain[Kind]> {
  expect(term, kind);
  return term.run as Run<Plain[Kind]>;
}

export function needCount(term: Term): Run<number> {
  const run = need(term, "int");
  if (typeof term.literal === "number" && term.literal < 0) term.site.report("This cannot be negative.");
  return (frame) => {
    const count = run(frame);
    return count < 0 ? fail(`${term.label} is negative.`) : count;
  };
}

export function needVec(term: Term): Run<Vec> {
  expect(term, "vec");
  return present(term.run as Run<Vec | null>, `${term.label} is null.`);
}

export function needRefOrNull(term: Term): Run<Ref | null> {
  expect(term, "ref");
  return term.run as Run<Ref | null>;
}

export function needId(term: Term): Run<string> {
  const run = present(needRefOrNull(term), `${term.label} is null.`);
  return (frame) => idOf(run(frame));
}

export function needAgentOrNull(term: Term): Run<string | null> {
  if (term.type.kind === "null") return () => null;
  if (!mayMeet(term.type, AGENT_REF)) reportMismatch(term, "an agent");
  const run = needRefOrNull(term);
  return (frame) => {
    const ref = run(frame);
    if (ref === null) return null;
    return typeOfId(idOf(ref)) === AGENT ? idOf(ref) : fail(`${term.label} is not an agent.`);
  };
}

export function needAgent(term: Term): Run<string> {
  if (term.type.kind === "null") reportMismatch(term, "an agent");
  return present(needAgentOrNull(term), `${term.label} is null.`);
}

/** A place is a vec, or an entity's position. */
export function needPlaceOrNull(term: Term): Run<Vec | null> {
  expect(term, "vec", "ref");
  if (term.type.kind !== "ref") return term.run as Run<Vec | null>;
  const run = term.run as Run<Ref | null>;
  return (frame) => {
    const ref = run(frame);
    return ref === null ? null : (frame.host.read(ref, "position") as Vec | null);
  };
}

export function needPlace(term: Term): Run<Vec> {
  return present(needPlaceOrNull(term), `${term.label} is nowhere.`);
}

/** Any value as text. An entity is its id. */
export function needText(term: Term): Run<string> {
  if (term.type.kind === "list") reportMismatch(term, "a single value");
  const { run, type } = term;
  return (frame) => {
    const value = run(frame);
    if (value === null || typeof value !== "object") return String(value);
    return type.kind === "vec" ? showCell(value as Vec) : idOf(value as Ref);
  };
}

export function sizeOf(...terms: readonly (Term | undefined)[]): number {
  return terms.reduce((size, term) => size + (term?.size ?? 0), 0);
}
