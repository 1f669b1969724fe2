import { compareText, type Json, type JsonObject } from "../log/json.ts";
import type { Entries } from "./law.ts";

type Branch = { [key: string]: Json | Branch | undefined };

/** The registry nested by path, as `rules` serves it. Texts and the seed are plain values; the rest are rows. */
export function registryDocument(entries: Entries): JsonObject {
  const root: Branch = { params: {}, text: {}, types: {}, verbs: {}, triggers: {}, space: {} };
  // In order of path, a type's row comes before its fields.
  for (const [path, entry] of [...entries].sort(([a], [b]) => compareText(a, b))) {
    const steps = path.split(".");
    const leaf = steps.pop() ?? path;
    let branch = root;
    for (const step of steps) {
      if (!Object.hasOwn(branch, step)) branch[step] = {};
      branch = branch[step] as Branch;
    }
    if (steps[0] === "text" || path === "space.seed") branch[leaf] = entry.value;
    else branch[leaf] = steps.join(".") === "types" ? { ...entry, fields: {} } : entry;
  }
  return root;
}
