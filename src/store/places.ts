/** Which entities were in each small cube at every tick's close, so that a look at the past reads only that place. */
import { distance, type Space } from "../law/space.ts";
import type { Entity, Vec } from "../law/values.ts";
import { cubeKey, cubesNear } from "../referee/grid.ts";
import type { Database } from "./database.ts";
import type { RowHistory } from "./row-history.ts";

const PLACES = "places";
const CUBE_BITS = 2;
/** Past this many cubes, reading every entity is the cheaper way. */
const CUBES_MOST = 4096;

export class Places {
  constructor(
    private readonly db: Database,
    private readonly history: RowHistory,
  ) {}

  /** Files the moves that a tick made. */
  file(tick: number, changed: ReadonlyMap<string, Entity | null>): void {
    const { cubes } = this.db;
    const idsIn = this.idsAt(tick);
    const touched = new Map<string, Set<string>>();
    const members = (cube: number) => {
      const ids = touched.get(String(cube)) ?? new Set(idsIn(cube));
      touched.set(String(cube), ids);
      return ids;
    };
    for (const [id, entity] of changed) {
      const before = cubes.get(id);
      const after = entity?.position ? cubeKey(entity.position, CUBE_BITS) : undefined;
      if (before === after) continue;
      if (before !== undefined) members(before).delete(id);
      if (after === undefined) {
        cubes.removeSync(id);
      } else {
        members(after).add(id);
        cubes.putSync(id, after);
      }
    }
    const lists = Array.from(touched, ([cube, ids]) => [cube, ids.size === 0 ? null : [...ids]] as const);
    if (lists.length > 0) this.history.file(PLACES, tick, new Map(lists));
  }

  entitiesNear(space: Space, cell: Vec, within: number, tick: number): Entity[] {
    const cubes = cubesNear(space, cell, within, CUBE_BITS, CUBES_MOST);
    const rows = cubes
      ? (cubes.flatMap(this.idsAt(tick)).map(this.history.reader("entities", tick)) as string[])
      : Array.from(this.history.rows("entities", tick), ([, json]) => json);
    return rows
      .map((json): Entity => JSON.parse(json))
      .filter(({ position }) => position !== null && distance(space, cell, position) <= within);
  }

  private idsAt(tick: number): (cube: number) => string[] {
    const read = this.history.reader(PLACES, tick);
    return (cube) => JSON.parse(read(String(cube)) ?? "[]");
  }
}
