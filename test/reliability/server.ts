/** The built server as a real process, and a client light enough to load it. Nothing here needs a test runner. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { Agent, get, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AGORA } from "../support/command.ts";

const running = new Set<ReturnType<typeof spawn>>();
const killAll = () => running.forEach((child) => void child.kill("SIGKILL"));
process.on("exit", killAll);

/** Lends a folder, and afterwards ends every server that is left. */
export async function inScratch(work) {
  const scratch = mkdtempSync(join(tmpdir(), "agora-test-"));
  try {
    return await work(scratch);
  } finally {
    killAll();
    await until(() => running.size === 0);
    rmSync(scratch, { recursive: true, force: true });
  }
}

export async function until(holds, mostMs = 60_000) {
  for (const deadline = performance.now() + mostMs; performance.now() < deadline; await sleep(10)) {
    const result = await holds();
    if (result) return result;
  }
  throw new Error(`Gave up waiting for ${holds}`);
}

export const run = (...args) => String(execFileSync(process.execPath, [AGORA, ...args], { stdio: "pipe" }));

export function initWorld(scratch, params, dir = join(scratch, "world")) {
  const genesis = join(scratch, "genesis.json");
  writeFileSync(genesis, JSON.stringify({ extends: "agora", params }));
  run("init", dir, "--genesis", genesis);
  return dir;
}

/** `ready` gives a client, or null if the process ended first. `launcher` is what comes before the script. */
export function spawnServer(dir, flags, [program, ...before] = [process.execPath]) {
  const args = [...before, AGORA, "serve", dir, "--port", "0", ...flags];
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
  running.add(child);
  const exited = once(child, "close").finally(() => running.delete(child));
  let output = "";
  const ready = new Promise<ReturnType<typeof clientOf> | null>((resolve) => {
    const read = (chunk) => {
      output += chunk;
      const url = / at (http:\/\/[\d.:]+) /.exec(output)?.[1];
      if (url) resolve(clientOf(url));
    };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", read);
    exited.then(() => resolve(null));
  });
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return exited;
  };
  return { child, ready, exited, stop, output: () => output };
}

export async function startServer(dir, flags, launcher = undefined) {
  const server = spawnServer(dir, flags, launcher);
  const client = await server.ready;
  if (client === null) throw new Error(`The server did not start: ${server.output()}`);
  return { ...server, ...client };
}

/** The server answered, and wrongly. Any other error is a broken connection. */
export class WrongAnswer extends Error {}

function clientOf(url) {
  const agent = new Agent({ keepAlive: true, maxFreeSockets: 4096, timeout: 60_000 });
  function exchange(path, options, body = undefined) {
    return new Promise((resolve, reject) => {
      const read = async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        if (response.statusCode >= 500) throw new WrongAnswer(`${path}: ${response.statusCode} ${text}`);
        return JSON.parse(text);
      };
      request(url + path, { agent, ...options }, (response) => resolve(read(response)))
        .on("error", reject)
        .end(body);
    });
  }
  return {
    url,
    json: (path, headers = {}) => exchange(path, { headers }),
    async call(name, args = {}, more = {}) {
      const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
      const headers = { "content-type": "application/json", ...more };
      const { result, error } = await exchange("/mcp", { method: "POST", headers }, JSON.stringify(message));
      if (error) throw new WrongAnswer(`${name}: ${error.message}`);
      return result.structuredContent;
    },
    stream: (path, headers = {}) =>
      new Promise((resolve, reject) =>
        get(url + path, { headers, agent: false }, resolve).on("error", reject),
      ),
  };
}

export async function allEvents({ json }, query = "") {
  const all = [];
  for (let page = { next: 0, more: true, events: [] }; page.more; all.push(...page.events))
    page = await json(`/events?after=${page.next}&limit=1000${query}`);
  return all;
}
