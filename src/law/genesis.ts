/** The first registry: params and texts as given, a lattice from the seed, then ordinary bills. */
import { applyBill } from "./amend.ts";
import { fieldPath } from "./catalog.ts";
import { Draft } from "./draft.ts";
import { CURRENCY, inNameOrder } from "./fields.ts";
import { GENESIS_SIZE, seedAnchors } from "./geography.ts";
import type { Circumstances, Entries, Entry, Problem, Rejection } from "./law.ts";
import { REFEREE_PARAMS } from "./params.ts";
import { checkBounds } from "./patches/param-set.ts";
import { checkText, formOf, TEXT_FORMS } from "./patches/text-set.ts";
import { Site } from "./site.ts";
import { AXES } from "./space.ts";
import { placeholdersOf } from "./text.ts";
import { AGENT } from "./values.ts";

export type GenesisSpec = {
  readonly seed: string;
  readonly params: Readonly<
    Record<string, { value: number; min: number; max: number; tier: number; doc: string }>
  >;
  readonly text: Readonly<Record<string, string | null>>;
  /** The bill whose verbs and triggers are Layer 1 to replace. */
  readonly core: unknown;
  readonly bills: readonly { readonly name: string; readonly patch: unknown }[];
};

export const NOBODY_YET: Circumstances = {
  proposalId: 0,
  population: 0,
  identity: () => undefined,
  enactment: () => undefined,
};

const draftOf = (entries: Entries) => new Draft(entries, 0, null, NOBODY_YET);

function layFoundations({ seed, params, text }: GenesisSpec, problems: Problem[]): Entries {
  const draft = draftOf(new Map());
  draft.write("space.seed", { value: seed }, 0);
  for (const axis of AXES) draft.write(`space.axes.${axis}`, { size: GENESIS_SIZE, wrap: false }, 1);
  seedAnchors(draft, "x", 0);
  const paramsSite = new Site("params", problems);
  for (const name of REFEREE_PARAMS) {
    if (!Object.hasOwn(params, name)) paramsSite.at(name).report(`\`${name}\` is missing.`);
  }
  for (const [name, { value, min, max, doc, tier }] of inNameOrder(params)) {
    checkBounds(name, { value, min, max }, paramsSite.at(name));
    draft.write(`params.${name}`, { value, min, max, doc }, tier as Entry["tier"]);
  }
  for (const [key, value] of inNameOrder(text)) {
    const path = `text.${key}`;
    const site = new Site(path, problems);
    const form = formOf(path);
    if (form) checkText(form, value, site);
    else site.unknown("text", path, Object.keys(TEXT_FORMS));
    // Kept with the row, so that a rewording which drops a placeholder does not lose it for ever.
    draft.write(
      path,
      form?.isNarration ? { value, placeholders: placeholdersOf(value ?? "") } : { value },
      2,
    );
  }
  draft.write(`types.${AGENT}`, { solid: true, doc: "An inhabitant's body." }, 2);
  draft.write(fieldPath(AGENT, CURRENCY), { type: "int", min: 0, doc: "Pays for proposals." }, 1);

  return draft.entries;
}

function entrenched(entries: Entries): Entries {
  const isRule = (path: string) => path.startsWith("verbs.") || path.startsWith("triggers.");
  return new Map([...entries].map(([path, entry]) => [path, isRule(path) ? { ...entry, tier: 1 } : entry]));
}

/** A problem's path begins with `params`, `text`, `core`, or the name of the bill that it is in. */
export function genesisEntries(spec: GenesisSpec): { ok: true; entries: Entries } | Rejection {
  const problems: Problem[] = [];
  const foundations = layFoundations(spec, problems);
  if (problems.length > 0) return { ok: false, problems };
  const core = applyBill(draftOf(foundations), null, spec.core, "core");
  if (!core.ok) return core;
  let entries = entrenched(core.law.entries);
  for (const { name, patch } of spec.bills) {
    const result = applyBill(draftOf(entries), null, patch, name);
    if (!result.ok) return result;
    entries = result.law.entries;
  }
  return { ok: true, entries };
}
