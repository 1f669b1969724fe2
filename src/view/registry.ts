/** The registry as `rules` shows it: whole where it fits, and by its essentials where it does not. */
import { registryDocument } from "../law/document.ts";
import type { Law } from "../law/law.ts";
import { describeLimits } from "../law/limits.ts";
import { languageReference, lawExamples } from "../law/reference.ts";
import { isObject, type Json, type JsonObject } from "../log/json.ts";
import { CONSTITUTION } from "../referee/constitution.ts";
import { scenarioReference } from "../referee/scenario/reference.ts";

const documents = new WeakMap<Law, JsonObject>();

export function documentOf(law: Law): JsonObject {
  const document = documents.get(law) ?? registryDocument(law.entries);
  documents.set(law, document);
  return document;
}

/** The paths of `rules` that are not in the registry. */
export const GUIDES: Readonly<Record<string, () => JsonObject>> = {
  language: () => ({ ...languageReference(), trial: scenarioReference() }),
  examples: lawExamples,
  limits: describeLimits,
  constitution: () => CONSTITUTION,
};

function each(section: Json | undefined, show: (row: JsonObject) => Json): JsonObject {
  const rows = Object.entries(isObject(section) ? section : {});
  return Object.fromEntries(rows.map(([name, row]) => [name, show(row as JsonObject)]));
}

const namesIn = (section: Json | undefined) => Object.keys(section ?? {}).join(", ");

const firstSentence = (doc: Json | undefined) => String(doc ?? "").split(/(?<=\.) /, 1)[0];

const bare = ({ tier: _tier, amendedBy: _amendedBy, since: _since, ...rest }: JsonObject) => rest;

/** For each section, ever shorter ways to show it. */
export const SUMMARIES: Readonly<Record<string, readonly ((section: Json | undefined) => Json)[]>> = {
  verbs: [
    (verbs) => each(verbs, ({ doc, cost, params }) => ({ doc, cost, params })),
    (verbs) => each(verbs, ({ doc, params }) => `(${namesIn(params)}) ${firstSentence(doc)}`.trim()),
    (verbs) => each(verbs, ({ cost, params }) => ({ cost, params: Object.keys(params ?? {}) })),
    namesIn,
  ],
  params: [
    (params) => each(params, ({ value, tier, doc }) => ({ value, tier, doc })),
    (params) => each(params, ({ value }) => ({ value })),
    (params) => each(params, ({ value }) => value ?? null),
  ],
  types: [
    (types) => each(types, ({ doc, solid, fields }) => ({ doc, solid, fields: each(fields, bare) })),
    (types) => each(types, ({ doc, fields }) => ({ doc, fields: Object.keys(fields ?? {}) })),
    (types) => each(types, ({ fields }) => ({ fields: Object.keys(fields ?? {}) })),
    namesIn,
  ],
  triggers: [
    (triggers) => each(triggers, ({ when, doc }) => ({ when, doc })),
    (triggers) => each(triggers, ({ when }) => ({ when })),
    namesIn,
  ],
  space: [
    (space) => ({
      axes: each((space as JsonObject).axes, bare),
      anchors: each((space as JsonObject).anchors, bare),
    }),
  ],
  text: [
    (text) => ({ world_name: (text as JsonObject).world_name, world_lore: (text as JsonObject).world_lore }),
  ],
};
