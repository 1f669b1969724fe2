/** Durable writes on PostgreSQL beside the embedded store, and how far a follower trails. Build first. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { sql, startPostgres } from "../test/cluster/postgres.ts";

export type PostgresOptions = {
  readonly inhabitants?: number;
  readonly connections?: number;
  /** The two stores take turns, so that a drift in the machine's speed falls on both. */
  readonly rounds?: number;
  readonly roundMs?: number;
};

export type PostgresFigures = {
  /** Acknowledged `speak` calls a second, as the median round. For the first two, one server runs. */
  readonly embeddedPerSecond: number;
  readonly postgresPerSecond: number;
  /** PostgreSQL's rate over the embedded one. The target is at least a half. */
  readonly ratio: number;
  /** With every call passed on by a follower. */
  readonly relayedPerSecond: number;
  /** From an answer on the leader until a follower shows as much, while the leader is written to flat out. */
  readonly lagMs: { readonly median: number; readonly worst: number };
  readonly databaseBytesPerRecord: number;
};

type Speak = (url: string, ms: number) => Promise<number>;

const AGORA = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const SAMPLE_MS = 110;
const GENESIS = { params: { speech_per_tick: 100 } };

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

async function ask<Answer>(agent: Agent, url: string, body?: object): Promise<Answer> {
  const options = { agent, method: body ? "POST" : "GET", headers: { "content-type": "application/json" } };
  const [response] = await once(request(url, options).end(JSON.stringify(body)), "response");
  return (await json(response)) as Answer;
}

async function call(agent: Agent, url: string, name: string, args: object) {
  const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
  type Answer = { result?: { structuredContent: { ok: boolean; sessionToken?: string } } };
  const answer = await ask<Answer>(agent, `${url}/mcp`, body);
  if (answer.result?.structuredContent.ok) return answer.result.structuredContent;
  throw new Error(`${name} was not acknowledged: ${JSON.stringify(answer)}`);
}

/** Registers a crowd. What it returns has them speak for a time, and gives the rate. */
async function crowdAt(agent: Agent, home: string, inhabitants: number, connections: number): Promise<Speak> {
  const register = (index: number) => call(agent, home, "whoami", { intent: "register", name: `N${index}` });
  const inParallel = (work: () => Promise<void>) => Promise.all(Array.from({ length: connections }, work));
  const tokens: unknown[] = [];
  let [registered, turn] = [0, 0];
  await inParallel(async () => {
    while (registered < inhabitants) tokens.push((await register(registered++)).sessionToken);
  });
  return async (url, ms) => {
    const [began, first] = [performance.now(), turn];
    await inParallel(async () => {
      while (performance.now() - began < ms)
        await call(agent, url, "speak", { sessionToken: tokens[turn % inhabitants], text: `line ${turn++}` });
    });
    return ((turn - first) * 1000) / (performance.now() - began);
  };
}

async function sampleLag(agent: Agent, leader: string, follower: string, ms: number): Promise<number[]> {
  const seqOf = async (url: string) => (await ask<{ seq: number }>(agent, `${url}/pulse`)).seq;
  const samples: number[] = [];
  for (const end = performance.now() + ms; performance.now() < end; ) {
    const seq = await seqOf(leader);
    const shownAt = performance.now();
    while ((await seqOf(follower)) < seq) await sleep(2);
    samples.push(performance.now() - shownAt);
    // Without a pause, the moments at which there is no lag would be sampled far more often than the others.
    await sleep(SAMPLE_MS - ((performance.now() - shownAt) % SAMPLE_MS));
  }
  return samples;
}

export async function measurePostgres(options: PostgresOptions = {}): Promise<PostgresFigures> {
  const { inhabitants = 1000, connections = 32, rounds = 5, roundMs = 1000 } = options;
  const postgres = await startPostgres();
  const scratch = mkdtempSync(join(tmpdir(), "agora-bench-"));
  const agent = new Agent({ keepAlive: true });
  const stops: (() => Promise<unknown>)[] = [];

  async function serve(name: string, ...flags: string[]): Promise<string> {
    const genesis = join(scratch, "genesis.json");
    writeFileSync(genesis, JSON.stringify(GENESIS));
    const common = ["--port", "0", "--genesis", genesis, "--tick-ms", "1000", "--no-rate-limit", "--json"];
    const args = [AGORA, "serve", join(scratch, name), ...common, "--log-level", "error", ...flags];
    const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
    const exited = once(child, "exit");
    stops.push(async () => child.kill("SIGKILL") && exited);
    for await (const line of createInterface(child.stdout)) return JSON.parse(line).listening;
    throw new Error(`The ${name} server did not start.`);
  }

  try {
    const database = await postgres.createDatabase();
    const [embedded, leader] = [await serve("embedded"), await serve("leader", "--postgres", database)];
    const speakEmbedded = await crowdAt(agent, embedded, inhabitants, connections);
    const speak = await crowdAt(agent, leader, inhabitants, connections);
    const rates = { embedded: [] as number[], postgres: [] as number[], relayed: [] as number[] };
    // Round 0 warms up, and is dropped.
    for (let round = 0; round <= rounds; round++) {
      rates.embedded.push(await speakEmbedded(embedded, roundMs));
      rates.postgres.push(await speak(leader, roundMs));
    }
    const follower = await serve("follower", "--postgres", database);
    for (let round = 0; round <= rounds; round++) rates.relayed.push(await speak(follower, roundMs));
    const lagMs = rounds * roundMs;
    const [lags] = await Promise.all([sampleLag(agent, leader, follower, lagMs), speak(leader, lagMs)]);
    const [{ bytes }] = await sql(
      database,
      "SELECT pg_total_relation_size('agora.batches')::float / max(last_seq) AS bytes FROM agora.batches",
    );
    const rateOf = (name: keyof typeof rates) => median(rates[name].slice(1));
    return {
      embeddedPerSecond: rateOf("embedded"),
      postgresPerSecond: rateOf("postgres"),
      ratio: rateOf("postgres") / rateOf("embedded"),
      relayedPerSecond: rateOf("relayed"),
      lagMs: { median: median(lags), worst: Math.max(...lags) },
      databaseBytesPerRecord: bytes,
    };
  } finally {
    agent.destroy();
    for (const stop of stops) await stop();
    await postgres.remove();
    rmSync(scratch, { recursive: true, force: true });
  }
}
