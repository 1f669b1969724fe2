/** Nodes of the built command on a real database, and inhabitants who keep them busy. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, vi } from "vitest";
import { headOf } from "../../src/log/record.ts";
import { readWorld } from "../../src/world/folder.ts";
import { rpc, send } from "../mcp/support.ts";
import { agora, start } from "../support/command.ts";
import { arrive, scratchFolder } from "../support/world.ts";
import { sql, startPostgres } from "./postgres.ts";

/** One server for a file of tests. */
export function usePostgres() {
  const postgres = {} as Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => void Object.assign(postgres, await startPostgres()));
  afterAll(() => postgres.remove?.());
  return postgres;
}

/** Waits until `check` stops throwing. */
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

export function genesisFile(params = { feed_lag: 2 }) {
  const path = join(scratchFolder(), "genesis.json");
  writeFileSync(path, JSON.stringify({ seed: "lattice", params }));
  return path;
}

/** The ways to talk to a server. `call` gives a tool's result, or the data of an error. */
export function clientOf(url) {
  const post = (body, headers = {}) => send(`${url}/mcp`, { body, headers });
  const call = async (name, args = {}, headers = {}) => {
    const { json } = await post(rpc("tools/call", { name, arguments: args }), headers);
    return json.result?.structuredContent ?? json.error.data;
  };
  const get = async (path) => (await send(url + path, { method: "GET" })).json;
  return { post, call, get, arrive: (name) => arrive(call, name) };
}

export async function startNode(database, flags = [], dir = scratchFolder(), options = {}) {
  const server = await start(["serve", dir, "--port", "0", "--postgres", database, ...flags], options);
  return { ...server, ...clientOf(server.url), dir };
}

/** Waits until exactly one of the nodes leads, and all know of a leader. Returns the leader first. */
export function led(nodes) {
  return eventually(async () => {
    const healths = await Promise.all(nodes.map((node) => node.get("/health")));
    const leaders = nodes.filter((_, index) => healths[index].role === "leader");
    expect([leaders.length, healths.every(({ writable }) => writable)]).toEqual([1, true]);
    return [...leaders, ...nodes.filter((node) => node !== leaders[0])];
  });
}

/** Three nodes, started at once. */
export async function startCluster(database, ...flags) {
  return led(await Promise.all([0, 1, 2].map(() => startNode(database, flags))));
}

const WORTH_RETRYING = ["unavailable", "interrupted", "unreachable", "too_much_speech"];

/** Speaks as a patient host behind a load balancer does: on the next node each time, under one key. */
export async function insist(nodes, { sessionToken }, text, turn = 0) {
  for (let next = turn; ; next++) {
    const outcome = await nodes[next % nodes.length]
      .call("speak", { sessionToken, text, idempotencyKey: text })
      .catch(() => ({ code: "unreachable" }));
    if (outcome.ok) return outcome;
    if (!WORTH_RETRYING.includes(outcome.code)) throw new Error(JSON.stringify(outcome));
    await sleep(20);
  }
}

/** Six inhabitants who speak without pause. `nodes` may be changed meanwhile. */
export async function startLoad(nodes) {
  const people = [];
  for (let index = 0; index < 6; index++)
    people.push(await nodes[index % nodes.length].arrive(`Speaker ${index}`));
  const acknowledged = [];
  let isStopping = false;
  const speaking = Promise.all(
    people.map(async (person, index) => {
      for (let count = 0; !isStopping; count++) {
        const text = `line ${count} of ${person.name}`;
        await insist(nodes, person, text, index + count);
        acknowledged.push(text);
      }
    }),
  );
  onTestFinished(() => {
    isStopping = true;
    nodes.length = 0;
    speaking.catch(() => {});
  });
  return {
    /** Resolves once some more has been acknowledged. */
    async flowing() {
      const from = acknowledged.length;
      await Promise.race([
        speaking,
        eventually(() => expect(acknowledged.length).toBeGreaterThan(from + 60)),
      ]);
    },
    /** Returns all that was said, each line of it acknowledged. */
    async stop() {
      isStopping = true;
      await speaking;
      return acknowledged;
    },
  };
}

/** Every speech in a folder's log, sealed or not. */
export function speechIn(dir) {
  return readWorld(dir, async ({ archive }) => {
    const inputs = [];
    for await (const run of archive.runsFrom(0))
      inputs.push(...run.map(({ sealed }) => headOf(sealed).input));
    return inputs.filter(({ kind }) => kind === "speak").map(({ text }) => text);
  });
}

export async function verified(target) {
  const { code, stdout, stderr } = await agora(["verify", target, "--json"]);
  expect([code, stderr]).toEqual([0, ""]);
  const { world, records, audited, hash } = JSON.parse(stdout);
  return { world, records, audited, hash };
}

/** Once the world is dormant: every node has the database's head, verifies, and holds each line exactly once. */
export async function expectAgreement(database, nodes, lines) {
  const seq = await eventually(async () => {
    const [{ last }] = await sql(database, "SELECT max(last_seq)::int AS last FROM agora.batches");
    for (const node of nodes) expect(await node.get("/pulse")).toMatchObject({ seq: last, present: 0 });
    return last;
  });
  const reports = await Promise.all(nodes.map(({ dir }) => verified(dir)));
  expect(reports).toEqual(nodes.map(() => ({ ...reports[0], records: seq + 1, audited: seq + 1 })));
  expect((await speechIn(nodes[0].dir)).sort()).toEqual(lines.toSorted());
  const terms = (await sql(database, "SELECT term::int FROM agora.batches ORDER BY batch")).map(
    ({ term }) => term,
  );
  expect(terms).toEqual(terms.toSorted((a, b) => a - b));
}

export async function termOf(database) {
  return (await sql(database, "SELECT term::int FROM agora.cluster"))[0].term;
}
