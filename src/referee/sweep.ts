/** Catches stored rows up with the law, a bounded number each tick. */
import { LIMITS } from "../law/limits.ts";
import { contains, nearestCell } from "../law/space.ts";
import { AGENT, type Entity, typeOfId, type Vec } from "../law/values.ts";
import type { Draft } from "./draft.ts";
import { ROW_FUEL, sizeFuel, sizeOf } from "./fuel.ts";
import { ARBITER } from "./rows.ts";
import type { State } from "./state.ts";
import { nearestWhere } from "./vacancy.ts";

/** Cells looked at, and the fuel that the rows would cost law. Stranded bodies do not wait for the next tick. */
const EFFORT_PER_TICK = 2_000_000;

/** Where there is no room nearby, things share a cell: that is better than losing them. */
function landing(state: State, { type, position }: Entity, looked: () => void): Vec {
  const { law, entities } = state;
  const solid = law.types.get(type)?.solid;
  const hasRoom = (cell: Vec) => {
    looked();
    return !(solid && entities.hasSolid(cell)) && entities.at(cell).length < LIMITS.entitiesPerCell;
  };
  return nearestWhere(law.space, position as Vec, hasRoom) ?? nearestCell(law.space, position as Vec);
}

export function sweep(draft: Draft): void {
  const { state } = draft;
  const { entities, law } = state;
  if (entities.outdated.size === 0) return;
  const ids = [...entities.outdated].sort();
  const bodies = ids.filter((id) => typeOfId(id) === AGENT);
  const things = ids.filter((id) => typeOfId(id) !== AGENT).slice(0, LIMITS.sweptPerTick);
  let effort = 0;
  for (const id of [...bodies, ...things]) {
    const entity = entities.get(id);
    const isStranded = entity?.position && !contains(law.space, entity.position);
    if (effort > EFFORT_PER_TICK && !(isStranded && entity.type === AGENT)) continue;
    effort += ROW_FUEL + (entity ? sizeFuel(sizeOf(entity)) : 0);
    const head = { actor: ARBITER, rule: "constitution.sweep" };
    if (entity === undefined) {
      const { owner } = state.tables.entities.get(id) as Entity;
      const data = { id, reason: "The law that defined its type is no longer in force." };
      draft.put("entities", id, null);
      draft.seal({ ...head, type: "entity.swept", data, to: owner === null ? undefined : [owner] });
    } else if (!isStranded) {
      draft.put("entities", id, { ...entity, version: law.version });
      draft.seal({ ...head, type: "entity.updated", data: { id } });
    } else {
      const position = landing(state, entity, () => effort++);
      draft.put("entities", id, { ...entity, position, version: law.version });
      draft.seal({
        ...head,
        type: "entity.relocated",
        data: { id, position },
        to: entity.type === AGENT ? [id] : undefined,
      });
    }
  }
}
