/** Turns a query's `near`, `within` and `where` into a search that uses the host's indexes. */
import type { Search } from "../host.ts";
import { ANCHOR, idOf, type Ref } from "../values.ts";
import { VAR } from "./expression.ts";
import type { Matches } from "./picks.ts";
import type { Frame, Run } from "./scope.ts";
import { need, needCount, needPlaceOrNull, sizeOf, type Term } from "./term.ts";

type Criteria = {
  readonly type: string;
  /** The candidate's slot. A term that reaches only lower ones is the same for every candidate. */
  readonly slot: number;
  readonly near: Term | undefined;
  readonly within: Term | undefined;
  readonly where: Term | undefined;
  /** The query's own `let`, to run for each candidate. */
  readonly prepare: Run<void> | undefined;
  /** Fuel for whatever else is done with each match. */
  readonly extraFuel: number;
};

function conjuncts(term: Term): Term[] {
  return term.operator === "and" ? term.operands.flatMap(conjuncts) : [term];
}

/** Recognises `candidate.field == key`, where the field is a ref and the key is fixed. */
function indexedEquality(test: Term, { slot, type }: Criteria) {
  if (test.operator !== "==" || type === ANCHOR) return undefined;
  for (const [side, key] of [test.operands, test.operands.toReversed()]) {
    if (side?.operator !== VAR || side.type.kind !== "ref" || side.reach !== slot) continue;
    const [, field, further] = side.label.split(".");
    if (key && key.reach < slot && field && field !== "anchor" && !further) {
      return { test, field, key: key.run as Run<Ref | null> };
    }
  }
  return undefined;
}

export function compileSearch(criteria: Criteria): Matches {
  const { type, slot, prepare, extraFuel } = criteria;
  const near = criteria.near && needPlaceOrNull(criteria.near);
  const within = criteria.within && needCount(criteria.within);
  if (criteria.where) need(criteria.where, "bool");

  // Leading tests that ignore the candidate run once, and so can shield `near` and the key from a null.
  const all = criteria.where ? conjuncts(criteria.where) : [];
  const firstVarying = all.findIndex(({ reach }) => reach >= slot);
  const gates = firstVarying === -1 ? all : all.slice(0, firstVarying);
  const tests = all.slice(gates.length);
  const index = tests.map((test) => indexedEquality(test, criteria)).find(Boolean);
  const unindexed = tests.filter((test) => test !== index?.test);
  const setupFuel = 1 + sizeOf(criteria.near, criteria.within, index?.test, ...gates);
  const candidateFuel = 1 + sizeOf(...tests) + extraFuel;

  function plan(frame: Frame): Search | null {
    frame.host.burn(setupFuel);
    for (const gate of gates) if (!gate.run(frame)) return null;
    const search: { -readonly [Key in keyof Search]: Search[Key] } = { type };
    if (near) {
      const cell = near(frame);
      if (cell === null) return null;
      search.near = { cell, within: within ? within(frame) : null };
    }
    const key = index?.key(frame);
    if (index && key) search.holding = { field: index.field, id: idOf(key) };
    return search;
  }

  const remaining = (search: Search) => (search.holding ? unindexed : tests);

  function* visit(frame: Frame, search: Search | null): Generator<string> {
    if (!search) return;
    const filters = remaining(search);
    for (const id of frame.host.find(search)) {
      frame.host.burn(candidateFuel);
      frame.slots[slot] = id;
      prepare?.(frame);
      if (filters.every((filter) => filter.run(frame))) yield id;
    }
  }

  return {
    each: (frame) => visit(frame, plan(frame)),
    count(frame) {
      const search = plan(frame);
      if (search && !prepare && remaining(search).length === 0) return frame.host.count(search);
      return [...visit(frame, search)].length;
    },
  };
}
