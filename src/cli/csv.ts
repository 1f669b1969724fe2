/** CSV (RFC 4180) in which text stays text, in a spreadsheet and in a terminal. */
import type { Json } from "../log/json.ts";
import { safe } from "./output.ts";

/** Its own apostrophe counts too, so that a reader can always take one off. */
const FORMULA = /^\s*[=+\-@＝＋－＠']/;
const VALUE = /^\s*([$(.]*\d[\d\s.,:/%)e+-]*|true|false)\s*$/i;

function cell(value: Json | undefined): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  const text = safe(typeof value === "string" ? value : JSON.stringify(value));
  return `"${FORMULA.test(text) || VALUE.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

export function csvRow(values: readonly (Json | undefined)[]): string {
  return `${values.map(cell).join(",")}\r\n`;
}
