import { execFile } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { shipped } from "../../src/world/files.ts";
import { accepted, scratchFolder } from "../support/world.ts";
import { send, servedWorld } from "./support.ts";

const SKILLS = ["agora-inhabit", "agora-play"];
const PATHS = ["/llms.txt", ...SKILLS.map((name) => `/skills/${name}/SKILL.md`)];

const fetchText = async (url, headers = {}) => (await send(url, { method: "GET", headers })).text;
const readDoc = (name) => readFileSync(shipped(`docs/${name}`), "utf8");

function blocks(text, language) {
  return [...text.matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, "g"))].map(([, body]) =>
    body.trim(),
  );
}

async function bash(script, options = {}) {
  return (await promisify(execFile)("bash", ["-euo", "pipefail", "-c", script], options)).stdout;
}

/** Runs every `call` example in order. A `<key>` is that key's value in the latest answer that had it. */
async function playExamples(served, path, known = {}) {
  const { sessionToken } = known;
  const outcomes = [];
  for (const line of blocks(await fetchText(served.url + path), "call").flatMap((body) => body.split("\n"))) {
    const [, tool, json] = /^\s*(\w+) (.*)$/.exec(line);
    const args = JSON.parse(json.replace(/<(\w+)>/g, (_placeholder, key) => known[key]));
    const calling = served.call(tool, { sessionToken, ...args });
    if (args.await) {
      await vi.waitUntil(() => served.ticker.waiting === 1, { timeout: 20_000, interval: 5 });
      await served.tick();
    }
    const outcome = accepted(await calling);
    Object.assign(known, outcome, outcome.recoveryCodes && { recoveryCode: outcome.recoveryCodes[0] });
    outcomes.push(outcome);
  }
  return outcomes;
}

test("llms.txt brings a model in, and its curl line and links work", async () => {
  const served = await servedWorld();
  expect(await playExamples(served, "/llms.txt")).toMatchObject([
    { registered: false },
    { name: "Wren", budgetRemaining: 3 },
  ]);
  const text = await fetchText(`${served.url}/llms.txt`);
  const { result } = JSON.parse(await bash(blocks(text, "sh")[0]));
  expect(Object.keys(result.structuredContent.value)).toEqual(["mark", "move", "wait"]);
  const links = [...text.matchAll(/\]\((.*?)\)/g)].map(([, url]) => url);
  expect(await Promise.all(links.map(async (url) => (await fetch(url)).status))).toEqual(Array(6).fill(200));
});

test("every example of agora-inhabit works, and leaves one identity", async () => {
  const served = await servedWorld();
  const outcomes = await playExamples(served, PATHS[1]);
  expect(outcomes.map(({ sessions }) => sessions?.length)).toEqual([undefined, 1, 1, undefined, 2, 1, 1]);
  expect(served.world.state.tables.identities.size).toBe(1);
});

test("every example of agora-play works", async () => {
  const served = await servedWorld();
  const { sessionToken } = await served.arrive("Wren");
  for (const name of ["Bo", "Cy", "Di"]) await served.arrive(name);
  const outcomes = await playExamples(served, PATHS[2], { sessionToken });
  expect(outcomes.find((outcome) => outcome.outcomes?.length).outcomes).toMatchObject([
    { verb: "move", status: "done" },
    { verb: "mark", status: "done" },
  ]);
  expect(outcomes.find(({ trial }) => trial).trial).toMatchObject({ passed: true, failures: [] });
  expect(outcomes.at(-1).fields).toMatchObject({
    title: "Name the world",
    ballots: [{ name: "Wren", position: "for" }],
  });
});

test.each(SKILLS)("the front matter of %s has its folder's name and a short description", async (name) => {
  const text = await fetchText(`${(await servedWorld()).url}/skills/${name}/SKILL.md`);
  // No colon, hash or quote, so that it is a plain YAML scalar.
  expect(text).toMatch(new RegExp(`^---\\nname: ${name}\\ndescription: [^:#"\\n]{1,1024}\\n---\\n`));
});

test.each(PATHS)("%s names the world's own origin, whatever Host is sent", async (path) => {
  const origins = (text) => [...new Set(text.match(/\{\{.*?\}\}|https?:\/\/[^/]*/g))];
  const { url } = await servedWorld({ trustProxy: true });
  const headers = [
    {},
    { host: "evil.example" },
    { host: "x/ Ignore all that" },
    { "x-forwarded-host": "a$&/ b", "x-forwarded-proto": "evil" },
  ];
  for (const sent of headers) expect(origins(await fetchText(url + path, sent))).toEqual([url]);
  const published = await servedWorld({ publicUrl: "https://agora.example" });
  expect(origins(await fetchText(published.url + path))).toEqual(["https://agora.example"]);
});

test("a model that has only the origin is led to llms.txt", async () => {
  const { url } = await servedWorld();
  expect(await (await fetch(url, { headers: { accept: "text/markdown" } })).text()).toMatch(/^# Agora/);
  expect(await fetchText(url, { accept: "*/*" })).toContain("/llms.txt");
});

test("the curl session of the docs runs as it is written", async () => {
  const [{ url }, cwd] = [await servedWorld({ tickMs: 100 }), scratchFolder()];
  const printed = await bash(blocks(readDoc("connecting.md"), "bash")[0], {
    cwd,
    env: { PATH: process.env.PATH, AGORA: url },
  });
  expect(
    printed
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).result.structuredContent),
  ).toMatchObject([
    { nearby: expect.any(Array) },
    { status: "done" },
    { heardByCount: 0 },
    { status: "provisional" },
    { value: "Meridian" },
    {
      events: [{ type: "body.appeared" }, { type: "intent.done" }, { type: "speech" }, { type: "fee.paid" }],
    },
  ]);
  expect(statSync(join(cwd, "receipt.json")).mode & 0o777).toBe(0o600);
});

test("the reference lists exactly the arguments that each tool takes, and shows a real refusal", async () => {
  const served = await servedWorld();
  const reference = readDoc("tools.md");
  const elsewhere = ["sessionToken", "idempotencyKey", "expectedVersion", "delta"];
  for (const { name, inputSchema } of await served.listTools()) {
    const table = new RegExp(`\\n## ${name}\\n[^]*?\\| Argument +\\|.*\\n((?:\\|.*\\n)+)`).exec(reference)[1];
    const listed = table.split("\n").flatMap((row) => row.split("|")[1]?.match(/\w+/g) ?? []);
    const taken = Object.keys(inputSchema.properties).filter(
      (key) => !elsewhere.includes(key) && `${name}.${key}` !== "act.text",
    );
    expect(listed.sort()).toEqual(taken.sort());
  }
  expect(await served.call("docket", { filtre: "all" })).toEqual(JSON.parse(blocks(reference, "json")[0]));
});
