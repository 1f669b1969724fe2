/** npm run soak -- [--seconds N] [--inhabitants N] [--spectators N] [--tick-ms N] [--heap-mb N] */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { dice } from "../support/dice.ts";
import { allEvents, initWorld, inScratch, run, startServer, until } from "./server.ts";

const DEFAULTS = { seconds: 600, inhabitants: 1000, spectators: 500, "tick-ms": 15_000, "heap-mb": 256 };
const SAMPLES = 20;
/** How much the live heap may rise from the second quarter of the run to the last. */
const FLAT = 1.15;
const MIB = 2 ** 20;

/** Loaded into the server, which has no route that tells its memory. */
const GAUGE = `process.on("SIGUSR2", () => {
  gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  console.log("memory " + JSON.stringify({ heapUsed, external, rss }));
});`;

const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, usual]) => [name, { type: "string", default: String(usual) }]),
  ),
});
const { seconds, inhabitants, spectators, ...more } = Object.fromEntries(
  Object.entries(values).map(([name, value]) => [name, Number(value)]),
);
const tickMs = more["tick-ms"];
const { int, chance, pick } = dice("soak");
const answers = {};
let isOver = false;

/** Each client has an address of its own, as behind a proxy, so that the rate limits stay on. */
const from = (n) => ({ "x-forwarded-for": `10.0.${n >> 8}.${n & 255}` });

async function patiently(what, ask) {
  for (;;) {
    const outcome = await ask();
    const label = `${what}: ${outcome.code ?? "ok"}`;
    answers[label] = (answers[label] ?? 0) + 1;
    if (outcome.code !== "overloaded" && outcome.code !== "rate_limited") return outcome;
    await sleep((outcome.retryAfterMs ?? 1000) + int(0, 1000));
  }
}

async function inhabit(call, sessionToken) {
  for (let turn = 0; !isOver; turn++) {
    await sleep(int(0, tickMs * 0.6));
    const keyed = (name) => ({ sessionToken, idempotencyKey: `${name}${turn}` });
    const delta = { x: int(-2, 2), y: int(-2, 2), z: pick([-1, 1]) };
    await call("act", { verb: "move", delta, ...keyed("move") });
    if (chance(5)) await call("speak", { text: `Turn ${turn}, and all is well.`, ...keyed("say") });
    await call("observe", { sessionToken, await: true });
  }
}

async function spectate(server, n) {
  const response = await server.stream(n % 10 === 0 ? "/feed" : "/feed?classes=governance", from(n));
  assert.equal(response.statusCode, 200);
  const seen = { bytes: 0, isOpen: true };
  response.on("data", ({ length }) => {
    seen.bytes += length;
  });
  response.on("close", () => {
    seen.isOpen = false;
  });
  response.on("error", () => {});
  return seen;
}

async function browse(server, n) {
  while (!isOver) {
    await sleep(int(0, 4 * tickMs));
    const path = pick(["/pulse", "/events?order=desc", "/docket", `/map?z=${int(0, 63)}`]);
    await patiently("GET", () => server.json(path, from(n)));
  }
}

async function memoryOf({ child, output }) {
  const readings = () => output().match(/(?<=^memory ).*(?=\n)/gm) ?? [];
  const before = readings().length;
  child.kill("SIGUSR2");
  const { heapUsed, external, rss } = JSON.parse(await until(() => readings()[before]));
  // Resident memory includes the pages of the database that the kernel has mapped, and can take back.
  const anonymous =
    process.platform === "linux" &&
    /RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"));
  const bytes = { heap: heapUsed, external, own: anonymous ? 1024 * Number(anonymous[1]) : rss, rss };
  return Object.fromEntries(Object.entries(bytes).map(([name, size]) => [name, Math.round(size / MIB)]));
}

const mean = (numbers) => numbers.reduce((sum, one) => sum + one) / numbers.length;

await inScratch(async (scratch) => {
  const dir = initWorld(scratch, { feed_lag: 2 });
  writeFileSync(join(scratch, "gauge.cjs"), GAUGE);
  const node = [
    process.execPath,
    "--expose-gc",
    `--max-old-space-size=${more["heap-mb"]}`,
    "-r",
    join(scratch, "gauge.cjs"),
  ];
  const server = await startServer(dir, ["--trust-proxy", "--tick-ms", String(tickMs)], node);
  const people = [];
  for (let first = 0; first < inhabitants; first += 50) {
    const arriving = Array.from({ length: Math.min(50, inhabitants - first) }, async (_, index) => {
      const n = first + index;
      const call = (tool, args) => patiently(tool, () => server.call(tool, args, from(n)));
      people.push([call, (await call("whoami", { intent: "register", name: `N${n}` })).sessionToken]);
    });
    await Promise.all(arriving);
  }
  const streams = [];
  for (let n = 0; n < spectators; n++) streams.push(await spectate(server, inhabitants + n));

  const began = performance.now();
  const lives = Promise.all([
    ...people.map(([call, token]) => inhabit(call, token)),
    ...streams.map((_, n) => browse(server, inhabitants + n)),
  ]);
  const samples = [];
  for (let sample = 1; sample <= SAMPLES; sample++) {
    await Promise.race([lives, sleep(began + (sample * seconds * 1000) / SAMPLES - performance.now())]);
    samples.push(await memoryOf(server));
    console.log(`${Math.round((performance.now() - began) / 1000)} s, MiB:`, samples.at(-1));
  }
  isOver = true;
  const dropped = streams.filter(({ isOpen }) => !isOpen).length;
  const closes = (await server.json("/ticks?from=1&limit=500")).ticks.map(({ at }) => at);
  const gaps = closes.slice(1).map((at, index) => at - closes[index]);
  const live = samples.map(({ heap }) => heap);
  const [early, late] = [live.slice(SAMPLES / 4, SAMPLES / 2), live.slice(-SAMPLES / 4)].map(mean);
  const streamedMiB = Math.round(streams.reduce((sum, { bytes }) => sum + bytes, 0) / MIB);
  const tickGapsMs = { count: gaps.length, mean: mean(gaps), most: Math.max(...gaps) };
  console.log({ answers, dropped, streamedMiB, tickGapsMs, liveHeapMiB: { early, late } });

  await lives;
  assert.deepEqual(await server.stop(), [0, null], server.output());
  run("close", dir, "--yes");
  const ended = await startServer(dir, ["--no-rate-limit"]);
  const logged = async (type) => (await allEvents(ended, `&types=${type}`)).length;
  assert.deepEqual(
    [await logged("intent.queued"), await logged("speech")],
    [answers["act: ok"], answers["speak: ok"]],
  );
  console.log("Every acknowledged call is in the log.", run("verify", dir));
  assert.equal(dropped, 0);
  assert.ok(late <= early * FLAT, "The heap grew.");
});
