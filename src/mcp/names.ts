import { nearest } from "../law/hints.ts";
import { quote } from "../law/quote.ts";
import type { OpenState } from "../referee/open-state.ts";

/** A sentence to append, or nothing. Names are public, so this tells nobody anything new. */
export function didYouMeanName(state: OpenState, given: string): string {
  const names = Array.from(state.tables.identities.values(), ({ name }) => name ?? []).flat();
  const meant = nearest(given, names);
  return meant === undefined ? "" : ` Did you mean ${quote(meant)}?`;
}
