/** A verb's definition: its schema, its check and compilation, and its plain text. */
import Type, { type Static, type TObject } from "typebox";
import type { Catalog } from "./catalog.ts";
import { compileEffects, Effects, renderEffects } from "./effects/effects.ts";
import { checkField, inNameOrder, ParamSchema, renderField } from "./fields.ts";
import { Bindings } from "./language/bindings.ts";
import { compileConditions, Requirements, renderConditions } from "./language/conditions.ts";
import { bind, newSlot, openFrame, openScope } from "./language/scope.ts";
import { AGENT_REF } from "./language/types.ts";
import type { Verb } from "./law.ts";
import { indent, renderDoc } from "./quote.ts";
import { ByName, Closed, Doc, Name } from "./shape.ts";
import type { Site } from "./site.ts";

const DEFAULT_COST = 1;

/** A verb's params sit beside these in a call of `act`. */
export const ACT_ARGUMENTS = ["verb", "args", "steps", "cancel", "await", "done"];
const ACT_OPTIONS = ["dryrun", "sessiontoken", "idempotencykey", "expectedversion"];

const Points = Type.Optional(Type.Integer({ minimum: 0, maximum: 10 }));

export const VERB_KEYS = {
  name: Name("The verb. An existing one is replaced."),
  doc: Doc,
  cost: Type.Optional(
    Type.Integer({ minimum: 0, maximum: 64, description: `Budget that it costs (${DEFAULT_COST}).` }),
  ),
  params: Type.Optional(ByName(ParamSchema, "Declarations by name, read as `args.<name>`.")),
  let: Bindings("Bound once, in order, before `require`."),
  require: Requirements("Each `{that, else}` must hold, or the act fails with that reason."),
  effects: Effects,
  standing: Type.Optional(
    Closed(
      { fame: Points, notoriety: Points },
      "`{fame, notoriety}`, 0 to 10: earned only before witnesses.",
    ),
  ),
};

export type VerbDefinition = Static<TObject<typeof VERB_KEYS>>;

export function compileVerb(definition: VerbDefinition, catalog: Catalog, site: Site) {
  const params = new Map(inNameOrder(definition.params));
  for (const [name, param] of params) {
    const at = site.at("params").at(name);
    checkField(param, catalog.typeNames, at);
    if (ACT_ARGUMENTS.includes(name) || ACT_OPTIONS.includes(name.replaceAll("_", ""))) {
      at.report(`\`${name}\` is one of \`act\`'s own arguments.`, "Choose another name.");
    }
  }
  const outer = openScope(catalog, params);
  const selfSlot = newSlot(outer);
  const { scope, passes } = compileConditions(
    definition,
    bind(outer, "self", selfSlot, AGENT_REF, site),
    site,
  );
  const perform = compileEffects(definition.effects, scope, site.at("effects"));
  const verb: Verb = {
    name: definition.name,
    doc: definition.doc ?? "",
    cost: definition.cost ?? DEFAULT_COST,
    params,
    standing: { fame: 0, notoriety: 0, ...definition.standing },
    run(host, self, args) {
      const frame = openFrame(scope, host, args);
      frame.slots[selfSlot] = self;
      if (passes(frame)) perform(frame);
    },
  };
  return { verb, unit: scope.unit };
}

export function renderVerb(definition: VerbDefinition): string {
  const { name, cost = DEFAULT_COST, doc, params, standing, effects } = definition;
  const body = [
    ...renderDoc(doc),
    ...inNameOrder(params).map(([param, field]) => `Takes ${renderField(param, field)}`),
    ...renderConditions(definition),
    ...(effects?.length ? renderEffects(effects) : ["It has no effects"]),
    ...inNameOrder(standing).map(([kind, points]) => `Before witnesses it earns ${points} ${kind}`),
  ];
  return [`verb ${name}, which costs ${cost}:`, ...indent(body)].join("\n");
}
