/** Three nodes under load, and each way that they can be failed. */
import { expect, test } from "vitest";
import { meta, rpc } from "../mcp/support.ts";
import { accepted } from "../support/world.ts";
import { sql } from "./postgres.ts";
import {
  eventually,
  expectAgreement,
  genesisFile,
  insist,
  led,
  startLoad,
  startNode,
  termOf,
  usePostgres,
} from "./support.ts";
import { wireTo } from "./wire.ts";

const postgres = usePostgres();
const FLAGS = ["--tick-ms", "500", "--no-rate-limit"];
const RECOVERY_MS = 10_000;

/** The first node leads. With `wired`, it reaches the database through a cable that can fail. */
async function busyCluster({ wired = false } = {}) {
  const database = await postgres.createDatabase();
  const wire = wired ? await wireTo(database) : undefined;
  const first = await startNode(wire?.url ?? database, [...FLAGS, "--genesis", genesisFile()]);
  const nodes = await led([first, ...(await Promise.all([1, 2].map(() => startNode(database, FLAGS))))]);
  expect(nodes[0]).toBe(first);
  const probe = await first.arrive("Probe");
  const balanced = [...nodes];
  const load = await startLoad(balanced);
  await load.flowing();
  const probed = [];
  return {
    database,
    wire,
    nodes,
    balanced,
    load,
    probe,
    /** A write through `through` is acknowledged within ten seconds from now. */
    async expectRecovery(through, text = `probe ${probed.length}`) {
      const began = performance.now();
      probed.push(text);
      await insist(through, probe, text);
      expect(performance.now() - began).toBeLessThan(RECOVERY_MS);
    },
    async expectNothingLost(all = nodes) {
      await led(all);
      await load.flowing();
      await expectAgreement(database, all, [...(await load.stop()), ...probed]);
    },
  };
}

test("when the leader is killed another takes over, and the dead one rejoins from its folder", async () => {
  const { database, nodes, balanced, expectRecovery, expectNothingLost } = await busyCluster();
  const [leader, ...others] = nodes;
  await leader.stop("SIGKILL");
  await expectRecovery(others);
  balanced[0] = await startNode(database, FLAGS, leader.dir);
  expect((await balanced[0].get("/health")).role).toBe("follower");
  await expectNothingLost([...balanced]);
});

test("a leader frozen past its lease wakes as a follower, and honours no token revoked meanwhile", async () => {
  const { database, nodes, balanced, probe, expectRecovery, expectNothingLost } = await busyCluster();
  const [leader, ...others] = nodes;
  const session = { root: probe.grant.root, label: "doomed" };
  const { sessionToken } = accepted(await leader.call("whoami", { intent: "mint_session", ...session }));
  accepted(await leader.call("whoami", { sessionToken }));
  const term = await termOf(database);
  const written = async () =>
    (await sql(database, "SELECT count(*)::int FROM agora.batches WHERE term = $1", [term]))[0].count;

  const subscription = await fetch(`${others[0].url}/mcp`, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify(
      rpc("subscriptions/listen", { notifications: { toolsListChanged: true }, _meta: meta() }),
    ),
  });
  expect(subscription.headers.get("content-type")).toContain("text/event-stream");

  leader.child.kill("SIGSTOP");
  balanced.shift();
  await expectRecovery(others);
  // A follower leaves nobody listening to a leader that is frozen.
  await expect(subscription.text()).rejects.toThrow("terminated");
  const writtenInOffice = await written();
  accepted(await others[0].call("whoami", { intent: "revoke_session", ...session }));
  // These wait in the frozen process's sockets, and are among the first things that it sees.
  const waiting = [
    leader.call("whoami", { sessionToken }),
    leader.call("speak", { sessionToken, text: "ghost" }),
  ];
  await expectRecovery(others);
  leader.child.kill("SIGCONT");
  for (const { code } of await Promise.all(waiting)) expect(["unavailable", "bad_token"]).toContain(code);

  balanced.push(leader);
  await expectNothingLost();
  expect((await leader.get("/health")).role).toBe("follower");
  expect((await leader.call("whoami", { sessionToken })).code).toBe("bad_token");
  expect(await written()).toBe(writtenInOffice);
});

test("without the database, nodes serve public reads and refuse calls with a hint, then go on", async () => {
  const { database, nodes, balanced, probe, expectRecovery, expectNothingLost } = await busyCluster();
  await postgres.crash();
  await nodes[2].stop("SIGKILL");
  nodes[2] = await startNode(database, FLAGS, nodes[2].dir);
  balanced[2] = nodes[2];
  for (const node of nodes) {
    await eventually(async () =>
      expect(await node.get("/health")).toMatchObject({ ok: true, role: "follower", writable: false }),
    );
    expect((await node.get("/identities")).identities).toHaveLength(7);
    expect(await node.call("speak", { sessionToken: probe.sessionToken, text: "never said" })).toEqual({
      ok: false,
      code: "unavailable",
      reason: "The world cannot take calls just now. Nothing was done. Try again in 1000 ms.",
      retryAfterMs: 1000,
    });
    const { status, headers } = await node.post({ jsonrpc: "2.0", id: 1, method: "tools/list" });
    expect([status, headers["retry-after"]]).toEqual([503, "1"]);
  }
  expect((await nodes[0].get("/health")).lagMs).toBeGreaterThan(0);
  expect((await nodes[2].get("/health")).lagMs).toBe(null);
  await postgres.start();
  await expectRecovery(nodes);

  // A restart that is over before the lease is.
  await postgres.crash();
  await postgres.start();
  await expectRecovery(nodes);
  await expectNothingLost();
  for (const node of nodes) {
    expect(node.output()).toContain("the database failed");
    expect(node.output()).not.toContain(postgres.password);
  }
});

test("a leader whose connection breaks in a commit finds out what happened, and goes on leading", async () => {
  const { database, wire, nodes, expectRecovery, expectNothingLost } = await busyCluster({ wired: true });
  const term = await termOf(database);
  for (const fault of ["afterCommit", "beforeCommit"] as const) {
    const text = `broken ${fault}`;
    await Promise.all([wire.strike(fault, text), expectRecovery([nodes[0]], text)]);
  }
  await expectNothingLost();
  expect(await termOf(database)).toBe(term);
});

test("a leader cut off in a commit, with its locks held, is replaced and acknowledges nothing", async () => {
  const { wire, nodes, probe, expectRecovery, expectNothingLost } = await busyCluster({ wired: true });
  const [leader, ...others] = nodes;
  const text = "cut off";
  const struck = wire.strike("silence", text);
  const answer = leader.call("speak", { sessionToken: probe.sessionToken, text, idempotencyKey: text });
  await struck;
  await expectRecovery(others, text);
  expect(await answer).toEqual({ code: "interrupted", retryAfterMs: 1000 });
  wire.mend();
  await expectNothingLost();
});
