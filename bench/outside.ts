/** The rows that need another program: Chromium, or PostgreSQL. Without it they say so, and the run fails. */
import { once } from "./once.ts";
import { measurePage } from "./page.ts";
import { measurePostgres } from "./postgres.ts";
import { count, type Suite } from "./row.ts";

const page: Suite = async (bench) => {
  if (bench.quick) return;
  const measured = once(measurePage);
  for (const view of ["volume", "slice"] as const) {
    await bench.row({ name: `The page's ${view}, 10,000 entities moving`, per: "frame" }, async () => {
      const { openMs, framesPerSecond, threadMsPerFrame, threadMsPerTick, compressedScriptBytes } = (
        await measured()
      )[view];
      const script = `${Math.round(compressedScriptBytes / 1000)} kB of script`;
      const note = `opens in ${count(Math.round(openMs))} ms; takes in a tick in ${Math.round(threadMsPerTick)} ms; ${script}`;
      return { us: 1e6 / framesPerSecond, cpuUs: 1000 * threadMsPerFrame, note };
    });
  }
};

const postgres: Suite = async (bench) => {
  if (bench.quick) return;
  const measured = once(() => measurePostgres({ rounds: 3 }));
  const embedded = "PostgreSQL's baseline: speak on the embedded store";
  await bench.row({ name: embedded, per: "call" }, async () => ({
    us: 1e6 / (await measured()).embeddedPerSecond,
  }));
  const leader = { name: "PostgreSQL: speak on the leader", per: "call", target: { times: 2, of: embedded } };
  await bench.row(leader, async () => {
    const { postgresPerSecond, databaseBytesPerRecord } = await measured();
    return { us: 1e6 / postgresPerSecond, diskBytes: databaseBytesPerRecord };
  });
  await bench.row({ name: "PostgreSQL: speak through a follower", per: "call" }, async () => {
    const { relayedPerSecond, lagMs } = await measured();
    const note = `a follower trails by ${Math.round(lagMs.median)} ms, and ${Math.round(lagMs.worst)} ms at worst`;
    return { us: 1e6 / relayedPerSecond, note };
  });
};

export const OUTSIDE_SUITES: readonly Suite[] = [page, postgres];
