import { distance } from "fastest-levenshtein";
import { compareText } from "../log/json.ts";

const LONGEST_WORD = 128;
const MOST_LISTED = 24;

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > LONGEST_WORD) return undefined;
  const typed = word.toLowerCase();
  let best: string | undefined;
  let least = Math.min(3, Math.floor(word.length / 4) + 1, word.length - 1);
  for (const candidate of candidates) {
    const edits = distance(typed, candidate.toLowerCase());
    if (edits > least || (edits === least && best !== undefined && candidate > best)) continue;
    best = candidate;
    least = edits;
  }
  return best;
}

/** The nearest candidate as a question, if any is close. */
export function didYouMean(word: string, candidates: Iterable<string>, prefix = ""): string | undefined {
  const meant = nearest(word, candidates);
  return meant === undefined ? undefined : `Did you mean \`${prefix}${meant}\`?`;
}

/** The nearest candidate as a question, or else the candidates themselves. */
export function suggest(word: string, candidates: Iterable<string>, prefix = ""): string | undefined {
  const all = [...new Set(candidates)].sort(compareText);
  if (all.length === 0) return undefined;
  const listed = `${all.slice(0, MOST_LISTED).join(", ")}${all.length > MOST_LISTED ? ", …" : "."}`;
  return didYouMean(word, all, prefix) ?? `Choose from: ${listed}`;
}
