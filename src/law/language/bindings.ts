/** `let` and `each`: names for values, and for what queries find. */
import Type, { type Static } from "typebox";
import { isObject, type Json } from "../../log/json.ts";
import { indent } from "../quote.ts";
import { Closed, conform, Expression, NAME_PATTERN, Name, Part } from "../shape.ts";
import type { Site } from "../site.ts";
import { compileExpression, compileOptional, renderExpression } from "./expression.ts";
import { PICKS, type Pick } from "./picks.ts";
import { bind, CANDIDATE, newSlot, type Run, type Scope } from "./scope.ts";
import { compileSearch } from "./search.ts";
import { needCount, sizeOf, type Term } from "./term.ts";
import { refTo, type Type as StaticType, UNKNOWN } from "./types.ts";

export const Bindings = (description: string) =>
  Type.Optional(Type.Array(Part("binding"), { maxItems: 64, description }));

const QUERY = {
  find: Name("A type, `agent` and `anchor` included."),
  near: Type.Optional(Expression("A place: matches come nearest first. Null or placeless finds nothing.")),
  within: Type.Optional(Expression("int: the greatest distance from `near`.")),
  as: Type.Optional(Name("Renames the candidate, which is otherwise `it`.")),
  let: Bindings("Bound for each candidate, before `where`. Queries nest this way."),
  where: Type.Optional(Expression("bool, of the candidate.")),
};

export const ValueBindingSchema = Closed({
  name: Name("The name to bind."),
  value: Expression("Its value."),
});

export const QueryBindingSchema = Closed({
  name: Name("The name to bind."),
  ...QUERY,
  pick: Type.Unsafe<keyof typeof PICKS>({
    enum: Object.keys(PICKS),
    description: `One of ${Object.keys(PICKS).join(", ")}.`,
  }),
  of: Type.Optional(Expression("Of the candidate, for the picks that use it.")),
});

export const EachSchema = Closed(
  {
    name: Type.Optional(Name("What each match is called afterwards. By default, the candidate's name.")),
    ...QUERY,
    limit: Type.Optional(Expression("int: the most matches to take.")),
  },
  "A query without `pick`: once for each match.",
);

export type Each = Static<typeof EachSchema>;
type QueryBinding = Static<typeof QueryBindingSchema>;
type Query = Omit<Each, "name" | "limit"> & { of?: Json };
type Bound = { readonly type: StaticType; readonly run: Run };

/** `alias` is a second name for the candidate. */
function compileQuery(query: Query, scope: Scope, site: Site, alias?: string) {
  const { typeNames } = scope.catalog;
  const isKnown = typeNames.includes(query.find);
  if (!isKnown) site.at("find").unknown("type", query.find, typeNames);
  if (query.within !== undefined && query.near === undefined)
    site.at("within").report("`within` needs `near`.");
  const near = compileOptional(query.near, scope, site.at("near"));
  const within = compileOptional(query.within, scope, site.at("within"));

  const type = isKnown ? refTo(query.find) : UNKNOWN;
  const slot = newSlot(scope);
  const candidate = query.as ?? CANDIDATE;
  let named = bind(scope, candidate, slot, type, site.at("as"));
  if (alias !== undefined && alias !== candidate) named = bind(named, alias, slot, type, site.at("name"));
  const inner = compileBindings(query.let, named, site.at("let"));
  const where = compileOptional(query.where, inner.scope, site.at("where"));
  const of = compileOptional(query.of, inner.scope, site.at("of"));
  const criteria = { type: query.find, slot, near, within, where, prepare: inner.run, extraFuel: sizeOf(of) };
  return { matches: compileSearch(criteria), of, slot, type };
}

function compilePicked(query: QueryBinding, scope: Scope, site: Site): Bound | undefined {
  const { matches, of, type } = compileQuery(query, scope, site);
  const pick: Pick = PICKS[query.pick];
  if (query.pick === "nearest" && query.near === undefined) site.at("pick").report("`nearest` needs `near`.");
  if (of && pick.of === "unused") site.at("of").report(`\`${query.pick}\` does not use \`of\`.`, pick.doc);
  if (!of && pick.of === "needed") return site.at("of").report(`\`${query.pick}\` needs \`of\`.`, pick.doc);
  return { type: pick.type ?? type, run: pick.compile(matches, of as Term) };
}

