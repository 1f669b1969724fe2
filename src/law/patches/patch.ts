/** What every patch kind's file provides. */
import type { Static, TObject, TProperties } from "typebox";
import type { Draft } from "../draft.ts";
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

export function defineOrReplace(draft: Draft, path: string): string {
  return draft.base.has(path) ? "Replace the" : "Define the";
}
