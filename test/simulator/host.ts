/** A real world on LMDB, whose next commit can be made to fail. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { callTool, findTool } from "../../src/mcp/call.ts";
import { jsonOf } from "../../src/view/written.ts";
import { openWorld, STEWARD_FILE } from "../../src/world/folder.ts";
import { seededSources } from "../../src/world/sources.ts";
import { Ticker } from "../../src/world/ticker.ts";

const onTheWire = (result) => JSON.parse(jsonOf(result));
const ENVELOPE = { origin: "http://127.0.0.1", address: "simulator" };
const FAULT = new Error("the simulated disk has failed");

/** `genesis` is given only the first time. */
export async function openHost(dir, seed, genesis = undefined) {
  /** "lost" fails before the batch is stored, and "kept" after. */
  let fault = null;
  let failed = false;
  const journal = async (batch) => {
    if (fault === "kept") await world.store.append(batch);
    if (fault !== null) throw FAULT;
  };
  // The process is never killed here, so a commit need not wait for the disk itself.
  const world = await openWorld(dir, { genesis, journal, sources: seededSources(seed), access: "scratch" });
  const service = { world, ticker: new Ticker(world) };
  let logged = [];
  world.on("stepped", (_input, stepped) => logged.push(stepped));
  world.on("failed", () => {
    failed = true;
  });

  /** Notes what `begin` logs at once, and then waits for its reply, which a failed commit swallows. */
  async function watch(begin) {
    logged = [];
    const replying = begin();
    const events = logged.flatMap(({ sealed, open }) => [...sealed, ...open]);
    const records = logged.length;
    const reply = await Promise.resolve(replying).catch((error) => {
      if (error !== FAULT) throw error;
    });
    return { events, records, reply: reply && JSON.parse(JSON.stringify(reply)) };
  }

  function closeTick() {
    const { ok, code } = world.closeTick();
    if (!ok) world.submit({ kind: "recess" });
    return { ok, code };
  }

  return {
    world,
    stewardToken: readFileSync(join(dir, STEWARD_FILE), "utf8").trim(),
    /** Makes all the calls at once, and then closes the tick if asked, so that one commit holds it all. */
    async run(calls, { closes = false, failing = null } = {}) {
      fault = failing;
      const answering = calls.map(async (call) => {
        const args = JSON.parse(JSON.stringify(call.args));
        return {
          ...call,
          ...(await watch(() =>
            callTool(service, findTool(service, call.tool), args, ENVELOPE).then(onTheWire),
          )),
        };
      });
      const [tick, ...answered] = await Promise.all([closes ? watch(closeTick) : null, ...answering]);
      await world.durable()?.catch(() => {});
      fault = null;
      return { answered, tick, failed };
    },
  };
}
