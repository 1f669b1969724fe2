import type { Law } from "../../law/law.ts";
import { renderEntry } from "../../law/render.ts";
import { bytesOf, type Json, type JsonObject, own } from "../../log/json.ts";
import { isRefusal } from "../../referee/refusal.ts";
import { pace } from "../../view/briefing.ts";
import { documentOf, GUIDES, SUMMARIES } from "../../view/registry.ts";
import { RESULT_BYTES } from "../../view/size.ts";
import { fitted, follow, skip } from "../paths.ts";
import { reading, text, whole } from "../schema.ts";
import { defineTool } from "../tool.ts";

const SUMMARISED =
  "This is a summary. Ask for a longer `path`, such as verbs.<name>, to read a definition whole.";
const SEALED =
  "Positions, acts, speech and entities are sealed for params.feed_lag ticks. Then all of it is public for ever, targeted speech and veiled fields too.";

/** The longest summary that fits, or else the shortest. */
function summarise(section: string, value: Json | undefined, bytes: number): Json {
  const ways = (own(SUMMARIES, section) ?? []).map((summary) => summary(value));
  return ways.find((way) => bytesOf(way) <= bytes) ?? ways.at(-1) ?? value ?? null;
}

const overviews = new WeakMap<Law, JsonObject>();

function overview(law: Law): JsonObject {
  const sections = () =>
    Object.keys(SUMMARIES).map((name) => [name, summarise(name, documentOf(law)[name], RESULT_BYTES / 4)]);
  const registry = overviews.get(law) ?? (fitted(Object.fromEntries(sections())).value as JsonObject);
  overviews.set(law, registry);
  return registry;
}

/** A guide that is too long for one result becomes its table of contents. */
function contents(path: string, guide: JsonObject): JsonObject {
  return { sections: Object.keys(guide).map((section) => `${path}.${section}`) };
}

export const rules = defineTool({
  name: "rules",
  audience: "anyone",
  writes: false,
  input: reading({
    path: text(
      "A dotted path: verbs, verbs.<name>, params, types, triggers, text, space; or language, examples, limits, constitution.",
    ),
    offset: whole("Skip this many parts of what is at the path."),
  }),
  description: () =>
    "Read the law as it stands now. Without a path: a summary of the whole registry. With a dotted path: that part, such as verbs, verbs.<name>, params, types, triggers, text or space. " +
    "Before you propose, read the paths language (how law is written), examples (bills that work) and limits. The law changes by vote, so trust this over your memory.",
  run({ world, ticker }, { path, offset = 0 }) {
    const { law } = world.public.state;
    const { version } = law;
    const note = /^(params(\.tick_seconds.*)?)?$/.test(path ?? "") ? pace(law, ticker.tickMs) : undefined;
    if (path === undefined)
      return { ok: true, version, registry: overview(law), omitted: SUMMARISED, secrecy: SEALED, note };

    const [top = ""] = path.split(".");
    const guides = Object.keys(GUIDES).map((name) => [name, name === top ? GUIDES[name]?.() : null]);
    const found = follow({ ...documentOf(law), ...Object.fromEntries(guides) }, path);
    if (isRefusal(found)) return found;
    const value = skip(found.value, offset);
    const answer = { ok: true, version, path, note } as const;
    if (bytesOf(value) > RESULT_BYTES && own(GUIDES, path)) {
      return {
        ...answer,
        value: contents(path, value as JsonObject),
        omitted: "Read each section by its path.",
      };
    }
    if (bytesOf(value) > RESULT_BYTES && own(SUMMARIES, path) && path !== "text") {
      return { ...answer, omitted: SUMMARISED, ...fitted(summarise(path, value, RESULT_BYTES)) };
    }
    const entry = /^(verbs|triggers)\./.test(path) ? law.entries.get(path) : undefined;
    const rendering = entry && renderEntry(path, entry);
    const both = bytesOf(value) + bytesOf(rendering) <= RESULT_BYTES;
    return { ...answer, rendering: both ? rendering : undefined, ...fitted(value) };
  },
});
