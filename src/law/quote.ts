/** How a proposer's words appear in renderings and problems. */
import type { Json } from "../log/json.ts";

/** Joiners are part of ordinary writing and of emoji, so they are not here. */
const UNSEEN = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;
/** Regional flags are spelt with tag characters, which elsewhere can hide whole sentences. */
const TAGGED_FLAG = /\u{1f3f4}[\u{e0030}-\u{e0039}\u{e0061}-\u{e007a}]{3,7}\u{e007f}/u;
const FLAG_OR_UNSEEN = new RegExp(`(${TAGGED_FLAG.source})|${UNSEEN.source}`, "gu");
const EXCERPT_LENGTH = 60;

function escaped(character: string): string {
  return character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}

/** JSON in which nothing can break a line, hide, or turn the text around it. */
export function quote(value: Json): string {
  return JSON.stringify(value).replace(FLAG_OR_UNSEEN, (found, flag?: string) => flag ?? escaped(found));
}

/** At most `most` UTF-16 units, never splitting a pair. */
export function clip(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** A quotation short enough for a message. */
export function excerpt(value: Json): string {
  return clip(quote(typeof value === "string" ? value.slice(0, 2 * EXCERPT_LENGTH) : value), EXCERPT_LENGTH);
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** A definition's `doc` as a line of its rendering. */
export function renderDoc(doc: string | undefined): string[] {
  return doc ? [`Its author says: ${quote(doc)}`] : [];
}
