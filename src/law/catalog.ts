/** The registry's rows sorted by what they are: all that law's names can refer to. */
import { compareText } from "../log/json.ts";
import { initialValue, inNameOrder } from "./fields.ts";
import type { EntityType, Entries, Entry, Field, StoredField } from "./law.ts";
import { ANCHOR_CLASSES, type Anchor, type Axis, type AxisName, makeSpace, type Space } from "./space.ts";
import { AGENT, ANCHOR } from "./values.ts";

export type Param = { readonly value: number; readonly min: number; readonly max: number };

export type Catalog = {
  readonly params: ReadonlyMap<string, Param>;
  readonly types: ReadonlyMap<string, EntityType>;
  /** The declared types, and `anchor`. */
  readonly typeNames: readonly string[];
  readonly verbNames: readonly string[];
  readonly verbParams: ReadonlyMap<string, ReadonlyMap<string, Field>>;
  readonly space: Space;
};

/** What every entity has. `anchor` is the anchor at its position. */
export const COMMON_FIELDS: Readonly<Record<string, Field>> = {
  id: { type: "string" },
  type: { type: "string" },
  position: { type: "vec" },
  owner: { type: "ref", to: AGENT },
  anchor: { type: "ref", to: ANCHOR },
};

export const READ_ONLY_FIELDS: Readonly<Record<string, Readonly<Record<string, Field>>>> = {
  [AGENT]: {
    name: { type: "string" },
    tenure: { type: "int" },
    fame: { type: "int" },
    notoriety: { type: "int" },
  },
  [ANCHOR]: {
    designation: { type: "string" },
    class: { type: "string", enum: ANCHOR_CLASSES },
    name: { type: "string" },
  },
};

/** The rows under `prefix`, by the rest of their path, in order. */
export function rowsUnder<Row>(entries: Entries, prefix: string): [string, Row & Entry][] {
  const rows: [string, Row & Entry][] = [];
  for (const [path, entry] of entries) {
    if (path.startsWith(prefix)) rows.push([path.slice(prefix.length), entry as Row & Entry]);
  }
  return rows.sort(([a], [b]) => compareText(a, b));
}

export function fieldPath(type: string, field: string): string {
  return `types.${type}.fields.${field}`;
}

/** A row without the registry's bookkeeping: what its patch said. */
export function definitionOf<Row>(entry: Entry): Row {
  const { tier, amendedBy, since, tierAmendedBy, ...definition } = entry;
  return definition as Row;
}

export function readSpace(entries: Entries): Space {
  const axes = rowsUnder<Axis>(entries, "space.axes.").map(([name, { size, wrap }]) => [
    name,
    { size, wrap },
  ]);
  const anchors = rowsUnder<Anchor>(entries, "space.anchors.").map(([designation, row]) => ({
    designation,
    class: row.class,
    centre: row.centre,
  }));
  return makeSpace(Object.fromEntries(axes) as Record<AxisName, Axis>, anchors);
}

function readTypes(entries: Entries): Map<string, EntityType> {
  const types = new Map<string, EntityType & { fields: Map<string, StoredField> }>();
  for (const [path, row] of rowsUnder(entries, "types.")) {
    const [name = "", , fieldName] = path.split(".");
    if (fieldName === undefined) {
      types.set(name, {
        name,
        solid: row.solid === true,
        private: row.private === true,
        since: row.since,
        fields: new Map(),
      });
    } else {
      const field = definitionOf<Field>(row);
      types.get(name)?.fields.set(fieldName, { ...field, initial: initialValue(field), since: row.since });
    }
  }
  return types;
}

export function readCatalog(entries: Entries): Catalog {
  const types = readTypes(entries);
  const verbs = rowsUnder<{ params?: Record<string, Field> }>(entries, "verbs.");
  return {
    params: new Map(rowsUnder<Param>(entries, "params.")),
    types,
    typeNames: [...types.keys(), ANCHOR],
    verbNames: verbs.map(([name]) => name),
    verbParams: new Map(verbs.map(([name, { params }]) => [name, new Map(inNameOrder(params))])),
    space: readSpace(entries),
  };
}
