import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { count, type Suite } from "../row.ts";
import { depths } from "./logs.ts";
import type { Usage } from "./occupant.ts";
import { beside, PAVING, pave, playing } from "./play.ts";

const MIB = 2 ** 20;

async function usageOf(dir: string): Promise<Usage> {
  const args = [...process.execArgv, "--expose-gc", beside("occupant.ts"), dir];
  return JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
}

export const memory: Suite = async (bench) => {
  let first: string | undefined;
  for (const spec of depths(bench)) {
    const name = `heap, ${count(spec.events as number)} events`;
    const target =
      first === undefined ? undefined : ({ times: 1.5, of: first, figure: "memoryBytes" } as const);
    first ??= name;
    await bench.row({ name, per: "world", target }, async () => ({
      memoryBytes: (await usageOf((await bench.copy(spec)).dir)).heapBytes,
    }));
  }

  const [inhabitants, marks] = bench.quick ? [1000, 6400] : [10_000, 100_000];
  const name = `peak memory, ${count(inhabitants)} inhabitants, ${count(marks)} marks`;
  await bench.row({ name, per: "world", target: { most: 512 * MIB, figure: "memoryBytes" } }, async () => {
    const dir = await playing(
      bench,
      { inhabitants, params: { feed_lag: 0 }, statutes: PAVING },
      async (world, built) => {
        await pave(world, built.residents, marks);
        return built.dir;
      },
    );
    const { heapBytes, peakBytes } = await usageOf(dir);
    return {
      memoryBytes: peakBytes,
      note: `resident, through a full tick; ${Math.round(heapBytes / MIB)} MiB of heap after it`,
    };
  });
};
