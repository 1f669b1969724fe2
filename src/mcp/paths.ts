/** Reading part of a large value by its dotted path. */
import { didYouMean } from "../law/hints.ts";
import { excerpt } from "../law/quote.ts";
import { bytesOf, isObject, type Json } from "../log/json.ts";
import { type Refusal, refuse } from "../referee/refusal.ts";
import { abridge, descend, RESULT_BYTES } from "../view/size.ts";

const KEYS_LISTED = 40;

export function follow(root: Json, path: string): { value: Json } | Refusal {
  const { value, walked, missing } = descend(root, path);
  if (missing === undefined) return { value };
  const keys = isObject(value) ? Object.keys(value) : [];
  const guess = didYouMean(missing, keys, walked.map((key) => `${key}.`).join(""));
  const there = `${walked.length > 0 ? `\`${walked.join(".")}\`` : "The top"} has: ${keys.slice(0, KEYS_LISTED).join(", ") || "no parts"}.`;
  const sentences = [`There is nothing at ${excerpt(path)}.`, guess, there];
  return refuse("unknown_path", sentences.filter(Boolean).join(" "));
}

/** Skips the first parts of a list, an object or a text. */
export function skip(value: Json, offset: number): Json {
  if (offset === 0) return value;
  if (typeof value === "string") return [...value].slice(offset).join("");
  if (Array.isArray(value)) return value.slice(offset);
  return isObject(value) ? Object.fromEntries(Object.entries(value).slice(offset)) : value;
}

const ABRIDGED =
  "This is abridged, and … marks what was left out. Ask for a longer `path`, or skip parts with `offset`.";

export function fitted(value: Json): { value: Json; omitted?: string } {
  return bytesOf(value) <= RESULT_BYTES
    ? { value }
    : { value: abridge(value, RESULT_BYTES), omitted: ABRIDGED };
}
