/** A trigger's definition: the hooks, its schema, its check and compilation, and its plain text. */
import Type, { type Static, type TObject } from "typebox";
import { isObject, type Json } from "../log/json.ts";
import type { Catalog } from "./catalog.ts";
import { compileEffects, Effects, renderEffects } from "./effects/effects.ts";
import { Bindings, compileEach, EachSchema, renderEach } from "./language/bindings.ts";
import { compileConditions, Requirements, renderConditions } from "./language/conditions.ts";
import { compileOptional, renderExpression } from "./language/expression.ts";
import { bind, type Datum, newSlot, openFrame, openScope, type Scope } from "./language/scope.ts";
import { needAgentOrNull } from "./language/term.ts";
import { AGENT_REF, refTo, STRING, type Type as StaticType, UNKNOWN, VEC } from "./language/types.ts";
import type { Hook, Trigger } from "./law.ts";
import { indent, renderDoc } from "./quote.ts";
import { Doc, Expression, Name } from "./shape.ts";
import type { Site } from "./site.ts";

const HOOK_KEYS = ["every", "each", "verbs", "types", "by", "require", "effects", "otherwise"] as const;
type BoundName = "self" | "verb" | "origin" | "before" | "after" | "by" | "text" | "channel";

type HookRow = {
  /** When it runs, as a rendering says it. */
  readonly runs: string;
  readonly doc?: string;
  readonly takes: readonly (typeof HOOK_KEYS)[number][];
  readonly binds: readonly BoundName[];
};

export const HOOKS: Readonly<Record<Hook, HookRow>> = {
  enact: {
    runs: "once, at the first tick close with this law in force",
    takes: ["by", "effects"],
    binds: [],
  },
  tick: {
    runs: "at the close of a tick",
    doc: "With `each`, once for each match, each its own transaction. If its share of the tick runs out, it goes on from there next time.",
    takes: ["every", "each", "by", "effects", "otherwise"],
    binds: [],
  },
  arrive: { runs: "for each newcomer", takes: ["by", "effects"], binds: ["self"] },
  act: {
    runs: "inside an act, after its effects",
    doc: "Failing vetoes the act. `origin` is where the actor stood. With one verb in `verbs`, `args` is bound too.",
    takes: ["verbs", "require", "by", "effects"],
    binds: ["self", "verb", "origin"],
  },
  change: {
    runs: "as a guard on each entity that any law creates, moves, changes or destroys",
    doc: "Failing, or any error, vetoes that whole transaction. `before` is null for a creation and `after` for a destruction; they have the fields that all of `types` share. `by` is the actor, a trigger's `by`, or null.",
    takes: ["types", "require"],
    binds: ["before", "after", "by"],
  },
  speak: { runs: "after speech, at the tick", takes: ["by", "effects"], binds: ["self", "text"] },
  channel: {
    runs: "for speech on a channel",
    doc: "Queued like an act. `if` says whether the channel is this trigger's, and its effects must deliver the text.",
    takes: ["require", "effects"],
    binds: ["self", "channel", "text"],
  },
};

const Names = (description: string) =>
  Type.Optional(Type.Array(Name("A name."), { minItems: 1, maxItems: 64, description }));

export const TRIGGER_KEYS = {
  id: Name("The trigger. An existing one is replaced."),
  doc: Doc,
  when: Type.Unsafe<Hook>({
    enum: Object.keys(HOOKS),
    description: `One of ${Object.keys(HOOKS).join(", ")}.`,
  }),
  every: Type.Optional(Expression('Ticks between runs: a number, or {"var": "params.<name>"}.')),
  each: Type.Optional(EachSchema),
  verbs: Names("Only these verbs."),
  types: Names("Only entities of these types."),
  let: Bindings("Bound in order, before `if`."),
  if: Type.Optional(Expression("bool: nothing happens unless it holds.")),
  require: Requirements("Each `{that, else}` must hold, or it vetoes with that reason."),
  by: Type.Optional(Expression("The agent that it acts for: guards see it, and it owns what is created.")),
  effects: Effects,
  otherwise: Type.With(Effects, {
    description:
      "Effects that run in its place, for nobody, if a run fails or is vetoed (but not for want of fuel). They see the match and `reason`.",
  }),
};

export type TriggerDefinition = Static<TObject<typeof TRIGGER_KEYS>>;

/** The period, or the name of the param that holds it. */
function readPeriod(
  every: Json = 1,
  { catalog: { params }, unit }: Scope,
  site: Site,
): number | string | undefined {
  if (typeof every === "number" && Number.isSafeInteger(every) && every >= 1) return every;
  const path = isObject(every) && Object.keys(every).length === 1 ? every.var : undefined;
  if (typeof path !== "string" || !path.startsWith("params.")) {
    return site.report('`every` is a whole number from 1, or {"var": "params.<name>"}.');
  }
  const name = path.slice("params.".length);
  const param = params.get(name);
  if (!param) return site.at("var").unknown("name", name, params.keys(), "params.");
  unit.paramsRead.add(name);
  // Judged by its bound, so that no later value of the param can break this law.
  return param.min >= 1
    ? name
    : site.report(`\`${path}\` could be set below 1.`, "Use one whose `min` is 1 or more.");
}

