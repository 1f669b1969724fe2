import Type from "typebox";
import { definitionOf, type Param, rowsUnder } from "../catalog.ts";
import { misfit } from "../fields.ts";
import type { Entries } from "../law.ts";
import { excerpt, quote } from "../quote.ts";
import { Closed, Doc, NAME_PATTERN, NAME_RULE } from "../shape.ts";
import type { Site } from "../site.ts";
import { definePatch } from "./patch.ts";

const PREFIX = "params.";

export function checkBounds(name: string, { value, min, max }: Param, site: Site): void {
  const why = misfit({ type: "int", min, max }, value);
  if (why) site.report(`\`${name}\` ${why}.`, `Its bounds are ${min} to ${max}, and cannot be amended.`);
}

/** For a value that is given to an existing param outside any patch. */
export function checkParamValue(entries: Entries, name: string, value: number, site: Site): void {
  const param = entries.get(PREFIX + name);
  if (param) checkBounds(name, { ...definitionOf<Param>(param), value }, site);
  else site.unknown("param", name, new Map(rowsUnder(entries, PREFIX)).keys());
}

export function renderParam(name: string, { value, min, max, doc }: Param & { doc?: string }): string {
  return `param ${name} = ${value}, within ${min} to ${max}${doc ? `: ${quote(doc)}` : ""}`;
}

export const paramSet = definePatch({
  doc: "Sets a param, or with `define` creates one. Law reads it as `params.<name>`.",
  keys: {
    path: Type.String({ description: "`params.<name>`." }),
    value: Type.Integer({ description: "Within the param's bounds." }),
    define: Type.Optional(
      Closed(
        { min: Type.Integer(), max: Type.Integer(), doc: Doc },
        "`{min, max}`: a new param's bounds, for ever.",
      ),
    ),
    doc: Doc,
  },
  apply({ path, value, define, doc }, draft, site) {
    const name = path.slice(PREFIX.length);
    if (!path.startsWith(PREFIX)) {
      return site
        .at("path")
        .report(`${excerpt(path)} is not a param's path.`, "It has the form `params.<name>`.");
    }
    const existing = draft.entries.get(path);
    if (define) {
      if (!NAME_PATTERN.test(name))
        return site.at("path").report(`${excerpt(name)} is not a name.`, NAME_RULE);
      if (existing)
        return site
          .at("define")
          .report(`\`${path}\` exists, and its bounds cannot be amended.`, "Leave `define` out.");
      if (doc !== undefined && define.doc !== undefined) site.at("doc").report("`doc` is given twice.");
      if (define.min > define.max) site.at("define").report("`min` is above `max`.");
      else checkBounds(name, { value, ...define }, site.at("value"));
      return draft.define(
        path,
        { value, min: define.min, max: define.max, doc: doc ?? define.doc ?? "" },
        site,
      );
    }
    if (!existing)
      return site.at("path").unknown("param", name, new Map(rowsUnder(draft.entries, PREFIX)).keys(), PREFIX);
    if (existing.tier === 0)
      return site.at("path").report(`\`${path}\` is Layer 0, which no vote can amend.`);
    if (doc !== undefined)
      site.at("doc").report("Only a new param takes a `doc`.", "Give reasons in the proposal's rationale.");
    const param = { ...definitionOf<Param>(existing), value };
    checkBounds(name, param, site.at("value"));
    draft.define(path, param, site);
  },
  render({ path, value, define, doc }, draft) {
    if (define) return `Define the ${renderParam(path.slice(PREFIX.length), { value, doc, ...define })}`;
    return `Set ${path} to ${value} (it is ${draft.base.get(path)?.value ?? "undefined"})`;
  },
});
