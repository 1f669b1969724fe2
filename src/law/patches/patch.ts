/** What every patch kind's file provides. */
import type { Static, TObject, TProperties } from "typebox";
import { definitionOf } from "../catalog.ts";
import type { Draft } from "../draft.ts";
import { indent } from "../quote.ts";
import type { Site } from "../site.ts";

export type PatchKind<Keys extends TProperties = TProperties> = {
  readonly doc: string;
  readonly keys: Keys;
  /** Writes to the draft. What it refers to is checked afterwards, against the whole bill's result. */
  apply(patch: Static<TObject<Keys>>, draft: Draft, site: Site): void;
  /** Called only once the bill has passed every check. */
  render(patch: Static<TObject<Keys>>, draft: Draft): string;
};

export function definePatch<Keys extends TProperties>(kind: PatchKind<Keys>): PatchKind {
  return kind as unknown as PatchKind;
}

const CHANGED_LINES_MOST = 12;

function changedLines(label: string, lines: readonly string[], others: readonly string[]): string[] {
  const known = new Set(others);
  return lines.filter((line) => !known.has(line)).map((line) => `${label}: ${line.trim()}`);
}

/** A definition that replaces another ends with the lines that differ, if they are few. */
export function defineOrReplace<Definition>(
  draft: Draft,
  path: string,
  definition: Definition,
  render: (definition: Definition) => string,
): string {
  const [text, replaced] = [render(definition), draft.base.get(path)];
  if (replaced === undefined) return `Define the ${text}`;
  const [before, after] = [render(definitionOf(replaced)).split("\n"), text.split("\n")];
  const changes = [...changedLines("Dropped", before, after), ...changedLines("Added", after, before)];
  const isWorthListing = changes.length <= Math.min(CHANGED_LINES_MOST, after.length - 1);
  return [`Replace the ${text}`, ...(isWorthListing ? indent(changes) : [])].join("\n");
}
