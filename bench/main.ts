/** `npm run bench`: times the built package, beside baselines that are measured in the same run. */
import { randomBytes } from "node:crypto";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { ENGINE_SUITES } from "./engine/suites.ts";
import { startBareFastify } from "./http/baselines.ts";
import { HTTP_SUITES } from "./http/suites.ts";
import { OUTSIDE_SUITES } from "./outside.ts";
import { HEADING, judge, type Result, showResult, showSummary } from "./report.ts";
import type { Bench, Suite } from "./row.ts";
import { type BuiltWorld, buildWorld } from "./worlds.ts";

const SUITES: readonly Suite[] = [...HTTP_SUITES, ...ENGINE_SUITES, ...OUTSIDE_SUITES];
/** Machines drift, so no row is compared with a U older than this. */
const U_LASTS_MS = 12_000;

const command = new Command("npm run bench --")
  .argument("[filter]", "a regular expression: run only the rows whose names match it")
  .option("--quick", "small worlds and short runs")
  .option("--json", "print one JSON object for each line")
  .option("--seed <seed>", "lay the worlds out as in an earlier run", randomBytes(4).toString("hex"))
  .parse();
const { quick = false, json, seed } = command.opts<{ quick?: boolean; json?: boolean; seed: string }>();
const filter = new RegExp(command.args[0] ?? "", "i");

const print = (data: object, text: string) => console.log(json ? JSON.stringify(data) : text);

const root = mkdtempSync(join(tmpdir(), "agora-bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const results: Result[] = [];
const worlds = new Map<string, Promise<BuiltWorld>>();
const bare = await startBareFastify(quick);

function record(result: Result): void {
  results.push(result);
  print(result, showResult(result));
}

const unitsUs: number[] = [];

async function measureUnit() {
  const figures = await bare.measure();
  unitsUs.push(figures.us);
  return { ...figures, at: performance.now() };
}

/** A slow U would flatter a row, so none is taken as slower than the median so far. */
function unitUs(): number {
  return Math.min(unit.us, unitsUs.toSorted((a, b) => a - b)[(unitsUs.length - 1) >> 1] as number);
}

async function run(suite: Suite): Promise<void> {
  const folder = mkdtempSync(join(root, "suite-"));
  let paths = 0;
  const bench: Bench = {
    quick,
    seed,
    scratch: () => join(folder, String(paths++)),
    world(spec) {
      const key = JSON.stringify(Object.entries(spec).sort());
      if (!worlds.has(key)) worlds.set(key, buildWorld(join(root, `world-${worlds.size}`), spec, seed));
      return worlds.get(key) as Promise<BuiltWorld>;
    },
    async copy(spec) {
      const [built, dir] = [await bench.world(spec), bench.scratch()];
      cpSync(built.dir, dir, { recursive: true });
      return { ...built, dir };
    },
    async row(row, measure) {
      if (!filter.test(row.name)) return;
      const figures = await measure().catch((error: Error) => {
        process.exitCode = 1;
        return { failure: error.message };
      });
      // A row may take a minute to build its world, so U is taken after it.
      if (performance.now() - unit.at > U_LASTS_MS) unit = await measureUnit();
      record(judge({ ...row, uUs: unitUs(), ...figures }, results));
    },
  };
  await suite(bench);
  rmSync(folder, { recursive: true });
}

const machine = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`;
const load = loadavg()[0];
print({ seed, machine, load }, `Seed ${seed}. ${machine}. Load ${load}.\n\n${HEADING}`);
let unit = await measureUnit();
const { at: _at, ...baseline } = unit;
record({ name: "U: bare Fastify", per: "call", uUs: unit.us, ...baseline });
for (const suite of SUITES) await run(suite);
await bare.stop();
const seconds = Math.round(process.uptime());
print({ summary: showSummary(results), seconds }, `\n${showSummary(results)} It took ${seconds} s.`);
