import { definitionOf } from "./catalog.ts";
import { renderField } from "./fields.ts";
import type { Entry } from "./law.ts";
import { renderParam } from "./patches/param-set.ts";
import { renderType } from "./patches/schema.ts";
import { quote } from "./quote.ts";
import { renderTrigger } from "./trigger.ts";
import { renderVerb } from "./verb.ts";

/** Plain text for one standing entry, in the words that its patch was shown in. */
export function renderEntry(path: string, entry: Entry): string {
  const [section, name = "", , field] = path.split(".");
  switch (section) {
    case "verbs":
      return `The ${renderVerb(definitionOf(entry))}`;
    case "triggers":
      return `The ${renderTrigger(definitionOf(entry))}`;
    case "params":
      return `The ${renderParam(name, definitionOf(entry))}`;
    case "types":
      if (field === undefined) return `The ${renderType(name, definitionOf(entry))}`;
      return `The field ${renderField(`${name}.${field}`, definitionOf(entry))}`;
    default:
      return `${path} is ${quote(entry.value === undefined ? definitionOf(entry) : entry.value)}`;
  }
}
