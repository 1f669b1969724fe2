import { renderVerb, VERB_KEYS } from "../verb.ts";
import { defineOrReplace, definePatch } from "./patch.ts";

export const actionDefine = definePatch({
  doc: "Defines a verb for `act`. The actor is `self`.",
  keys: VERB_KEYS,
  apply: (verb, draft, site) => draft.define(`verbs.${verb.name}`, verb, site),
  render: (verb, draft) => defineOrReplace(draft, `verbs.${verb.name}`, verb, renderVerb),
});
