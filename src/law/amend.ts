/** From a patch or a bill to the law that it would produce, or to everything that is wrong with it. */
import { bytesOf } from "../log/json.ts";
import { examine } from "./compile.ts";
import { Draft } from "./draft.ts";
import { type Breach, breachesOf } from "./invariants.ts";
import type { Amendment, Change, Circumstances, Entry, Law, Problem, Rejection } from "./law.ts";
import { LIMITS } from "./limits.ts";
import { PATCH_FORMS, type ReadPatch, readBill, STAGES } from "./patches/patches.ts";
import { type Dependant, isAffected, settle, supersedersOf, withdraw } from "./retract.ts";
import { MOST_PROBLEMS, Site } from "./site.ts";

/** Checks what a draft has become. A standing entry that no longer checks makes its author a dependant. */
function review(draft: Draft, standing: Law | null) {
  const faults = new Map<string, Problem[]>();
  const siteOf = (path: string) => {
    const problems: Problem[] = [];
    faults.set(path, problems);
    return draft.sites.get(path) ?? new Site(path, problems);
  };
  const { law, minting } = examine(draft.entries, draft.version, siteOf, standing);
  const dependants: Dependant[] = [];
  const breaches = breachesOf(law, standing, draft.circumstances.population);
  for (const [path, [fault]] of faults) {
    if (!fault) continue;
    const why = `\`${fault.path}\` would no longer check (${fault.message})`;
    const { amendedBy, verbs } = draft.entries.get(path) as Entry;
    // Genesis text can be broken only by replacing a verb whose `args` it reads.
    const blames = (change: Change) => Array.isArray(verbs) && change.path === `verbs.${verbs[0]}`;
    if (amendedBy === null || amendedBy === draft.author) breaches.push({ message: `${why}.`, blames });
    else dependants.push({ proposalId: amendedBy, why });
  }
  return { law, minting, dependants, breaches };
}

function conclude(
  draft: Draft,
  law: Law,
  minting: ReadonlySet<string>,
): Omit<Amendment, "rendering" | "isRepair"> {
  for (const path of minting) {
    const entry = draft.entries.get(path);
    if (!entry || entry === draft.base.get(path)) continue;
    draft.needs(1);
    if (draft.sites.has(path) && entry.tierAmendedBy === undefined)
      draft.entries.set(path, { ...entry, tier: 1 });
  }
  const turned = (inForce: boolean) =>
    [...draft.force]
      .filter(([id, now]) => now === inForce && draft.circumstances.enactment(id)?.inForce !== inForce)
      .map(([id]) => id)
      .sort((a, b) => a - b);
  return {
    ok: true,
    tier: draft.tier,
    diff: draft.diff(),
    reverts: turned(false),
    restores: turned(true),
    law,
  };
}

/** What the reverts of a bill must answer for before its other patches apply. */
function finishReverts(draft: Draft): Dependant[] {
  if (draft.targets.size === 0) return [];
  const dependants = settle(draft);
  for (const [id, site] of draft.targets) {
    if (isAffected(draft, id) || dependants.length > 0) continue;
    const later = supersedersOf(draft, id);
    const why =
      later.length > 0 ? `it was superseded by proposal ${later.join(", ")}` : "what it did is gone already";
    site.report(`Reverting proposal ${id} would change nothing: ${why}.`);
  }
  // An entry may have been moved to a stricter tier since the target wrote it.
  for (const { before } of draft.diff()) draft.needs(before?.tier);
  return dependants;
}

function reportDependants(dependants: readonly Dependant[], draft: Draft, root: Site): void {
  const [site = root] = draft.targets.size === 1 ? draft.targets.values() : [];
  for (const [proposalId, why] of new Map(dependants.map((each) => [each.proposalId, each.why]))) {
    site.report(
      `Proposal ${proposalId} depends on what this would change: ${why}.`,
      `Revert proposal ${proposalId} in the same bill, or replace that part of it.`,
    );
  }
}

