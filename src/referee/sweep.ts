/** Catches stored rows up with the law, a bounded number each tick. */
import { LIMITS } from "../law/limits.ts";
import { contains, nearestCell } from "../law/space.ts";
import { AGENT, type Entity, typeOfId, type Vec } from "../law/values.ts";
import type { Draft } from "./draft.ts";
import { ARBITER } from "./rows.ts";
import type { State } from "./state.ts";
import { nearestWhere } from "./vacancy.ts";

/** Cells that one tick may look at for stranded things. Stranded bodies do not wait for the next. */
const CELLS_PER_TICK = 2_000_000;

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
  let cells = 0;
  for (const id of [...bodies, ...things]) {
    const entity = entities.get(id);
    if (entity?.type !== AGENT && cells > CELLS_PER_TICK) break;
    const head = { actor: ARBITER, rule: "constitution.sweep" };
    if (entity === undefined) {
      draft.put("entities", id, null);
      draft.seal({ ...head, type: "entity.swept", data: { id } });
    } else if (entity.position === null || contains(law.space, entity.position)) {
      draft.put("entities", id, { ...entity, version: law.version });
      draft.seal({ ...head, type: "entity.updated", data: { id } });
    } else {
      const position = landing(state, entity, () => cells++);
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
