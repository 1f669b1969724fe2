import { rowsUnder } from "../catalog.ts";
import { renderTrigger, TRIGGER_KEYS } from "../trigger.ts";
import { defineOrReplace, definePatch } from "./patch.ts";

export const defineTrigger = definePatch({
  doc: "Defines law that runs by itself, on a hook.",
  keys: TRIGGER_KEYS,
  apply(trigger, draft, site) {
    const rows = rowsUnder<{ order: number }>(draft.entries, "triggers.");
    const order = rows.reduce((next, [, row]) => Math.max(next, row.order + 1), 0);
    draft.define(`triggers.${trigger.id}`, { ...trigger, order }, site);
  },
  render: (trigger, draft) => defineOrReplace(draft, `triggers.${trigger.id}`, trigger, renderTrigger),
});
