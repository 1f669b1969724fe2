/** How a proposer's words appear in renderings and problems. */
import type { Json } from "../log/json.ts";

const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const EXCERPT_LENGTH = 60;

function escaped(character: string): string {
  return character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}

/** JSON in which nothing can break a line, hide, or turn the text around it. */
export function quote(value: Json): string {
  return JSON.stringify(value).replace(UNSEEN, escaped);
}

/** A quotation short enough for a message. */
export function excerpt(value: Json): string {
  const characters = [...quote(value)];
  return characters.slice(0, EXCERPT_LENGTH).join("") + (characters.length > EXCERPT_LENGTH ? "…" : "");
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** A definition's `doc` as a line of its rendering. */
export function renderDoc(doc: string | undefined): string[] {
  return doc ? [`Its author says: ${quote(doc)}`] : [];
}
