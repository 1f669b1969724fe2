/** The checker's types. A vec or a ref may be null when law runs; nothing else may. */
import { own } from "../../log/json.ts";
import { type Catalog, COMMON_FIELDS, READ_ONLY_FIELDS } from "../catalog.ts";
import type { Field } from "../law.ts";
import { AGENT } from "../values.ts";

export type Type = {
  /** `unknown` is the type of what has been reported already. It fits anything, so one slip is one problem. */
  readonly kind: Field["type"] | "null" | "list" | "unknown";
  /** All that a string can be, or all the types that a ref can point to, where that is known. */
  readonly among?: readonly string[] | undefined;
};

export const INT: Type = { kind: "int" };
export const BOOL: Type = { kind: "bool" };
export const STRING: Type = { kind: "string" };
export const VEC: Type = { kind: "vec" };
export const UNKNOWN: Type = { kind: "unknown" };

export function refTo(...types: readonly string[]): Type {
  return { kind: "ref", among: types.length > 0 ? types : undefined };
}

export const AGENT_REF = refTo(AGENT);

export function typeOfField(field: Field): Type {
  return { kind: field.type, among: field.to === undefined ? field.enum : [field.to] };
}

const NOUNS: Readonly<Record<Type["kind"], string>> = {
  int: "an int",
  bool: "a bool",
  string: "a string",
  vec: "a vec",
  ref: "an entity",
  null: "null",
  list: "a list",
  unknown: "a value",
};

export function describeType({ kind, among }: Type): string {
  return kind === "ref" && among ? `an entity of type ${among.join(" or ")}` : NOUNS[kind];
}

/** The narrowest type that holds both, if any does. */
export function unite(a: Type, b: Type): Type | undefined {
  if (a.kind === "unknown" || b.kind === "unknown") return UNKNOWN;
  if (a.kind === "list" || b.kind === "list") return undefined;
  if (a.kind === b.kind) {
    return { kind: a.kind, among: a.among && b.among && [...new Set([...a.among, ...b.among])] };
  }
  const other = a.kind === "null" ? b : b.kind === "null" ? a : undefined;
  return other?.kind === "vec" || other?.kind === "ref" ? other : undefined;
}

/** False if two refs can be seen never to point to the same type. */
export function mayMeet(a: Type, b: Type): boolean {
  return a.kind !== "ref" || !a.among || !b.among || a.among.some((type) => b.among?.includes(type));
}

function fieldOf(catalog: Catalog, type: string, name: string): Field | undefined {
  return catalog.types.get(type)?.fields.get(name) ?? own(own(READ_ONLY_FIELDS, type) ?? {}, name);
}

/** The type of a field, if every type that the ref may point to has it. */
export function typeOfMember(catalog: Catalog, ref: Type, name: string): Type | undefined {
  if (name === "type") return { kind: "string", among: ref.among ?? catalog.typeNames };
  const common = own(COMMON_FIELDS, name);
  if (common) return typeOfField(common);
  const fields = ref.among?.map((type) => fieldOf(catalog, type, name));
  if (!fields?.every((field) => field !== undefined)) return undefined;
  return fields
    .map(typeOfField)
    .reduce<Type | undefined>((a, b) => a && unite(a, b), fields[0] && typeOfField(fields[0]));
}

export function memberNames(catalog: Catalog, ref: Type): string[] {
  const [first = ""] = ref.among ?? [];
  const names = [
    ...Object.keys(COMMON_FIELDS),
    ...Object.keys(own(READ_ONLY_FIELDS, first) ?? {}),
    ...(catalog.types.get(first)?.fields.keys() ?? []),
  ];
  return names.filter((name) => typeOfMember(catalog, ref, name));
}
