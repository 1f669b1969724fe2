import Type from "typebox";
import { rowsUnder } from "../catalog.ts";
import type { Draft } from "../draft.ts";
import { misfit } from "../fields.ts";
import { suggest } from "../hints.ts";
import { excerpt, quote } from "../quote.ts";
import type { Site } from "../site.ts";
import { placeholdersOf } from "../text.ts";
import { definePatch } from "./patch.ts";

type Form = {
  readonly pattern: RegExp;
  readonly maxLength: number;
  /** Only lore may run to several lines. */
  readonly isProse?: true;
  /** Narration can be reworded, but not added or removed. */
  readonly isNarration?: true;
};

const EPITHETS = "text.epithets.";

export const TEXT_FORMS: Readonly<Record<string, Form>> = {
  "text.world_name": { pattern: /^text\.world_name$/, maxLength: 64 },
  "text.world_lore": { pattern: /^text\.world_lore$/, maxLength: 4000, isProse: true },
  "text.lore.<name>": { pattern: /^text\.lore\.[a-z][a-z0-9_]{0,31}$/, maxLength: 4000, isProse: true },
  "text.anchors.<designation>.name": { pattern: /^text\.anchors\.\w{1,32}\.name$/, maxLength: 64 },
  "text.anchors.<designation>.lore": {
    pattern: /^text\.anchors\.\w{1,32}\.lore$/,
    maxLength: 2000,
    isProse: true,
  },
  "text.epithets.<identity>": { pattern: /^text\.epithets\..+$/, maxLength: 64 },
  "text.types.<type>": { pattern: /^text\.types\.\w{1,32}$/, maxLength: 400 },
  "text.narrate.<key>": { pattern: /^text\.narrate\./, maxLength: 400, isNarration: true },
  "text.observe.<key>": { pattern: /^text\.observe\./, maxLength: 400, isNarration: true },
};

const CONTROLS = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/u;

export function formOf(path: string): Form | undefined {
  return Object.values(TEXT_FORMS).find(({ pattern }) => pattern.test(path));
}

export function checkText(form: Form, value: unknown, site: Site): void {
  if (value === null && !form.isNarration) return;
  const why = misfit({ type: "string", maxLength: form.maxLength }, value);
  if (why || typeof value !== "string") site.report(`The text ${why}.`);
  else if (value.trim() === "")
    site.report("The text is blank.", form.isNarration ? undefined : "Null clears it.");
  else if (CONTROLS.test(form.isProse ? value.replace(/\r?\n|\t/g, "") : value)) {
    site.report(`The text must have no control characters${form.isProse ? "" : " or line breaks"}.`);
  }
}

/** An epithet is kept under the identity's id, however the patch named it. */
function storedPath(path: string, draft: Draft): string | undefined {
  if (!path.startsWith(EPITHETS)) return path;
  const id = draft.circumstances.identity(path.slice(EPITHETS.length));
  return id && EPITHETS + id;
}

export const textSet = definePatch({
  doc: "Names or describes something. A type's text and narration are templates with `{placeholders}`: the type's fields, or those that the narration's row lists.",
  keys: {
    path: Type.String({ description: `One of ${Object.keys(TEXT_FORMS).join(", ")}.` }),
    value: Type.Unsafe<string | null>({ description: "The text, or null to clear it." }),
  },
  apply({ path, value }, draft, site) {
    const form = formOf(path);
    const existing = draft.entries.get(path);
    if (!form || (form.isNarration && !existing)) {
      const known = form
        ? rowsUnder(draft.entries, "text.")
            .map(([key]) => `text.${key}`)
            .filter((key) => formOf(key) === form)
        : Object.keys(TEXT_FORMS);
      return site.at("path").report(`There is no text at ${excerpt(path)}.`, suggest(path, known));
    }
    checkText(form, value, site.at("value"));
    const stored = storedPath(path, draft);
    if (!stored)
      return site
        .at("path")
        .report(
          `Nobody is called ${excerpt(path.slice(EPITHETS.length))}.`,
          "Give an identity's id or name.",
        );
    const text = typeof value === "string" ? value : null;
    if (!form.isNarration) return draft.define(stored, { value: text }, site);
    const placeholders = (existing?.placeholders ?? []) as string[];
    for (const name of placeholdersOf(text ?? "")) {
      if (!placeholders.includes(name)) site.at("value").unknown("placeholder", name, placeholders);
    }
    draft.define(stored, { value: text, placeholders }, site);
  },
  render({ path, value }) {
    const subject = path.startsWith(EPITHETS) ? `the epithet of ${quote(path.slice(EPITHETS.length))}` : path;
    return value === null ? `Clear ${subject}` : `Set ${subject} to ${quote(value)}`;
  },
});
