/** Types and fields are only ever added, or removed by a revert: a stored value never changes meaning. */
import Type from "typebox";
import { fieldPath, rowsUnder } from "../catalog.ts";
import type { Draft } from "../draft.ts";
import { FieldSchema, inNameOrder, renderField } from "../fields.ts";
import type { Field } from "../law.ts";
import { LIMITS } from "../limits.ts";
import { indent, renderDoc } from "../quote.ts";
import { ByName, Doc, Name } from "../shape.ts";
import type { Site } from "../site.ts";
import { AGENT, ANCHOR } from "../values.ts";
import { definePatch } from "./patch.ts";

/** Ids begin with their type, and these begin other things' ids. */
export const RESERVED_TYPES = [AGENT, ANCHOR, "warden", "proposal", "intent"];

const Fields = ByName(FieldSchema, "Declarations by name.");

function addFields(draft: Draft, type: string, fields: Record<string, Field> | undefined, site: Site): void {
  for (const [name, field] of inNameOrder(fields)) {
    const path = fieldPath(type, name);
    if (!draft.entries.has(path)) draft.define(path, field, site.at(name));
    else site.at(name).report(`\`${type}\` already has a field \`${name}\`.`, "A field cannot be redefined.");
  }
  if (rowsUnder(draft.entries, fieldPath(type, "")).length > LIMITS.fieldsPerType) {
    site.report(`A type has at most ${LIMITS.fieldsPerType} fields.`);
  }
}

function renderFields(fields: Record<string, Field> | undefined): string[] {
  return inNameOrder(fields).map(([name, field]) => `Field ${renderField(name, field)}`);
}

export function renderType(
  name: string,
  type: { solid?: boolean; private?: boolean; doc?: string; fields?: Record<string, Field> },
) {
  const body = [...renderDoc(type.doc), ...renderFields(type.fields)];
  return [
    `type ${name}, which is ${type.solid ? "solid" : "not solid"}${type.private ? ", and private" : ""}`,
    ...indent(body),
  ].join("\n");
}

export const defineType = definePatch({
  doc: "Adds a type of entity.",
  keys: {
    name: Name("A new type."),
    doc: Doc,
    fields: Type.Optional(Fields),
    solid: Type.Optional(
      Type.Boolean({ description: "A cell holds one solid entity, and bodies are solid." }),
    ),
    private: Type.Optional(
      Type.Boolean({
        description:
          "While one is placeless, only its owner and the agents that its open ref fields name perceive it.",
      }),
    ),
  },
  apply({ name, doc = "", fields, solid = false, private: isPrivate }, draft, site) {
    if (RESERVED_TYPES.includes(name) || draft.entries.has(`types.${name}`)) {
      const hint = draft.entries.has(`types.${name}`) ? "`schema.extend_type` adds fields to it." : undefined;
      return site.at("name").report(`The type name \`${name}\` is taken.`, hint);
    }
    draft.define(`types.${name}`, isPrivate ? { solid, private: true, doc } : { solid, doc }, site);
    addFields(draft, name, fields, site.at("fields"));
  },
  render: (patch) => `Define the ${renderType(patch.name, patch)}`,
});

export const extendType = definePatch({
  doc: "Adds fields to a type, `agent` included. Existing entities take the defaults.",
  keys: { type: Name("An existing type."), doc: Doc, fields: Fields },
  apply({ type, fields }, draft, site) {
    const entry = draft.entries.get(`types.${type}`);
    if (!entry) {
      const known = rowsUnder(draft.entries, "types.").flatMap(([path]) =>
        path.includes(".") ? [] : [path],
      );
      return site.at("type").unknown("type", type, known);
    }
    if (Object.keys(fields).length === 0) site.at("fields").report("There are no fields to add.");
    draft.needs(entry.tier);
    addFields(draft, type, fields, site.at("fields"));
  },
  render: ({ type, doc, fields }) =>
    [`Extend the type ${type}`, ...indent([...renderDoc(doc), ...renderFields(fields)])].join("\n"),
});
