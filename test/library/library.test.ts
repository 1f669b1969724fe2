import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { accepted, createWorld } from "../../src/library/index.ts";
import { TOOL_NAMES } from "../../src/library/tools.ts";
import { headOf } from "../../src/log/record.ts";
import { offeredTools } from "../../src/mcp/call.ts";
import { scratchFolder } from "../support/world.ts";

const genesis = { params: { feed_lag: 0 } };
const NAMING = { kind: "text.set", path: "text.world_name", value: "Meridian" };
const run = promisify(execFile);
const script = (source, env = {}) =>
  run(process.execPath, ["--input-type=module", "-e", source], { env: { ...process.env, ...env } });

async function kept(made) {
  const world = await made;
  onTestFinished(() => world.close());
  return world;
}

async function recordsOf(world) {
  const records = [];
  for await (const record of world.records()) records.push(record);
  return records;
}

async function play(world, name) {
  const inhabitant = await world.register(name);
  accepted(await inhabitant.act({ verb: "mark", text: name }));
  await world.tick(2);
  return inhabitant.sessionToken;
}

test("the same seed and calls give the same log, in a folder or not, and in a fork too", async () => {
  const story = async (seed, home = undefined) => {
    const world = await kept(createWorld({ genesis, seed, dir: home && join(home, "world") }));
    const token = await play(world, "Ada");
    await world.tick(130);
    const fork = await kept(world.fork({ at: 129, dir: home && join(home, "fork") }));
    await play(fork, "Bo");
    return { token, parent: await recordsOf(world), fork: await recordsOf(fork) };
  };
  const first = await story("one");
  expect(await story("one", scratchFolder())).toEqual(first);
  expect((await story("two")).parent[0].hash).not.toBe(first.parent[0].hash);
});

test("reopening and forking with one seed never repeats a salt, an id, a key or a credential", async () => {
  const options = { genesis, seed: "same", dir: scratchFolder() };
  const secrets = [];
  const records = new Map();
  const live = async (world, name) => {
    secrets.push(await play(world, name));
    for (const record of await recordsOf(world)) records.set(record.hash, record);
  };
  for (const round of [1, 2, 3]) {
    const world = await kept(createWorld(options));
    if (round < 3) await live(world, `Parent ${round}`);
    const fork = await kept(world.fork({ at: 1, seed: "same" }));
    await live(fork, "Child");
    await live(await kept(fork.fork({ at: 1, seed: "same" })), "Grandchild");
    await world.close();
  }
  const times = [];
  for (const { sealed } of records.values()) {
    const { salt, input } = headOf(sealed);
    secrets.push(salt, ...[input.id, input.world, input.publicKey, input.commitment].filter(Boolean));
  }
  expect(new Set(secrets).size).toBe(secrets.length);
  expect(secrets.filter((secret) => secret.startsWith("agent:"))).toHaveLength(8);

  for (const { data } of (await kept(createWorld(options))).events({ types: ["tick.closed"] }))
    times.push(data.at);
  expect(times).toEqual([1000, 2000, 3000, 4000]);
});

test("events are the public ones, records are all of them, and an ending releases the rest", async () => {
  const world = await kept(createWorld({ seed: "sealed" }));
  const ada = await world.register("Ada");
  accepted(await ada.speak({ text: "hush" }));
  await world.tick();
  const speech = (after = 0) => [...world.events({ after, types: ["speech"] })].map(({ data }) => data.text);
  expect(speech()).toEqual([]);
  expect((await recordsOf(world)).filter(({ sealed }) => sealed.includes("hush"))).toHaveLength(1);
  await expect(world.fork()).rejects.toThrow("Tick 0 is still sealed, and a fork would publish it.");

  await world.end();
  expect([speech(), speech(world.cursor)]).toEqual([["hush"], []]);
  await expect(world.tick()).rejects.toThrow("This world has ended.");
});

test("a call that waits is answered by the next tick", async () => {
  const world = await kept(createWorld());
  const waiting = (await world.register("Ada")).act({ verb: "wait", await: true });
  await world.tick();
  expect(await waiting).toMatchObject({ status: "done", tick: 1 });
});

test("changing an argument or an answer afterwards does not change the world", async () => {
  const world = await kept(createWorld());
  const ada = await world.register("Ada");
  const patch = { ...NAMING };
  accepted(await ada.propose({ patch }));
  patch.value = "Tampered";
  (await ada.whoami()).position.x = -1;
  expect((await ada.inspect({ target: "proposal:1" })).fields.patch).toEqual(NAMING);
  expect((await ada.whoami()).position.x).not.toBe(-1);
});

