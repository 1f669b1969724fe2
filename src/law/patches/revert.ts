import Type from "typebox";
import { withdraw } from "../retract.ts";
import { definePatch } from "./patch.ts";

const MOST_PATHS_SHOWN = 12;

export const revert = definePatch({
  doc: "Restores what a law replaced, at that law's tier. What has happened stands, but the entities of a type that it removes, and the values of a field, are lost. Laws that depend on it must be reverted in the same bill.",
  keys: { proposalId: Type.Integer({ minimum: 1, description: "A proposal that is in force." }) },
  apply({ proposalId }, draft, site) {
    const at = site.at("proposalId");
    const target = draft.circumstances.enactment(proposalId);
    if (!target) return at.report(`There is no proposal ${proposalId}.`);
    if (!draft.inForce(proposalId)) {
      const why = draft.force.has(proposalId)
        ? "this bill already reverts it"
        : `its status is ${target.status}`;
      return at.report(`Proposal ${proposalId} is not in force: ${why}.`);
    }
    draft.needs(target.tier);
    draft.targets.set(proposalId, at);
    withdraw(draft, proposalId);
  },
  render({ proposalId }, draft) {
    const { diff, reverts = [] } = draft.circumstances.enactment(proposalId) ?? {};
    const paths = (diff ?? []).map(({ path }) => path);
    const more = paths.length > MOST_PATHS_SHOWN ? ` and ${paths.length - MOST_PATHS_SHOWN} more` : "";
    const returning = reverts.filter((id) => draft.force.get(id));
    const back = returning.length > 0 ? `, and so bring back proposal ${returning.join(", ")}` : "";
    const added = (diff ?? []).some(({ path, before }) => path.startsWith("types.") && before === null);
    const loss = added
      ? ". Entities of its types, and all that is held in its fields, with any currency, are lost"
      : "";
    return `Revert proposal ${proposalId}, which changed ${paths.slice(0, MOST_PATHS_SHOWN).join(", ")}${more}${back}${loss}`;
  },
});
