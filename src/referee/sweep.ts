/** Catches stored rows up with the law, a bounded number each tick. */
import { LIMITS } from "../law/limits.ts";
import { type AxisName, contains, nearestCell } from "../law/space.ts";
import { AGENT, type Entity, typeOfId, type Vec } from "../law/values.ts";
import { drawFrom } from "../log/hash.ts";
import { rewritten } from "./conform.ts";
import type { Draft } from "./draft.ts";
import { ROW_FUEL, sizeFuel, sizeOf } from "./fuel.ts";
import { ARBITER } from "./rows.ts";
import type { State } from "./state.ts";
import { nearestWhere } from "./vacancy.ts";

/** Cells looked at, and the fuel that the rows would cost law. */
const EFFORT_PER_TICK = 4_000_000;
/** Past this, a stranded body is put anywhere: a crowd that all made for the nearest cell would take many ticks. */
const EFFORT_TO_SCATTER = EFFORT_PER_TICK / 2;

const HEAD = { actor: ARBITER, rule: "constitution.sweep" };

/** Where there is no room nearby, things share a cell: that is better than losing them. */
function landing(state: State, type: string, from: Vec, looked: () => void): Vec {
  const { law, entities } = state;
  const solid = law.types.get(type)?.solid;
  const hasRoom = (cell: Vec) => {
    looked();
    return !(solid && entities.hasSolid(cell)) && entities.at(cell).length < LIMITS.entitiesPerCell;
  };
  return nearestWhere(law.space, from, hasRoom) ?? nearestCell(law.space, from);
}

function drawnCell({ law }: State, key: string): Vec {
  const along = (axis: AxisName) => drawFrom(`${key}/${axis}`) % law.space.axes[axis].size;
  return { x: along("x"), y: along("y"), z: along("z") };
}

function isStranded({ law }: State, entity: Entity | undefined): boolean {
  return !!entity?.position && !contains(law.space, entity.position);
}

/** Stranded bodies come first, and of those the present, since they can do little until they are back inside. */
function inOrder(state: State): string[] {
  const [present, absent, rest]: [string[], string[], string[]] = [[], [], []];
  for (const id of [...state.entities.outdated].sort()) {
    if (typeOfId(id) !== AGENT || !isStranded(state, state.entities.get(id))) rest.push(id);
    else (state.present.has(id) ? present : absent).push(id);
  }
  return [...present, ...absent, ...rest.slice(0, LIMITS.sweptPerTick)];
}

export function sweep(draft: Draft, secret: string): void {
  const { state } = draft;
  const { entities, law } = state;
  let effort = 0;
  for (const id of inOrder(state)) {
    if (effort > EFFORT_PER_TICK) return;
    const entity = entities.get(id);
    effort += ROW_FUEL + (entity ? sizeFuel(sizeOf(entity)) : 0);
    if (entity === undefined) {
      const { owner } = state.tables.entities.get(id) as Entity;
      const data = { id, reason: "The law that defined its type is no longer in force." };
      draft.put("entities", id, null);
      draft.seal({ ...HEAD, type: "entity.swept", data, to: owner === null ? undefined : [owner] });
    } else if (isStranded(state, entity)) {
      const isBody = entity.type === AGENT;
      const scatters = isBody && effort > EFFORT_TO_SCATTER;
      const from = scatters ? drawnCell(state, `${secret}/${HEAD.rule}/${id}`) : (entity.position as Vec);
      const position = landing(state, entity.type, from, () => effort++);
      draft.put("entities", id, rewritten(entity, law.version, { position }));
      draft.seal({
        ...HEAD,
        type: "entity.relocated",
        data: { id, position },
        to: isBody ? [id] : undefined,
      });
    } else {
      draft.put("entities", id, rewritten(entity, law.version));
      draft.seal({ ...HEAD, type: "entity.updated", data: { id } });
    }
  }
}