function allKnown(
  names: readonly string[] = [],
  known: ReadonlyMap<string, unknown>,
  noun: string,
  site: Site,
) {
  names.forEach((name, index) => {
    if (!known.has(name)) site.at(index).unknown(noun, name, known.keys());
  });
  return names.every((name) => known.has(name));
}

function checkKeys(definition: TriggerDefinition, site: Site): void {
  const { when } = definition;
  const { takes } = HOOKS[when];
  for (const key of HOOK_KEYS) {
    if (definition[key] === undefined || takes.includes(key)) continue;
    const hooks = Object.entries(HOOKS).flatMap(([hook, row]) => (row.takes.includes(key) ? [hook] : []));
    site.at(key).report(`The \`${when}\` hook does not take \`${key}\`.`, `It is for: ${hooks.join(", ")}.`);
  }
  if (!definition.effects?.length && !definition.require?.length) {
    const wanted = takes.filter((key) => key === "effects" || key === "require");
    site.report("This trigger would do nothing.", `Give it \`${wanted.join("` or `")}\`.`);
  }
}

/** The scope that the hook opens, and the slot of each name that it binds. */
function openHook({ when, verbs, types }: TriggerDefinition, catalog: Catalog, site: Site) {
  allKnown(verbs, catalog.verbParams, "verb", site.at("verbs"));
  const changed = allKnown(types, catalog.types, "type", site.at("types"))
    ? refTo(...new Set(types))
    : UNKNOWN;
  const boundTypes: Record<BoundName, StaticType> = {
    self: AGENT_REF,
    by: AGENT_REF,
    verb: { kind: "string", among: verbs ?? catalog.verbNames },
    origin: VEC,
    before: changed,
    after: changed,
    text: STRING,
    channel: STRING,
  };
  const [onlyVerb = "", ...others] = verbs ?? [];
  let scope = openScope(catalog, (others.length === 0 && catalog.verbParams.get(onlyVerb)) || null);
  const slots = HOOKS[when].binds.map((name) => {
    const slot = newSlot(scope);
    scope = bind(scope, name, slot, boundTypes[name], site);
    return { name, slot };
  });
  return { scope, slots };
}

const NO_ARGS = {};

export function compileTrigger(definition: TriggerDefinition, since: number, catalog: Catalog, site: Site) {
  checkKeys(definition, site);
  const hook = openHook(definition, catalog, site);
  const each = definition.each && compileEach(definition.each, hook.scope, site.at("each"));
  const { scope, passes } = compileConditions(definition, each?.scope ?? hook.scope, site);
  const byTerm = compileOptional(definition.by, scope, site.at("by"));
  const by = byTerm && needAgentOrNull(byTerm);
  const perform = compileEffects(definition.effects, scope, site.at("effects"));
  const reasonSlot = newSlot(scope);
  const fallback =
    definition.otherwise &&
    bind(each?.scope ?? hook.scope, "reason", reasonSlot, STRING, site.at("otherwise"));
  const recover = fallback && compileEffects(definition.otherwise, fallback, site.at("otherwise"));
  const only = definition.verbs ?? definition.types;
  const period = readPeriod(definition.every, scope, site.at("every")) ?? 1;
  const trigger: Omit<Trigger, "every"> = {
    id: definition.id,
    since,
    only: only ? new Set(only) : null,
    subjects: each ? (host) => each.list(openFrame(scope, host, NO_ARGS)) : null,
    recovers: recover !== undefined,
    run(host, bindings) {
      host.burn(1 + (byTerm?.size ?? 0));
      const frame = openFrame(scope, host, bindings.args ?? NO_ARGS);
      for (const { name, slot } of hook.slots) frame.slots[slot] = (bindings[name] ?? null) as Datum;
      if (each) {
        // The run for an earlier subject may have destroyed this one.
        if (bindings.subject === undefined || !host.exists(bindings.subject)) return false;
        frame.slots[each.slot] = bindings.subject;
      }
      if (recover && bindings.reason !== undefined) {
        frame.slots[reasonSlot] = bindings.reason;
        recover(frame);
        return true;
      }
      if (!passes(frame)) return false;
      if (by) host.actFor(by(frame));
      perform(frame);
      return true;
    },
  };
  return { trigger, period, unit: scope.unit };
}

export function renderTrigger(definition: TriggerDefinition): string {
  const { id, when, doc, every, each, verbs, types, by, effects, otherwise } = definition;
  const body = [
    ...renderDoc(doc),
    ...(every === undefined ? [] : [`Every ${renderExpression(every)} ticks`]),
    ...(verbs ? [`Only for the verbs ${verbs.join(", ")}`] : []),
    ...(types ? [`Only for the types ${types.join(", ")}`] : []),
    ...(each ? renderEach(each) : []),
    ...renderConditions(definition),
    ...(by === undefined ? [] : [`Acting for ${renderExpression(by)}`]),
    ...renderEffects(effects),
    ...(otherwise ? ["If that fails for a reason, then instead:", ...indent(renderEffects(otherwise))] : []),
  ];
  return [`trigger ${id}, which runs ${HOOKS[when].runs}:`, ...indent(body)].join("\n");
}
