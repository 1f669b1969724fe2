/** What every effect's file provides, and the checks that several share. */
import type { Static, TObject, TProperties } from "typebox";
import type { Json } from "../../log/json.ts";
import { misfit } from "../fields.ts";
import { suggest } from "../hints.ts";
import { NARROW_HINT } from "../language/paths.ts";
import type { Run, Scope } from "../language/scope.ts";
import { fail, needId, reportMismatch, type Term } from "../language/term.ts";
import { describeType, mayMeet, memberNames, typeOfField, unite } from "../language/types.ts";
import type { Field } from "../law.ts";
import type { Site } from "../site.ts";
import { idOf, type Ref, typeOfId, type Value } from "../values.ts";

type EffectContext = {
  readonly scope: Scope;
  readonly site: Site;
  /** Compiles the expression at these keys of the effect, and adds it to the effect's fuel. */
  term(source: Json, ...keys: string[]): Term;
};

export type Effect<Keys extends TProperties = TProperties> = {
  readonly doc: string;
  readonly keys: Keys;
  /** Undefined only after a problem is reported. The closure may return the entity that `as` names. */
  compile(effect: Static<TObject<Keys>>, context: EffectContext): Run<unknown> | undefined;
  render(effect: Static<TObject<Keys>>): string;
};

export function defineEffect<Keys extends TProperties>(effect: Effect<Keys>): Effect {
  return effect as unknown as Effect;
}

/** An entity that is not of a barred type: refused now if that can be seen, and failing later if not. */
export function needOtherThan(term: Term, barred: readonly string[], doing: string): Run<string> {
  const entity = needId(term);
  const { kind, among } = term.type;
  const reason = (type: string) => `Law cannot ${doing} an ${type}.`;
  if (kind === "ref" && among?.every((type) => barred.includes(type)))
    term.site.report(reason(among.join(" or ")));
  return (frame) => {
    const id = entity(frame);
    return barred.includes(typeOfId(id)) ? fail(reason(typeOfId(id))) : id;
  };
}

/** The declaration of a writable field in each type that the entity may have. */
export function declaredFields(
  { type }: Pick<Term, "type">,
  name: string,
  { catalog }: Scope,
  site: Site,
): Field[] {
  if (type.kind !== "ref") return [];
  const fields = type.among?.map((each) => catalog.types.get(each)?.fields.get(name));
  if (fields?.every((field) => field !== undefined)) return fields;
  const [only = "", ...others] = type.among ?? [];
  if (memberNames(catalog, type).includes(name)) {
    site.report(
      `\`${name}\` is built in, and cannot be used here.`,
      name === "position" ? "Use `move`." : undefined,
    );
  } else {
    const isOneType = type.among && others.length === 0;
    site.report(
      `There is no field \`${name}\` on ${describeType(type)}.`,
      isOneType ? suggest(name, catalog.types.get(only)?.fields.keys() ?? []) : NARROW_HINT,
    );
  }
  return [];
}

/** A value to store. The host checks what only running can show. */
export function needStorable(term: Term, name: string, fields: readonly Field[]): Run<Value> {
  for (const field of fields) {
    const wanted = typeOfField(field);
    const fits = unite(wanted, term.type) && mayMeet(wanted, term.type);
    const why = term.literal === undefined ? null : misfit(field, term.literal);
    if (!fits) reportMismatch(term, describeType(wanted));
    else if (why) term.site.report(`\`${name}\` ${why}.`);
  }
  const { run } = term;
  if (term.type.kind !== "ref") return run as Run<Value>;
  return (frame) => {
    const ref = run(frame) as Ref | null;
    return ref && idOf(ref);
  };
}
