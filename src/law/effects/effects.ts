/** The table of effects, and the keys that any of them may take. */
import Type, { type Static, type TObject } from "typebox";
import { isObject, type Json, type JsonObject } from "../../log/json.ts";
import { Bindings, bindIfNamed, compileEach, EachSchema, renderEach } from "../language/bindings.ts";
import { compileConditions, Requirements, renderConditions } from "../language/conditions.ts";
import { compileExpression, renderExpression } from "../language/expression.ts";
import { bind, type Frame, newSlot, type Run, type Scope } from "../language/scope.ts";
import { needCount } from "../language/term.ts";
import { INT, refTo, UNKNOWN } from "../language/types.ts";
import { LIMITS } from "../limits.ts";
import { indent } from "../quote.ts";
import { Closed, choose, conform, Expression, Part } from "../shape.ts";
import type { Site } from "../site.ts";
import { create } from "./create.ts";
import { destroy } from "./destroy.ts";
import type { Effect } from "./effect.ts";
import { emit } from "./emit.ts";
import { move } from "./move.ts";
import { reveal } from "./reveal.ts";
import { setField } from "./set-field.ts";
import { transfer } from "./transfer.ts";

export const MODIFIERS = {
  each: Type.Optional(EachSchema),
  repeat: Type.Optional(Expression("int: that many times, binding `index` from 0. Not with `each`.")),
  let: Bindings("Bound afresh each time, for this effect alone."),
  if: Type.Optional(Expression("bool: the effect is skipped unless it holds.")),
  require: Requirements("Checked after `if`, against the writes so far. Failing rolls everything back."),
};

type Modifiers = Static<TObject<typeof MODIFIERS>>;

export const EFFECTS = Object.fromEntries(
  Object.entries({ create, destroy, move, transfer, set_field: setField, reveal, emit }).map(
    ([name, effect]) => [
      name,
      { ...effect, schema: Closed({ effect: Type.Enum([name]), ...effect.keys, ...MODIFIERS }, effect.doc) },
    ],
  ),
);

export const Effects = Type.Optional(
  Type.Array(Part("effect"), {
    maxItems: LIMITS.effects,
    description: "Run in order, all or nothing. Each sees the writes before it.",
  }),
);

type Loop = { readonly scope: Scope; over(body: Run<void>): Run<void> };

function compileLoop({ each, repeat }: Modifiers, outer: Scope, site: Site): Loop {
  if (each) {
    if (repeat !== undefined) site.at("repeat").report("An effect takes `each` or `repeat`, not both.");
    const { list, slot, scope } = compileEach(each, outer, site.at("each"));
    const over = (body: Run<void>) => (frame: Frame) => {
      for (const id of list(frame)) {
        frame.slots[slot] = id;
        body(frame);
      }
    };
    return { scope, over };
  }
  if (repeat === undefined) return { scope: outer, over: (body) => body };
  const term = compileExpression(repeat, outer, site.at("repeat"));
  const [count, slot] = [needCount(term), newSlot(outer)];
  const over = (body: Run<void>) => (frame: Frame) => {
    frame.host.burn(term.size);
    const times = count(frame);
    for (let index = 0; index < times; index++) {
      // A pass whose `if` is false must cost something too.
      frame.host.burn(1);
      frame.slots[slot] = index;
      body(frame);
    }
  };
  return { scope: bind(outer, "index", slot, INT, site.at("repeat")), over };
}

/** `slot` receives what the effect makes, if it is to be named. */
function compileEffect(source: Json, outer: Scope, site: Site, slot?: number): Run<void> | undefined {
  const kind = choose(EFFECTS, "effect", source, site);
  const effect = kind && (conform(kind.schema, source, site) as (Modifiers & JsonObject) | undefined);
  if (!kind || !effect) return undefined;
  const loop = compileLoop(effect, outer, site);
  const { scope, passes } = compileConditions(effect, loop.scope, site);
  let fuel = 1;
  const term = (expression: Json, ...keys: string[]) => {
    const compiled = compileExpression(
      expression,
      scope,
      keys.reduce((at, key) => at.at(key), site),
    );
    fuel += compiled.size;
    return compiled;
  };
  const perform = kind.compile(effect, { scope, site, term });
  if (!perform) return undefined;
  return loop.over((frame) => {
    if (!passes(frame)) return;
    frame.host.burn(fuel);
    const made = perform(frame);
    if (slot !== undefined) frame.slots[slot] = made as string;
  });
}

export function compileEffects(sources: readonly Json[] = [], outer: Scope, site: Site): Run<void> {
  let scope = outer;
  const steps = sources.flatMap((source, index) => {
    const { as, type } = isObject(source) ? source : ({} as JsonObject);
    const slot = as === undefined ? undefined : newSlot(scope);
    const step = compileEffect(source, scope, site.at(index), slot);
    if (slot !== undefined) {
      const made = typeof type === "string" && scope.catalog.types.has(type) ? refTo(type) : UNKNOWN;
      scope = bindIfNamed(scope, as, slot, made, site.at(index).at("as"));
    }
    return step ?? [];
  });
  return (frame) => {
    for (const step of steps) step(frame);
  };
}

export function renderEffects(sources: readonly Json[] = []): string[] {
  return (sources as (Modifiers & { effect: string })[]).flatMap((effect, index) => {
    const { each, repeat } = effect;
    const [first, ...rest] = [
      ...(each ? renderEach(each) : []),
      ...(repeat === undefined ? [] : [`For each index from 0, ${renderExpression(repeat, true)} times`]),
      ...renderConditions(effect),
      (EFFECTS[effect.effect] as Effect).render(effect),
    ];
    return [`${index + 1}. ${first}`, ...indent(rest).map((line) => ` ${line}`)];
  });
}
