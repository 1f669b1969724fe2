/** A real world on LMDB, called in process, whose ticks close by hand. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { createWorld } from "../../src/library/index.ts";
import { TOOL_NAMES } from "../../src/library/tools.ts";

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const dir = mkdtempSync(join(tmpdir(), "agora-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Returns the outcome, and fails the test with its reason if it is a refusal. */
export function accepted(outcome) {
  expect(outcome.ok, JSON.stringify(outcome)).toBe(true);
  return outcome;
}

/** An inhabitant whose methods are the ten tools: `ada.act({ verb: "wait" })`. */
export async function arrive(call, name) {
  const grant = accepted(await call("whoami", { intent: "register", name }));
  const { identityId: id, sessionToken } = grant;
  const tools = TOOL_NAMES.map((tool) => [tool, (args = {}) => call(tool, { ...args, sessionToken })]);
  return { id, name, grant, sessionToken, ...Object.fromEntries(tools) };
}

export async function testWorld({ params = {}, statutes = [], seed = "test", dir = undefined } = {}) {
  const genesis = { seed: "lattice", params, statutes };
  let local = await createWorld({ genesis, seed, dir });
  let restarts = 0;
  let closed = false;
  const self = {
    get world() {
      return local.world;
    },
    get state() {
      return local.world.state;
    },
    call: (tool, args = {}) => local.call(tool, args),
    tick: (count = 1) => local.tick(count),
    arrive: (name) => arrive(self.call, name),
    async arriveAll(...names) {
      const all = [];
      for (const name of names) all.push(await self.arrive(name));
      return all;
    },
    /** Files a proposal, has every voter vote for it, and closes ticks until it resolves. */
    async pass(voters, patch, more = {}) {
      const { proposalId, resolutionTick } = accepted(await voters[0].propose({ patch, ...more }));
      for (const voter of voters) accepted(await voter.vote({ proposalId, position: "for" }));
      await self.tick(resolutionTick - self.state.clock.tick);
      return self.state.proposal(proposalId);
    },
    /** Takes an inhabitant to a cell by lawful moves, closing ticks on the way. */
    async walk(inhabitant, cell) {
      for (let tries = 0; tries < 100; tries++) {
        const { position } = await inhabitant.whoami();
        const along = (axis) => Math.max(-4, Math.min(4, cell[axis] - position[axis]));
        const delta = { x: along("x"), y: along("y"), z: along("z") };
        if (!delta.x && !delta.y && !delta.z) return;
        // Stop short of a cell on the way that somebody stands in.
        const next = { x: position.x + delta.x, y: position.y + delta.y, z: position.z + delta.z };
        if (self.state.entities.hasSolid(next))
          delta[["x", "y", "z"].find((axis) => delta[axis])] -= Math.sign(delta.x || delta.y || delta.z);
        accepted(await inhabitant.act({ verb: "move", delta }));
        await self.tick();
      }
      throw new Error(`${inhabitant.name} could not reach ${JSON.stringify(cell)}`);
    },
    /** Needs a `dir`. */
    async restart() {
      await local.close();
      local = await createWorld({ seed: `${seed}/${++restarts}`, dir });
    },
    async close() {
      if (!closed) await local.close();
      closed = true;
    },
  };
  onTestFinished(self.close);
  return self;
}
