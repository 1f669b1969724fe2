import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../support/client.ts";
import { AGORA, serve } from "../support/command.ts";
import { accepted, arrive } from "../support/world.ts";
import { failure, json, jsonLines, modeOf, playedFolder, recordsOf } from "./support.ts";

test("backups taken under load restore, verify and hold all that was answered before them", async () => {
  const params = { feed_lag: 2, speech_per_tick: 100 };
  const { dir, beside } = await playedFolder(params, (world) => world.tick(250));
  const server = await serve(dir, "--tick-ms", "5", "--no-rate-limit");
  const { call } = await connect(server.url);
  const crowd = await Promise.all(["Ada", "Bo", "Cy", "Di"].map((name) => arrive(call, name)));
  const answered = [];
  let loaded = true;
  const load = crowd.map(async ({ name, speak }) => {
    for (let n = 0; loaded; n++)
      if ((await speak({ text: `${name} ${n}` })).ok) answered.push(`${name} ${n}`);
  });
  await expect.poll(() => answered.length, { timeout: 30_000 }).toBeGreaterThan(20);

  const backups = [];
  for (const name of ["first", "second"])
    backups.push({ before: [...answered], ...(await json("backup", dir, beside(name))) });
  loaded = false;
  await Promise.all(load);
  await server.stop();
  expect(backups[1].seq).toBeGreaterThan(backups[0].seq);

  const original = await recordsOf(dir);
  for (const { dir: backup, before, seq, segments } of backups) {
    expect(segments).toBeGreaterThan(0);
    const modes = [modeOf(backup), modeOf(backup, "world.mdb"), modeOf(backup, "steward.token")];
    expect(modes).toEqual([0o700, 0o600, 0o600]);
    expect(await json("verify", backup)).toMatchObject({ records: seq + 1, hash: original[seq].hash });
    const events = await jsonLines("export", "events", backup, "--sealed");
    const said = new Set(events.map(({ data }) => data.text));
    expect(before.filter((text) => !said.has(text))).toEqual([]);
  }

  cpSync(beside("first"), beside("restored"), { recursive: true });
  const restored = await serve(beside("restored"), "--tick-ms", "20");
  const ada = await connect(restored.url, { token: crowd[0].sessionToken });
  expect(accepted(await ada.call("act", { verb: "wait", await: true })).status).toBe("done");
  expect((await json("steward", "halt", "restored", beside("restored"))).halted).toBe(true);
  expect((await json("verify", beside("restored"))).records).toBeGreaterThan(backups[0].seq + 1);
});

test("a backup or a fork that meets a damaged segment names it, and leaves nothing", async () => {
  const { home, dir, beside } = await playedFolder({ feed_lag: 0 }, (world) => world.tick(130));
  writeFileSync(join(dir, "segments", "00000000.jsonl.gz"), "rot");
  for (const command of ["backup", "fork"])
    expect(await failure([command, dir, beside("copy")])).toMatch(/00000000.jsonl.gz .* is damaged/);
  expect(readdirSync(home)).toEqual(["world"]);
});

test("a backup that is interrupted leaves nothing behind", async () => {
  const { home, dir, beside } = await playedFolder({ feed_lag: 0 }, (world) => world.tick(130));
  // A segment that is a silent pipe holds the backup up for as long as the test needs.
  const segment = join(dir, "segments", "00000000.jsonl.gz");
  rmSync(segment);
  execFileSync("mkfifo", [segment]);
  const child = spawn(process.execPath, [AGORA, "backup", dir, beside("copy")]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const pipe = await open(segment, "w");
  expect(readdirSync(home)).toEqual([expect.stringMatching(/^\.agora-/), "world"]);
  const exited = once(child, "exit");
  child.kill("SIGTERM");
  await expect.poll(() => readdirSync(home), { timeout: 30_000 }).toEqual(["world"]);
  await pipe.close();
  expect((await exited)[0]).toBe(143);
});

test("a backup takes an empty folder, and never one that holds anything", async () => {
  const { dir, beside } = await playedFolder();
  mkdirSync(beside("copy"));
  expect(await json("backup", dir, beside("copy"))).toMatchObject({ tick: 0, seq: 0, segments: 0 });
  for (const taken of [beside("copy"), dir])
    expect(await failure(["backup", dir, taken])).toBe(
      `${taken} is not empty. Choose an empty or new folder.`,
    );
});
