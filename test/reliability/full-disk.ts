/** npm run full-disk. It mounts a small tmpfs in a folder of its own, and so needs Linux and root. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DISK } from "../../src/world/limits.ts";
import { allEvents, initWorld, inScratch, run, spawnServer, startServer, until } from "./server.ts";

const MIB = 2 ** 20;
const TICK_MS = 100;
const FLAGS = ["--no-rate-limit", "--tick-ms", String(TICK_MS)];

async function story(scratch, disk) {
  const dir = initWorld(scratch, { feed_lag: 0 }, join(disk, "world"));
  const ballast = join(disk, "ballast");
  writeFileSync(ballast, Buffer.alloc(8 * MIB));
  let server = await startServer(dir, FLAGS);
  const { sessionToken } = await server.call("whoami", { intent: "register", name: "Ada" });
  const said = [];
  async function speak() {
    const text = `${said.length} `.padEnd(2000, "x");
    const outcome = await server.call("speak", { sessionToken, text });
    if (outcome.ok) said.push(text);
    return outcome;
  }

  while ((await speak()).code !== "disk_full");
  const health = await server.json("/health");
  await sleep(10 * TICK_MS);
  assert.deepEqual(await server.json("/health"), { ok: true, tick: health.tick, diskFull: true });
  assert.equal((await server.call("observe", { sessionToken })).ok, true);
  console.log(`Its own writes filled the disk after ${said.length} speeches. Ticks wait, and reads go on.`);

  assert.throws(() => writeFileSync(`${ballast}.more`, Buffer.alloc(DISK.reserveBytes + MIB)), /ENOSPC/);
  assert.equal((await speak()).code, "disk_full");
  assert.equal((await server.call("observe", { sessionToken })).ok, true);
  console.log("With not one byte free, it still answers.");
  await server.stop("SIGKILL");
  const restarted = spawnServer(dir, FLAGS);
  console.log(
    "A start with not one byte free:",
    (await restarted.ready) ? "serves" : restarted.output().trim(),
  );
  await restarted.stop("SIGKILL");

  rmSync(`${ballast}.more`);
  server = await startServer(dir, FLAGS);
  assert.equal((await speak()).code, "disk_full");
  rmSync(ballast);
  await until(async () => (await speak()).ok);
  await until(async () => (await server.json("/health")).tick > health.tick);
  console.log("With room, writes and ticks resumed by themselves.");

  await server.stop();
  run("close", dir, "--yes");
  const events = await allEvents(await startServer(dir, FLAGS), "&types=speech");
  assert.deepEqual(
    events.map(({ data }) => data.text),
    said,
  );
  console.log(`All ${said.length} acknowledged speeches are in the log, and no other.`, run("verify", dir));
}

await inScratch(async (scratch) => {
  const disk = join(scratch, "disk");
  mkdirSync(disk);
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${DISK.reserveBytes + 12 * MIB}`, "tmpfs", disk]);
  try {
    await story(scratch, disk);
  } finally {
    execFileSync("umount", ["--lazy", disk]);
  }
});
