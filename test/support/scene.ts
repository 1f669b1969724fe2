/** A world below the quorum floor, where law is free and applies at once, and inhabitants can be put anywhere. */
import { anchorAt } from "../../src/law/space.ts";
import { LEAP } from "./laws.ts";
import { accepted, testWorld } from "./world.ts";

export const shifted = (cell, x, y = 0, z = 0) => ({ x: cell.x + x, y: cell.y + y, z: cell.z + z });

export async function scene(names, params = {}, more = {}) {
  const world = await testWorld({
    params: { proposal_cost: 0, quorum_floor: 1000, drift_max: 0, ...params },
    ...more,
  });
  const people = await world.arriveAll(...names);
  const enact = async (patch) => accepted(await people[0].propose({ patch }));
  await enact(LEAP);

  /** Puts each inhabitant in a cell, and clears their news. */
  const place = async (...pairs) => {
    for (const [person, to] of pairs) accepted(await person.act({ verb: "leap", to }));
    await world.tick();
    for (const [person] of pairs) await person.observe();
  };

  /** Leaves only a nexus, in a corner, and one anchor of the given class at (32, 32, 32). */
  const landscape = async (anchorClass) => {
    const op = (fields) => ({ kind: "space.op", ...fields });
    const old = world.state.law.space.anchors.map(({ designation }) =>
      op({ op: "destroy_anchor", designation }),
    );
    const made = [
      ["nexus", { x: 3, y: 3, z: 3 }],
      [anchorClass, MIDDLE],
    ].map(([name, centre]) => op({ op: "create_anchor", class: name, centre }));
    await enact([...old, ...made]);
    return anchorAt(world.state.law.space, MIDDLE);
  };
  return { world, people, enact, place, landscape };
}

export const MIDDLE = { x: 32, y: 32, z: 32 };
