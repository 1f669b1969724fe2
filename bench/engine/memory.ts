import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { once } from "../once.ts";
import { count, type Suite } from "../row.ts";
import { depths } from "./logs.ts";
import { beside, PAVING, pave, playing } from "./play.ts";

const MIB = 2 ** 20;

type Usage = { readonly heapBytes: number; readonly ownBytes: number; readonly residentBytes: number };

const inMib = (bytes: number) => `${Math.round(bytes / MIB)} MiB`;

async function usageOf(dir: string, ticks = 1, flags: readonly string[] = []): Promise<Usage> {
  const args = [...flags, "--expose-gc", beside("occupant.js"), dir, String(ticks)];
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
  const paved = once(() =>
    playing(bench, { inhabitants, params: { feed_lag: 0 }, statutes: PAVING }, async (world, built) => {
      await pave(world, built.residents, marks);
      return built.dir;
    }),
  );
  const row = (when: string) => ({
    name: `memory, ${count(inhabitants)} inhabitants, ${count(marks)} marks, ${when}`,
    per: "world",
    target: { most: 512e6, figure: "memoryBytes" } as const,
  });
  await bench.row(row("started"), async () => {
    const { heapBytes, residentBytes } = await usageOf(await paved(), 0);
    return { memoryBytes: residentBytes, note: `all that is resident; ${inMib(heapBytes)} of live heap` };
  });
  for (const [when, flags] of [
    ["three full ticks", []],
    ["the same, heap capped at 300 MiB", ["--max-old-space-size=300"]],
  ] as const) {
    await bench.row(row(when), async () => {
      const { heapBytes, ownBytes, residentBytes } = await usageOf(await paved(), 3, flags);
      const note = `its own, at the peak; ${inMib(residentBytes)} with mapped files; ${inMib(heapBytes)} of live heap`;
      return { memoryBytes: ownBytes, note };
    });
  }
};
