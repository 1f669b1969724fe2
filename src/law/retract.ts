/**
 * Takes laws out of force, for `revert` and for failed ratifications. Each entry names the proposal
 * that wrote it, and each proposal's diff names what it replaced, so an entry's history is a chain.
 */
import type { Json } from "../log/json.ts";
import { readSpace, rowsUnder } from "./catalog.ts";
import type { Draft } from "./draft.ts";
import { anchorFits, removeAnchor } from "./geography.ts";
import type { Change, Entry } from "./law.ts";

/** The keys that can be amended apart from the rest of their entry, each with its own author. */
const ASIDES = { tierAmendedBy: "tier", wrapAmendedBy: "wrap" } as const;
type Aside = keyof typeof ASIDES;
type AuthorKey = Aside | "amendedBy";
const ASIDE_KEYS = Object.keys(ASIDES) as Aside[];

/** Null is genesis. Undefined is an absent entry, which for an aside counts as never amended. */
function authorOf(entry: Entry | null, key: AuthorKey): number | null | undefined {
  if (key === "amendedBy") return entry?.amendedBy;
  return (entry?.[key] as number | undefined) ?? null;
}

function diffOf(draft: Draft, proposalId: number): readonly Change[] {
  return draft.circumstances.enactment(proposalId)?.diff ?? [];
}

/** An entry, then the one that it replaced, and so on back to genesis or to absence. */
function* lineage(draft: Draft, path: string, newest: Entry | null, key: AuthorKey): Generator<Entry> {
  for (let entry = newest; entry; ) {
    yield entry;
    const author = authorOf(entry, key);
    if (typeof author !== "number") return;
    entry = diffOf(draft, author).find((change) => change.path === path)?.before ?? null;
  }
}

/** The newest in an entry's lineage whose author is in force. */
function standing(draft: Draft, path: string, newest: Entry | null, key: AuthorKey): Entry | null {
  for (const entry of lineage(draft, path, newest, key)) {
    const author = authorOf(entry, key);
    if (typeof author !== "number" || draft.inForce(author)) return entry;
  }
  return null;
}

function withAside(path: string, entry: Entry, from: Entry | null, key: Aside): Entry {
  const { [key]: _, ...rest } = entry;
  const value: Json = from?.[ASIDES[key]] ?? (path.startsWith("space.") ? 1 : 2);
  const author = authorOf(from, key);
  return { ...rest, [ASIDES[key]]: value, ...(author === null ? {} : { [key]: author }) } as Entry;
}

function restoreText(draft: Draft, path: string, wanted: Entry | null): void {
  const current = draft.entries.get(path) ?? null;
  if (!wanted) {
    draft.entries.delete(path);
    return;
  }
  // A new `since` keeps entities and values from before the gap inert. A type is never replaced without one.
  let entry = current && !path.startsWith("types.") ? wanted : { ...wanted, since: draft.version };
  for (const key of ASIDE_KEYS) {
    const source = current ?? standing(draft, path, wanted, key);
    if (authorOf(source, key) !== authorOf(entry, key)) entry = withAside(path, entry, source, key);
  }
  draft.entries.set(path, entry);
}

/** Turns `from` into `to`, in each part of the entry where `from` has not been superseded. */
function replace(draft: Draft, path: string, from: (key: AuthorKey) => Entry | null, to: Entry | null): void {
  for (const key of ["amendedBy", ...ASIDE_KEYS] as const) {
    const current = draft.entries.get(path) ?? null;
    if (authorOf(current, key) !== authorOf(from(key), key)) continue;
    const wanted = standing(draft, path, to, key);
    if (authorOf(current, key) === authorOf(wanted, key)) continue;
    if (key === "amendedBy") restoreText(draft, path, wanted);
    else if (current) draft.entries.set(path, withAside(path, current, wanted, key));
  }
}

/**
 * A shrinking that was undone while a later one stood could not bring its anchors back. They return
 * when the later one goes.
 */
function deferredChanges(draft: Draft, { path, before }: Change): Change[] {
  if (!path.startsWith("space.axes.")) return [];
  const changes: Change[] = [];
  for (const { amendedBy } of lineage(draft, path, before, "amendedBy")) {
    if (amendedBy === null || draft.inForce(amendedBy)) break;
    changes.push(
      ...diffOf(draft, amendedBy).filter((change) => /^(space|text)\.anchors\./.test(change.path)),
    );
  }
  return changes;
}

