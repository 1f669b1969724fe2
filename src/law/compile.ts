/** Checks a whole registry and compiles it. Start-up and amendment take this same path. */

import { own } from "../log/json.ts";
import {
  type Catalog,
  COMMON_FIELDS,
  definitionOf,
  type Param,
  READ_ONLY_FIELDS,
  readCatalog,
  rowsUnder,
} from "./catalog.ts";
import { CURRENCY, checkField, initialValue } from "./fields.ts";
import type { Unit } from "./language/scope.ts";
import type { Entries, Field, Hook, Law, Problem, Trigger, Verb } from "./law.ts";
import { Memo } from "./memo.ts";
import { type Params, REFEREE_PARAMS } from "./params.ts";
import { Site } from "./site.ts";
import { placeholdersOf } from "./text.ts";
import { compileTrigger, HOOKS, type TriggerDefinition } from "./trigger.ts";
import { compileVerb, type VerbDefinition } from "./verb.ts";

type Examination = {
  /** Fit to run only if nothing was reported. */
  readonly law: Law;
  /** The paths of the entries that could raise the total of `currency`. */
  readonly minting: ReadonlySet<string>;
};

/** Where to report the problems of the entry at a path. */
type SiteOf = (path: string) => Site;

function checkFields(entries: Entries, catalog: Catalog, siteOf: SiteOf, minting: Set<string>): void {
  for (const [path, entry] of rowsUnder(entries, "types.")) {
    const [type = "", , name] = path.split(".");
    if (name === undefined) continue;
    const site = siteOf(`types.${path}`);
    const field = definitionOf<Field>(entry);
    if (!catalog.types.has(type)) site.unknown("type", type, catalog.types.keys());
    if (own(COMMON_FIELDS, name) ?? own(own(READ_ONLY_FIELDS, type) ?? {}, name)) {
      site.report(`\`${name}\` is built in.`, "Choose another name.");
    }
    checkField(field, catalog.typeNames, site);
    if (name !== CURRENCY) continue;
    if (field.type !== "int") site.at("type").report(`\`${CURRENCY}\` is always an int.`);
    else if (initialValue(field) !== 0) minting.add(`types.${path}`);
  }
}

/** Texts about an anchor or a type last only as long as it does. */
function checkTexts(entries: Entries, catalog: Catalog, siteOf: SiteOf): void {
  const designations = catalog.space.anchors.map(({ designation }) => designation);
  for (const [path] of rowsUnder(entries, "text.anchors.")) {
    const [designation = ""] = path.split(".");
    if (entries.has(`space.anchors.${designation}`)) continue;
    siteOf(`text.anchors.${path}`).at("path").unknown("anchor", designation, designations);
  }
  for (const [name, { value }] of rowsUnder<{ value: string | null }>(entries, "text.types.")) {
    const site = siteOf(`text.types.${name}`);
    const type = catalog.types.get(name);
    if (!type) {
      site.at("path").unknown("type", name, catalog.types.keys());
      continue;
    }
    const known = ["id", "type", "position", "owner", ...type.fields.keys()];
    for (const placeholder of placeholdersOf(value ?? "")) {
      if (!known.includes(placeholder)) site.at("value").unknown("placeholder", placeholder, known);
    }
  }
}

/** Setting a param that a minting law reads could mint as well. */
function noteMinting(path: string, { mints, paramsRead }: Unit, minting: Set<string>): void {
  if (!mints) return;
  minting.add(path);
  for (const name of paramsRead) minting.add(`params.${name}`);
}

export function examine(
  entries: Entries,
  version: number,
  siteOf: SiteOf,
  standing: Law | null,
): Examination {
  const catalog = readCatalog(entries);
  const minting = new Set<string>();
  checkFields(entries, catalog, siteOf, minting);

  const memo = new Memo(entries, standing);
  const verbs = new Map<string, Verb>();
  for (const [name, definition] of rowsUnder<VerbDefinition>(entries, "verbs.")) {
    const path = `verbs.${name}`;
    const { verb, unit } = memo.of(path, () => compileVerb(definition, catalog, siteOf(path)));
    verbs.set(name, verb);
    noteMinting(path, unit, minting);
  }

  const hooks = Object.keys(HOOKS).map((hook): [string, Trigger[]] => [hook, []]);
  const triggers = Object.fromEntries(hooks) as Record<Hook, Trigger[]>;
  const rows = rowsUnder<TriggerDefinition & { order: number }>(entries, "triggers.");
  for (const [id, definition] of rows.sort(([, a], [, b]) => a.order - b.order)) {
    const path = `triggers.${id}`;
    const { trigger, period, unit } = memo.of(path, () =>
      compileTrigger(definition, definition.since, catalog, siteOf(path)),
    );
    const every = typeof period === "number" ? period : (catalog.params.get(period) as Param).value;
    triggers[definition.when].push({ ...trigger, every });
    noteMinting(path, unit, minting);
  }
  checkTexts(entries, catalog, siteOf);

  const params = Object.fromEntries(REFEREE_PARAMS.map((name) => [name, catalog.params.get(name)?.value]));
  const law: Law = {
    version,
    entries,
    params: params as Params,
    space: catalog.space,
    types: catalog.types,
    verbs,
    triggers,
    text: (path) => (entries.get(`text.${path}`)?.value ?? null) as string | null,
  };
  memo.keepFor(law);
  return { law, minting };
}

/** Compiles a registry that genesis or an amendment produced. Any other is a bug, and throws. */
export function compileLaw(entries: Entries, version: number, standing: Law | null = null): Law {
  const problems: Problem[] = [];
  const { law } = examine(entries, version, (path) => new Site(path, problems), standing);
  const [first] = problems;
  if (first) throw new Error(`The registry does not compile. ${first.path}: ${first.message}`);
  return law;
}
