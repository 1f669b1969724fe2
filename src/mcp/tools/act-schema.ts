/** What `act` publishes of the verbs in force. It stays small and plain, whatever has been voted. */
import { fieldSchema } from "../../law/fields.ts";
import type { Field, Law, Verb } from "../../law/law.ts";
import { clip, quote } from "../../law/quote.ts";
import { bytesOf, type JsonObject } from "../../log/json.ts";
import { fill } from "../../view/size.ts";

const SIGNATURES_BYTES = 1650;
const SIGNATURE_LENGTH = 200;
/** Params past this are not typed, and work all the same. */
const PARAMS_BYTES = 12_000;
const PARAM_BYTES = 1000;
const DOC_LENGTH = 160;
const USERS_NAMED = 8;

type Use = { readonly verb: string; readonly field: Field };

/** A `default` is left out, because a host that fills it in would send it with other verbs too. */
function typed(field: Field): JsonObject {
  const { default: _default, ...schema } = fieldSchema({ ...field, doc: undefined });
  return schema;
}

/** Undefined if two verbs give the name different types. */
function paramSchema(uses: readonly Use[]): JsonObject | undefined {
  const [first, ...others] = uses.map(({ field }) => typed(field)) as [JsonObject, ...JsonObject[]];
  const { type, properties, required } = first;
  if (others.some((other) => other.type !== type)) return undefined;
  const users = `For ${uses
    .slice(0, USERS_NAMED)
    .map(({ verb }) => verb)
    .join(", ")}.`;
  if (others.length > 0 || bytesOf(first) > PARAM_BYTES)
    return { type, properties, required, description: users };
  // Inhabitants write docs, and a host shows a schema as the server's own words.
  const { doc } = (uses[0] as Use).field;
  const description = [users, first.description, doc && `Its law says: ${quote(clip(doc, DOC_LENGTH))}`];
  return { ...first, description: description.filter(Boolean).join(" ") };
}

export function paramSchemas(law: Law): JsonObject {
  const uses = new Map<string, Use[]>();
  for (const { name: verb, params } of law.verbs.values()) {
    for (const [name, field] of params)
      if (!uses.get(name)?.push({ verb, field })) uses.set(name, [{ verb, field }]);
  }
  const schemas = fill(uses, PARAMS_BYTES, ([name, used]) => [name, paramSchema(used) ?? null] as const);
  return Object.fromEntries(schemas.filter(([, schema]) => schema !== null));
}

export function listVerbs({ verbs }: Law): string {
  const signature = ({ name, params }: Verb) =>
    `${name}(${clip([...params.keys()].join(", "), SIGNATURE_LENGTH)})`;
  const listed = fill(verbs.values(), SIGNATURES_BYTES, signature);
  const more = verbs.size - listed.length;
  return listed.join(", ") + (more > 0 ? `, and ${more} more` : "");
}