/** Puts a law out of force. If it was a revert, what it reverted comes back, and what it restored goes. */
export function withdraw(draft: Draft, proposalId: number): void {
  const { reverts = [], restores = [] } = draft.circumstances.enactment(proposalId) ?? {};
  const leaving = [proposalId, ...restores.filter((id) => draft.inForce(id))];
  const returning = reverts.filter(
    (id) => !draft.inForce(id) && draft.circumstances.enactment(id)?.status !== "failed",
  );
  for (const id of leaving) draft.force.set(id, false);
  for (const id of returning) draft.force.set(id, true);
  for (const { path, before, after } of leaving.flatMap((id) => diffOf(draft, id))) {
    replace(draft, path, () => after, before);
  }
  for (const { path, before, after } of returning.flatMap((id) => diffOf(draft, id))) {
    replace(draft, path, (key) => standing(draft, path, before, key), after);
  }
}

/** A law that stands in the way of the retraction, and why. */
export type Dependant = { readonly proposalId: number; readonly why: string };

/** A later patch changes these in place, where it would replace a verb or a text whole. */
const AMENDED_IN_PLACE = /^(params|space\.anchors)\./;
const DEFINED_ONCE = /^(params|space\.anchors|types)\./;

/** The laws that changed what a withdrawn law created, or that took the place of what it removed. */
function dependantsOfChange(draft: Draft, id: number, { path, before, after }: Change): Dependant[] {
  const current = draft.entries.get(path) ?? null;
  const history = Array.from(lineage(draft, path, current, "amendedBy"), ({ amendedBy }) => amendedBy);
  const because = (why: string) =>
    history
      .filter((author): author is number => author !== null && draft.inForce(author))
      .map((proposalId) => ({ proposalId, why: `it ${why} \`${path}\`` }));
  if (before === null) return AMENDED_IN_PLACE.test(path) && history.includes(id) ? because("changed") : [];
  const returning = after === null && DEFINED_ONCE.test(path) && standing(draft, path, before, "amendedBy");
  return returning && !history.includes(returning.amendedBy) ? because("defined its own") : [];
}

/** Clears away the anchors and anchor texts that have lost their place, unless a law chose them. */
function settleAnchors(draft: Draft): Dependant[] {
  const dependants: Dependant[] = [];
  const space = readSpace(draft.entries);
  for (const { designation, centre } of space.anchors) {
    if (anchorFits(space, centre)) continue;
    // One that growth along another axis happened to seed there goes as it would in any shrinking.
    const author = draft.entries.get(`space.anchors.${designation}`)?.amendedBy ?? null;
    if (author === null || diffOf(draft, author).some(({ path }) => path.startsWith("space.axes."))) {
      removeAnchor(draft, designation);
    } else
      dependants.push({ proposalId: author, why: `its anchor ${designation} would be outside the lattice` });
  }
  for (const [path, { value, amendedBy }] of rowsUnder(draft.entries, "text.anchors.")) {
    const isOrphan = !draft.entries.has(`space.anchors.${path.split(".")[0]}`);
    if (isOrphan && (value === null || amendedBy === null)) draft.entries.delete(`text.anchors.${path}`);
  }
  return dependants;
}

/**
 * Completes the withdrawals so far, and finds the dependants that checking the registry would miss:
 * those that changed, rather than used, something that has gone.
 */
export function settle(draft: Draft): Dependant[] {
  const withdrawn = [...draft.force].flatMap(([id, inForce]) => (inForce ? [] : [id]));
  const changes = withdrawn.flatMap((id) => diffOf(draft, id));
  // Absence has no author to follow back, so a removal is undone again once what took its place has gone.
  for (const { path, before, after } of [
    ...changes,
    ...changes.flatMap((each) => deferredChanges(draft, each)),
  ]) {
    if (after === null) replace(draft, path, () => null, before);
  }
  const dependants = withdrawn.flatMap((id) =>
    diffOf(draft, id).flatMap((change) => dependantsOfChange(draft, id, change)),
  );
  for (const [path, entry] of draft.base) {
    const mover = authorOf(entry, "tierAmendedBy");
    if (typeof mover === "number" && !draft.entries.has(path) && draft.inForce(mover)) {
      dependants.push({ proposalId: mover, why: `it moved the tier of \`${path}\`` });
    }
  }
  return [...dependants, ...settleAnchors(draft)];
}

/** The later laws whose text now stands where a law's once did. */
export function supersedersOf(draft: Draft, proposalId: number): number[] {
  const authors = diffOf(draft, proposalId).flatMap(({ path, after }) =>
    (["amendedBy", ...ASIDE_KEYS] as const).flatMap((key) => {
      const author = authorOf(draft.base.get(path) ?? null, key);
      return typeof author === "number" && author !== authorOf(after, key) ? [author] : [];
    }),
  );
  return [...new Set(authors)].sort((a, b) => a - b);
}

export function isAffected(draft: Draft, proposalId: number): boolean {
  return diffOf(draft, proposalId).some(({ path }) => draft.entries.get(path) !== draft.base.get(path));
}