function isRepair({ form, patch }: ReadPatch): boolean {
  return form === PATCH_FORMS.revert || (form === PATCH_FORMS["param.set"] && patch.define === undefined);
}

function rejection(problems: readonly Problem[]): Rejection {
  const distinct = [...new Map(problems.map((each) => [`${each.path} ${each.message}`, each])).values()];
  const unlisted = distinct.length - MOST_PROBLEMS;
  const rest = unlisted > 0 ? [{ path: "$", message: `There are ${unlisted} more problems.` }] : [];
  return { ok: false, problems: [...distinct.slice(0, MOST_PROBLEMS), ...rest] };
}

/** Applies a bill to a draft. `standing` is null at genesis. */
export function applyBill(
  draft: Draft,
  standing: Law | null,
  bill: unknown,
  path: string,
): Amendment | Rejection {
  const problems: Problem[] = [];
  const root = new Site(path, problems);
  const patches = readBill(bill, root);
  if (patches.length === 0) return rejection(problems);

  const stranded: Dependant[] = [];
  for (const stage of STAGES) {
    for (const { form, patch, site } of patches) if (form.stage === stage) form.apply(patch, draft, site);
    if (stage === "revert") stranded.push(...finishReverts(draft));
  }
  const { law, minting, dependants, breaches } = review(draft, standing);
  reportDependants([...stranded, ...dependants], draft, root);
  for (const { message } of breaches) root.report(message);
  // No cap may stand between voters and a repair, or a bill that makes room.
  const repairs = patches.every(isRepair);
  const bytes = repairs ? 0 : bytesOf([...draft.entries]);
  if (bytes > LIMITS.registryBytes && bytes > bytesOf([...draft.base])) {
    root.report(
      `The registry would pass its limit of ${LIMITS.registryBytes} bytes.`,
      "Revert something first.",
    );
  }
  if (problems.length > 0) return rejection(problems);
  const rendering = patches.map(({ form, patch }) => form.render(patch, draft));
  return { ...conclude(draft, law, minting), rendering, isRepair: repairs };
}

export function amend(law: Law, patch: unknown, circumstances: Circumstances): Amendment | Rejection {
  return applyBill(
    new Draft(law.entries, law.version + 1, circumstances.proposalId, circumstances),
    law,
    patch,
    "$",
  );
}

/** The newest law in force that could have led to a breach. Proposals are numbered densely from 1. */
function culpritOf(breach: Breach, draft: Draft): number | undefined {
  let culprit: number | undefined;
  for (let id = 1; id <= draft.circumstances.proposalId || draft.circumstances.enactment(id); id++) {
    if (draft.inForce(id) && draft.circumstances.enactment(id)?.diff?.some(breach.blames)) culprit = id;
  }
  return culprit;
}

/** Undoes a law that was not ratified, together with the laws that cannot stand without it. */
export function undo(law: Law, proposalId: number, circumstances: Circumstances): Amendment {
  const undone = new Set([proposalId]);
  for (;;) {
    const draft = new Draft(law.entries, law.version + 1, null, circumstances);
    for (const id of undone) if (draft.inForce(id)) withdraw(draft, id);
    const stranded = settle(draft);
    const { law: next, minting, dependants, breaches } = review(draft, law);
    const needed = [...stranded, ...dependants].map((dependant) => dependant.proposalId);
    // A breach may be mended by the dependants going, so it is blamed on a law only once they have.
    const blamed =
      needed.length > 0 ? needed : breaches.flatMap((breach) => culpritOf(breach, draft) ?? []).slice(0, 1);
    const size = undone.size;
    for (const id of blamed) undone.add(id);
    if (undone.size > size) continue;

    for (const id of undone) draft.needs(circumstances.enactment(id)?.tier);
    const result = conclude(draft, next, minting);
    const reverts = [...new Set([proposalId, ...result.reverts])].sort((a, b) => a - b);
    return { ...result, reverts, rendering: reverts.map((id) => `Undo proposal ${id}`), isRepair: true };
  }
}
