/** What reads a whole log, and what a log costs on disk. */
import { execFile } from "node:child_process";
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { createApp } from "../../dist/http/app.js";
import { listen, shutDown } from "../../dist/http/serve.js";
import { Remote } from "../../dist/log/remote.js";
import type { Store } from "../../dist/store/store.js";
import { Mirror } from "../../dist/verify/mirror.js";
import { verifyFolder } from "../../dist/verify/verify.js";
import { openWorld, readWorld } from "../../dist/world/folder.js";
import { forkWorld } from "../../dist/world/fork.js";
import { type Bench, count, type Figures, percentiles, type Suite, timed } from "../row.ts";
import { type BuiltWorld, folderBytes, type WorldSpec } from "../worlds.ts";
import { beside, check } from "./play.ts";

const RESTARTS = 21;

const deep = (events: number): WorldSpec => ({ inhabitants: 100, events });
export const depths = ({ quick }: Bench) => [10_000, quick ? 30_000 : 1_000_000].map(deep);

async function verifying({ dir, records }: BuiltWorld, foldOnly: boolean): Promise<number> {
  const report = await verifyFolder(dir, { foldOnly });
  check(report.records === records && (foldOnly || report.audited === records), "records were left out");
  return report.events;
}

/** The work is in another process, so only wall time means anything. Node's start is included. */
async function timeCommand(units: number, ...args: string[]): Promise<Figures & { stdout: string }> {
  const began = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, [beside("../../dist/cli/main.js"), ...args]);
  return { us: (1000 * (performance.now() - began)) / units, stdout };
}

async function mirroring(source: Store, dir: string): Promise<Figures> {
  const app = createApp(source.public, null, { rateLimit: false });
  const url = await listen(app, { host: "127.0.0.1", port: 0 });
  return timed(async () => {
    const mirror = await Mirror.open(dir, new Remote(url));
    await mirror.catchUp().finally(() => mirror.store.close());
    check(mirror.store.head.hash === source.head.hash, "the mirror did not reach the head");
    return mirror.store.head.cursor;
  }).finally(() => shutDown(app));
}

/** Targets apply at one size. A shorter log is mostly start-up, and the longer shows how the cost grows. */
async function logRows(bench: Bench, events: number, isJudged: boolean): Promise<void> {
  const on = (spec: WorldSpec, measure: (built: BuiltWorld) => Promise<Figures>) => async () =>
    measure(await bench.world(spec));
  const each = (name: string, u?: number) => ({
    name: `${name}, ${count(events)} events`,
    per: "event",
    target: u === undefined || !isJudged ? undefined : { u },
  });
  const [spec, marks] = [deep(events), bench.quick ? 1000 : 5000];
  const folding = (built: BuiltWorld) => timed(() => verifying(built, true));

  const target = events > 10_000 || isJudged ? { u: 0.12 } : undefined;
  await bench.row({ ...each("fold"), target }, on(spec, folding));
  if (isJudged)
    await bench.row(each(`fold with ${count(marks)} marks`, 0.12), on({ ...spec, marks }, folding));
  await bench.row(
    each("audit", 0.6),
    on(spec, (built) => timed(() => verifying(built, false))),
  );
  await bench.row(
    each("agora verify", 0.6),
    on(spec, async ({ dir, events, records }) => {
      const { us, stdout } = await timeCommand(events, "verify", dir, "--json");
      check(JSON.parse(stdout).audited === records, "records were left out");
      return { us };
    }),
  );
  await bench.row(
    each("agora export"),
    on(spec, async ({ dir, events }) => {
      const out = bench.scratch();
      const { us } = await timeCommand(events, "export", "events", dir, "--out", out);
      let lines = 0;
      for await (const _line of createInterface(createReadStream(out))) lines++;
      check(lines === events, "events were left out");
      return { us };
    }),
  );
  await bench.row(
    each("mirror catch-up"),
    on(spec, ({ dir }) => readWorld(dir, (source) => mirroring(source, bench.scratch()))),
  );
  await bench.row(
    each("fork"),
    on(spec, async ({ dir }) => {
      const fork = bench.scratch();
      const { us, cpuUs } = await timed(() =>
        readWorld(dir, (source) => forkWorld(source, fork)).then(() => 1),
      );
      const copied = await readWorld(fork, ({ head }) => head.cursor);
      check(copied > 0.8 * events, `the fork has only ${copied} events`);
      return { us: us / copied, cpuUs: cpuUs / copied };
    }),
  );
}

export const logs: Suite = async (bench) => {
  const judged = bench.quick ? 10_000 : 100_000;
  for (const events of bench.quick ? [judged] : [10_000, judged, 1_000_000])
    await logRows(bench, events, events === judged);
};

async function restarting({ dir, residents }: BuiltWorld): Promise<Figures> {
  const samplesMs: number[] = [];
  while (samplesMs.length < RESTARTS) {
    const began = performance.now();
    const world = await openWorld(dir, { readOnly: true });
    // The law and the spatial index are built when first asked for.
    const bodies = world.state.entities.ofType("agent").size;
    samplesMs.push(performance.now() - began);
    await world.close();
    check(bodies === residents.length, `it came back with ${bodies} bodies`);
  }
  const spread = percentiles(samplesMs);
  return { us: 1000 * spread.p50Ms, ...spread };
}

function segmentBytesPerEvent({ public: view }: Store): number {
  const segments = view.segments(-1, Number.MAX_SAFE_INTEGER);
  const last = segments.at(-1);
  check(last !== undefined, "no segment was packed");
  const events = view.tick(last?.lastTick as number)?.cursor as number;
  return segments.reduce((sum, { bytes }) => sum + bytes, 0) / events;
}

export const depth: Suite = async (bench) => {
  const [shallow, deepest] = depths(bench) as [WorldSpec, WorldSpec];
  const at = (name: string, { events = 0 }: WorldSpec) => `${name}, ${count(events)} events`;
  for (const spec of [shallow, deepest]) {
    const target = spec === deepest ? { times: 1.5, of: at("restart", shallow) } : undefined;
    await bench.row({ name: at("restart", spec), per: "start", target }, async () =>
      restarting(await bench.world(spec)),
    );
  }
  for (const inhabitants of bench.quick ? [] : [10, 1000, 10_000]) {
    await bench.row({ name: `restart, among ${count(inhabitants)}`, per: "start" }, async () =>
      restarting(await bench.world({ inhabitants })),
    );
  }
  const target = { most: 100, figure: "diskBytes" } as const;
  await bench.row({ name: at("disk, segments", deepest), per: "event", target }, async () => ({
    diskBytes: await readWorld((await bench.world(deepest)).dir, segmentBytesPerEvent),
  }));
  await bench.row({ name: at("disk, whole folder", deepest), per: "event" }, async () => {
    const { dir, events } = await bench.world(deepest);
    return { diskBytes: folderBytes(dir) / events };
  });
};
