import Type from "typebox";
import { definePatch } from "./patch.ts";

export const tierMove = definePatch({
  doc: "Changes the tier needed to amend an entry. It is always Layer 1.",
  keys: {
    path: Type.String({ description: "A registry path, such as `params.<name>` or `verbs.<name>`." }),
    tier: Type.Enum([1, 2]),
  },
  apply({ path, tier }, draft, site) {
    draft.needs(1);
    const entry = draft.entries.get(path);
    if (!entry) return site.at("path").unknown("path", path, draft.entries.keys());
    if (entry.tier === 0) return site.at("path").report(`\`${path}\` is Layer 0, which no vote can amend.`);
    if (entry.tier === tier) return site.at("tier").report(`\`${path}\` is already Layer ${tier}.`);
    draft.entries.set(path, { ...entry, tier, tierAmendedBy: draft.author });
  },
  render: ({ path, tier }) => `Move ${path} to Layer ${tier}`,
});
