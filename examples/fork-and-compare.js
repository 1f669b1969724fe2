// What does one law change? Play a world, fork it, amend the fork by vote, and play both the same way.
// Run it with: node examples/fork-and-compare.js [seed]
import { accepted, createWorld } from "agora-world";

const seed = process.argv[2] ?? "example";
const TICKS = 10;

/** Each inhabitant paces along x, as far as the law lets one move go. Returns the cells that all covered. */
async function pace(world, inhabitants, ticks) {
  const { cursor } = world;
  for (let tick = 0; tick < ticks; tick++) {
    for (const inhabitant of inhabitants) {
      const { value: param } = accepted(await inhabitant.rules({ path: "params.move_step_max" }));
      const { position } = accepted(await inhabitant.whoami());
      const x = position.x < 32 ? param.value : -param.value;
      accepted(await inhabitant.act({ verb: "move", delta: { x, y: 0, z: 0 } }));
    }
    await world.tick();
  }
  const queued = new Map();
  let cells = 0;
  for (const { type, data } of world.events({ after: cursor, types: ["intent.queued", "intent.done"] })) {
    if (type === "intent.queued") queued.set(data.intentId, Math.abs(data.args.delta.x));
    else cells += queued.get(data.intentId);
  }
  return cells;
}

// With no lag, each tick is released as it closes, and so can be forked and analysed at once.
const control = await createWorld({ seed, genesis: { extends: "agora", params: { feed_lag: 0 } } });
const inhabitants = [];
for (const name of ["Ada", "Bo", "Cy", "Di"]) inhabitants.push(await control.register(name));
await pace(control, inhabitants, 3);

const treated = await control.fork();
const twins = inhabitants.map(({ sessionToken }) => treated.as(sessionToken));
const patch = { kind: "param.set", path: "params.move_step_max", value: 1 };
const { proposalId, resolutionTick } = accepted(await twins[0].propose({ patch, title: "Walk, don't run" }));
for (const twin of twins) accepted(await twin.vote({ proposalId, position: "for" }));
for (const world of [control, treated]) await world.tick(resolutionTick - world.clock.tick);

console.log(`Cells covered in ${TICKS} ticks:`);
console.log(`  control, move_step_max 4: ${await pace(control, inhabitants, TICKS)}`);
console.log(`  fork,    move_step_max 1: ${await pace(treated, twins, TICKS)}`);

await Promise.all([control.close(), treated.close()]);
