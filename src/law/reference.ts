/** The language as `rules` teaches it, drawn from the tables that the checker runs on. */
import type { TProperties, TSchema } from "typebox";
import type { JsonObject } from "../log/json.ts";
import { COMMON_FIELDS, READ_ONLY_FIELDS } from "./catalog.ts";
import { EFFECTS, MODIFIERS } from "./effects/effects.ts";
import { EXAMPLES } from "./examples.ts";
import { FieldSchema } from "./fields.ts";
import { EachSchema, QueryBindingSchema } from "./language/bindings.ts";
import { RequirementSchema } from "./language/conditions.ts";
import { OPERATORS } from "./language/expression.ts";
import { PICKS } from "./language/picks.ts";
import { LIMITS } from "./limits.ts";
import { PATCH_FORMS, SPACE_FORMS } from "./patches/patches.ts";
import { RESERVED_TYPES } from "./patches/schema.ts";
import { Closed, type Keywords, NAME_RULE } from "./shape.ts";
import { HOOKS } from "./trigger.ts";
import { ACT_ARGUMENTS } from "./verb.ts";

function mapValues<Row, Result>(table: Readonly<Record<string, Row>>, map: (row: Row) => Result) {
  return Object.fromEntries(Object.entries(table).map(([name, row]) => [name, map(row)]));
}

function describeKey({ description, enum: options, type, minimum, maximum }: Keywords): string {
  const range = minimum === undefined ? "" : ` from ${minimum} to ${maximum}`;
  return description ?? options?.join(" | ") ?? `${type}${range}`;
}

/** Each key with its meaning. A `?` marks those that may be left out. */
export function describeKeys(schema: TSchema): JsonObject {
  const { properties = {}, required = [] } = schema as Keywords;
  return Object.fromEntries(
    Object.entries(properties).map(([key, each]) => [
      required.includes(key) ? key : `${key}?`,
      describeKey(each),
    ]),
  );
}

function describeRow({ doc, keys }: { doc: string; keys: TProperties }): JsonObject {
  return { does: doc, ...describeKeys(Closed(keys)) };
}

const list = (names: Iterable<string>) => [...names].join(", ");

export function languageReference(): JsonObject {
  const { name, limit } = EachSchema.properties;
  return {
    overview: [
      `\`propose\` takes one patch, {"kind": …}, or a bill: a list of up to ${LIMITS.billPatches} that applies whole and may refer to itself in any order.`,
      "Use `dryRun` first: it is free, and lists every problem with its path and a hint. `examples` has whole bills to copy.",
      "A bill takes the strictest tier of the entries that it replaces; new ones are Layer 2. Space, `tier.move`, and anything that could mint `currency` (`set_field` on it, `create` with it, a default other than 0, a param that such a law reads) are Layer 1. `transfer` is not.",
      "An act or a trigger's run is all or nothing. It fails, with a reason, on overflow, division by zero, a broken field bound, reading through null or a destroyed entity, or running out of fuel.",
      `${NAME_RULE} In this reference a \`?\` marks an optional key, and \`does\` is not a key.`,
    ],
    patches: {
      ...mapValues(PATCH_FORMS, describeRow),
      "space.op": {
        does: "Takes `op`, and that op's keys beside it.",
        op: mapValues(SPACE_FORMS, describeRow),
      },
    },
    fields: {
      declaration: describeKeys(FieldSchema),
      built_in: {
        every_entity: `${list(Object.keys(COMMON_FIELDS))}. \`position\` is null if placeless, \`owner\` is an agent or null, and \`anchor\` is the anchor at its position or null.`,
        ...mapValues(READ_ONLY_FIELDS, (fields) => `${list(Object.keys(fields))} (read-only).`),
      },
      notes: [
        "Agents also have `currency`, and any type may declare it as an int to hold some.",
        "Only a vec or a ref can be null. There are no lists: keep each item as an entity with a ref to its holder.",
        "Everyone perceives a placeless entity, and owners perceive what they own. A ref argument must be something that the caller perceives, or any agent or anchor.",
        `No type may be called ${list(RESERVED_TYPES)}, and no param ${list(ACT_ARGUMENTS)}.`,
      ],
    },
    expressions: {
      syntax:
        'A whole number, string, true, false, null, or {"operator": [operands]}; a lone operand needs no list. A bare string is text, never a name. Nothing is converted or truthy. A place is a vec or an entity.',
      var: '{"var": "path"} reads `self`, `args.<name>`, `tick`, `params.<name>`, `space.x|y|z` (sizes) or a bound name, then follows refs (`args.item.owner.name`) and vecs (`self.position.x`, `origin.anchor`). A name bound to an entity sees later writes to it.',
      operators: mapValues(OPERATORS, ({ signature, doc }) => (doc ? `${signature}. ${doc}` : signature)),
      requirement: describeKeys(RequirementSchema),
    },
    queries: {
      let: 'A list, bound in order. Each item is {"name", "value"} or a query. A query is never an expression: bind it, then read its name.',
      query: describeKeys(QueryBindingSchema),
      picks: mapValues(PICKS, ({ doc }) => doc),
      each: {
        does: "A query without `pick` or `of`. All matches are found first.",
        ...describeKeys(Closed({ name, limit })),
      },
      notes: [
        "Matches come nearest first, then by id. `near` with `within`, and an `==` on the candidate's `owner` or a ref field (alone or in an `and`), use an index; otherwise the whole type is scanned.",
        "Tests at the start of `where`'s `and` that ignore the candidate run once, before `near`, so they can guard against null.",
      ],
    },
    effects: {
      syntax: `{"effect": name, …keys}. At most ${LIMITS.effects} in a verb or trigger.`,
      ...mapValues(EFFECTS, describeRow),
      any_effect: describeKeys(Closed(MODIFIERS)),
    },
    hooks: {
      ...mapValues(HOOKS, ({ runs, doc, takes, binds }) => ({
        runs: doc ? `${runs}. ${doc}` : runs,
        takes: list(takes),
        binds: list(binds),
      })),
      notes: [
        "Every hook also takes `let` and `if`. The order is `each`, `let`, `if`, `require`, `by`, `effects`.",
        "Triggers run in the order enacted. Their effects face `change` guards and fire no other hook. One that fails is rolled back alone, unless it vetoes.",
      ],
    },
  };
}

export function lawExamples(): JsonObject {
  return EXAMPLES;
}