test("misuse is named", async () => {
  const dir = scratchFolder();
  const world = await kept(createWorld({ dir }));
  await expect(world.call("attack")).rejects.toThrow('There is no tool "attack".');
  await expect(world.tick(1.5)).rejects.toThrow("Cannot close 1.5 ticks.");
  await expect(world.fork({ at: -1 })).rejects.toThrow("There is no tick -1.");
  await expect(world.register("arbiter")).rejects.toMatchObject({ cause: { ok: false } });
  await expect(createWorld({ dir })).rejects.toThrow("already open for writing");
  await world.close();
  await expect(world.call("rules")).rejects.toThrow("This world has been closed.");
  await expect(createWorld({ dir, genesis: "sandbox" })).rejects.toThrow("began from another genesis");
});

test("an unsaved world leaves nothing on disk, however its process ends", async () => {
  const TMPDIR = scratchFolder();
  const leftBy = async (ending) => {
    const opening = 'const world = await (await import("agora-world")).createWorld(); console.log("ran");';
    const { stdout } = await script(opening + ending, { TMPDIR }).catch((error) => error);
    expect(stdout).toBe("ran\n");
    return readdirSync(TMPDIR).length;
  };
  expect(await leftBy("await world.tick();")).toBe(0);
  expect(await leftBy("await world.fork();")).toBe(0);
  expect(await leftBy('process.kill(process.pid, "SIGKILL");')).toBe(1);
  expect(await leftBy("await world.close();")).toBe(0);
});

test("the types hold for every argument that a tool takes, and for real answers", async () => {
  const world = await kept(createWorld({ genesis, seed: "types" }));
  const ada = await world.register("Ada");
  for (const name of ["Bo", "Cy", "Di"]) await world.register(name);
  const calls = [
    ["act", { verb: "mark", text: "here" }],
    ["speak", { text: "hello" }],
    ["propose", { patch: NAMING }],
    ["vote", { proposalId: 1, position: "for" }],
    ["whoami", {}],
    ["rules", { path: "verbs" }],
    ["docket", {}],
    ["history", {}],
    ["history", { scope: "mine" }],
    ["observe", { map: true }],
    ["inspect", { target: "Bo" }],
  ];
  const library = JSON.stringify(resolve("dist/library/index.js"));
  const source = [`import type { Result, ToolArguments } from ${library};`];
  for (const [n, [tool, args]] of calls.entries()) {
    const answer = JSON.stringify(accepted(await ada[tool](args)));
    source.push(`const a${n} = ${answer} as const; a${n} satisfies Result<"${tool}">;`);
    source.push(`(${JSON.stringify(args)}) satisfies ToolArguments["${tool}"];`);
    if (n % 4 === 0) await world.tick();
  }
  const tools = offeredTools({});
  expect(TOOL_NAMES).toEqual(tools.map(({ name }) => name));
  // The library needs no invitation, no second spelling and no Steward.
  const unneeded = /^(invite|proposal_id|halt|lift|bootstrap|postmortem)$/;
  for (const { name, input } of tools) {
    const keys = Object.keys(input.properties).filter((key) => !unneeded.test(key));
    source.push(`(${JSON.stringify(keys)}) satisfies (keyof ToolArguments["${name}"])[];`);
  }
  source.push("// @ts-expect-error", '({ ok: true }) satisfies Result<"vote">;');

  const cwd = scratchFolder();
  writeFileSync(join(cwd, "check.mts"), source.join("\n"));
  const flags = "--noEmit --strict --skipLibCheck --module nodenext --target es2023 check.mts".split(" ");
  const { stdout } = await run(resolve("node_modules/.bin/tsc"), flags, { cwd }).catch((error) => error);
  expect(stdout).toBe("");
});

test("the manual's snippet and the example run, and the fork's law slows its inhabitants", async () => {
  const [, snippet] = /```js\n(.*?)```/s.exec(readFileSync("docs/library.md", "utf8"));
  expect((await script(snippet)).stdout).toBe("First.\n");
  const { stdout } = await run(process.execPath, ["examples/fork-and-compare.js"]);
  expect(stdout).toMatch(/move_step_max 4: 160\n.*move_step_max 1: 40\n$/);
});