function isQuery(binding: Json): boolean {
  return isObject(binding) && (binding.find !== undefined || binding.pick !== undefined);
}

function compileBinding(source: Json, scope: Scope, site: Site): Bound | undefined {
  if (isQuery(source)) {
    const query = conform(QueryBindingSchema, source, site);
    return query && compilePicked(query, scope, site);
  }
  const binding = conform(ValueBindingSchema, source, site);
  if (!binding) return undefined;
  const { type, run, size } = compileExpression(binding.value, scope, site.at("value"));
  return {
    type,
    run(frame) {
      frame.host.burn(size);
      return run(frame);
    },
  };
}

/** Binds a name even if its item is faulty, so that its uses are not reported as well. */
export function bindIfNamed(
  scope: Scope,
  name: Json | undefined,
  slot: number,
  type: StaticType,
  site: Site,
) {
  return typeof name === "string" && NAME_PATTERN.test(name) ? bind(scope, name, slot, type, site) : scope;
}

export function compileBindings(
  sources: readonly Json[] = [],
  outer: Scope,
  site: Site,
): { scope: Scope; run: Run<void> | undefined } {
  let scope = outer;
  const steps: { slot: number; run: Run }[] = [];
  sources.forEach((source, index) => {
    const bound = compileBinding(source, scope, site.at(index));
    const slot = newSlot(scope);
    const name = isObject(source) ? source.name : undefined;
    scope = bindIfNamed(scope, name, slot, bound?.type ?? UNKNOWN, site.at(index).at("name"));
    if (bound) steps.push({ slot, run: bound.run });
  });
  const run: Run<void> = (frame) => {
    for (const step of steps) frame.slots[step.slot] = step.run(frame);
  };
  return { scope, run: steps.length > 0 ? run : undefined };
}

/** `list` finds every match before any is used, since using one may write. */
export function compileEach(each: Each, outer: Scope, site: Site) {
  const limitTerm = compileOptional(each.limit, outer, site.at("limit"));
  const limit = limitTerm ? needCount(limitTerm) : () => Infinity;
  const { matches, slot, type } = compileQuery(each, outer, site, each.name);
  const list: Run<string[]> = (frame) => {
    if (limitTerm) frame.host.burn(limitTerm.size);
    const most = limit(frame);
    const ids: string[] = [];
    if (most > 0) for (const id of matches.each(frame)) if (ids.push(id) === most) break;
    return ids;
  };
  const names = new Map(outer.names).set(each.name ?? each.as ?? CANDIDATE, { slot, type });
  return { list, slot, scope: { ...outer, names } };
}

function renderQuery(lead: string, query: Query, tail: string): string[] {
  const part = (word: string, source: Json | undefined) =>
    source === undefined ? "" : ` ${word} ${renderExpression(source)}`;
  const clauses = part("near", query.near) + part("within", query.within) + part("where", query.where);
  const line = `${lead} ${query.find} (${query.as ?? CANDIDATE})${clauses}${tail}`;
  return query.let?.length ? [`${line}, given for each`, ...indent(renderBindings(query.let))] : [line];
}

export function renderBindings(sources: readonly Json[] = []): string[] {
  return sources.flatMap((source) => {
    if (!isQuery(source)) {
      const { name, value } = source as Static<typeof ValueBindingSchema>;
      return [`Let ${name} be ${renderExpression(value)}`];
    }
    const query = source as QueryBinding;
    const of = query.of === undefined ? "" : `, by ${renderExpression(query.of)}`;
    return renderQuery(`Let ${query.name} be the ${query.pick} of every`, query, of);
  });
}

export function renderEach(each: Each): string[] {
  const name = each.name === undefined ? "" : `, called ${each.name}`;
  const limit = each.limit === undefined ? "" : `, at most ${renderExpression(each.limit)}`;
  return renderQuery("For each", each, name + limit);
}
