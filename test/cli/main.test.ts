import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGORA, agora } from "../support/command.ts";
import { scratchFolder } from "../support/world.ts";
import { failure, json, modeOf, output, playedFolder } from "./support.ts";

const withEnv = (variables) => ({ env: { ...process.env, ...variables } });

test("every command's help has examples, and the manual names every command", async () => {
  const help = await output("--help");
  const listed = help.split("Commands:")[1].split("Examples:")[0];
  const names = [...listed.matchAll(/^ {2}(\w+)/gm)]
    .map(([, name]) => name)
    .filter((name) => name !== "help");
  expect(names).toEqual(expect.arrayContaining(["serve", "fork", "steward"]));
  const manual = readFileSync("docs/commands.md", "utf8");
  for (const name of names) {
    expect(await output("help", name)).toMatch(new RegExp(`Examples:\n[^]*agora ${name}`));
    expect(manual).toContain(`| [\`${name}`);
  }
});

test("--help loads neither the database nor the server", () => {
  const list = "process.on('exit',()=>console.log(Object.keys(createRequire('/').cache).join()))";
  const preload = `data:text/javascript,import{createRequire}from'node:module';${list}`;
  const loaded = (...args) => String(execFileSync(process.execPath, ["--import", preload, AGORA, ...args]));
  expect(loaded("serve", "--help")).toMatch(/fastify/);
  expect(loaded("--help")).not.toMatch(/fastify|lmdb/);
});

test.each([
  [["serv"], "unknown command 'serv' (Did you mean serve?)"],
  [["serve", "--port", "80a"], "It must be a whole number, from 0 to 65535."],
  [["serve", "--public-url", "https://example.org/agora"], "It must be an origin with no path"],
  [["serve", "--allow-origin", "*"], "It must be an origin with no path"],
  [["serve", "--read-only"], "./world holds no world. `agora init` creates one."],
  [["init", "--genesis", "nowhere"], 'There is no preset "nowhere"'],
  [["export", "secrets"], "Allowed choices are events, proposals, ballots, identities."],
  [["steward", "halt"], "missing required argument 'reason'"],
  [["log", "\x1b[2J"], "\\u001b[2J holds no world."],
  [["verify", "127.0.0.1:39691"], "begin its address with http://"],
  [["log", "http://127.0.0.1:39691"], "takes a world's folder, not the address"],
  [["init", "localhost:39691"], "takes a world's folder, not the address"],
  [["backup", "http://127.0.0.1:39691", "there"], "takes a world's folder, not the address"],
  [["backup", "here", "there"], "here holds no world."],
  [["fork", "here", "there"], "here holds no world."],
])("%j is refused in one line, and leaves nothing behind", async (args, said) => {
  const cwd = scratchFolder();
  expect(await failure(args, { cwd })).toContain(said);
  expect(readdirSync(cwd)).toEqual([]);
});

test("a switch in the environment is on or off as it says, and anything else is refused", async () => {
  const { dir } = await playedFolder();
  const firstCharacter = async (value) =>
    (await agora(["invite", dir], withEnv({ AGORA_JSON: value, AGORA_COUNT: "" }))).stdout[0];
  const values = ["true", "1", "false", "0", "OFF", ""];
  expect((await Promise.all(values.map(firstCharacter))).join("")).toBe("{{aaaa");
  expect(await failure(["steward", "status", dir], withEnv({ AGORA_JSON: "maybe" }))).toBe(
    'AGORA_JSON must be true or false, not "maybe".',
  );
});

test("a new folder explains itself, and its secrets are its owner's alone", async () => {
  const dir = join(scratchFolder(), "deep", "world");
  expect((await json("init", dir)).world).toMatch(/^[0-9a-f]{32}$/);
  expect(readFileSync(join(dir, "AGENTS.md"), "utf8")).toContain("endpoint.json");
  expect([modeOf(dir), modeOf(dir, "world.mdb"), modeOf(dir, "steward.token")]).toEqual([
    0o700, 0o600, 0o600,
  ]);
  expect(await failure(["init", dir])).toBe(`${dir} already holds a world.`);
});

test("a world is never scattered among other files", async () => {
  const dir = scratchFolder();
  writeFileSync(join(dir, "thesis.tex"), "");
  expect(await failure(["init", dir])).toContain("is not empty and holds no world");
  expect(readdirSync(dir)).toEqual(["thesis.tex"]);
});

test("a folder whose database is lost or spoiled says so, and no new world takes its place", async () => {
  const { dir } = await playedFolder();
  const [database, token] = [join(dir, "world.mdb"), readFileSync(join(dir, "steward.token"))];
  writeFileSync(database, "rot".repeat(10_000));
  expect(await failure(["log", dir])).toContain(`${database} cannot be opened`);
  rmSync(database);
  expect(await failure(["serve", dir, "--port", "0"])).toContain(`${database} has lost its world.`);
  expect(readFileSync(join(dir, "steward.token"))).toEqual(token);
});

test("a reader that leaves early is no fault", async () => {
  const { dir } = await playedFolder({ feed_lag: 0 }, (world) => world.tick(300));
  const child = spawn(process.execPath, [AGORA, "export", "events", dir]);
  child.stdout.once("data", () => child.stdout.destroy());
  const complaints = child.stderr.toArray();
  expect([(await once(child, "exit"))[0], await complaints]).toEqual([0, []]);
});
