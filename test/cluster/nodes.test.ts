/** Healthy nodes: joining, passing calls on, handing over, and the operator's commands. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { httpClient, meta, PINNED, rpc } from "../mcp/support.ts";
import { agora, start } from "../support/command.ts";
import { FILLABLE, fillDisk, makeRoom } from "../support/disk.ts";
import { accepted, scratchFolder } from "../support/world.ts";
import { sql } from "./postgres.ts";
import {
  clientOf,
  eventually,
  expectAgreement,
  insist,
  led,
  speechIn,
  startCluster,
  startNode,
  termOf,
  usePostgres,
  verified,
} from "./support.ts";

const postgres = usePostgres();

async function pair(leaderFlags = [], followerFlags = leaderFlags) {
  const database = await postgres.createDatabase();
  const leader = await startNode(database, leaderFlags);
  return { database, leader, follower: await startNode(database, followerFlags) };
}

test("three nodes that start at once on an empty database make one world, and a client may use any", async () => {
  const database = await postgres.createDatabase();
  const nodes = await startCluster(database, "--tick-ms", "200", "--genesis", "sandbox");
  const [leader, one, other] = nodes;
  const worlds = await Promise.all(nodes.map(async (node) => (await node.get("/pulse")).world));
  expect(new Set(worlds).size).toBe(1);
  expect(await leader.get("/health")).toEqual({
    ok: true,
    tick: 0,
    role: "leader",
    writable: true,
    lagMs: 0,
    lagRecords: 0,
  });
  expect(await one.get("/health")).toEqual({
    ok: true,
    tick: 0,
    role: "follower",
    writable: true,
    lagMs: expect.any(Number),
    lagRecords: 0,
  });

  // First contact starts on one node and finishes on another.
  const whoami = { name: "whoami", arguments: {}, _meta: meta({ elicitation: {} }) };
  const { resultType, requestState } = (await one.post(rpc("tools/call", whoami))).json.result;
  expect(resultType).toBe("input_required");
  const retry = rpc("tools/call", { ...whoami, requestState, inputResponses: { intent: "register" } });
  const { sessionToken, root, connection } = (await other.post(retry)).json.result.structuredContent;
  expect(connection.mcpJson.mcpServers.agora.url).toBe(`${other.url}/mcp`);
  const bearer = { authorization: `Bearer ${sessionToken}` };
  expect((await one.call("whoami", { name: "Ada" }, bearer)).name).toBe("Ada");

  // A follower streams by itself, and passes a subscription through.
  const feed = (await fetch(`${one.url}/feed`)).body.pipeThrough(new TextDecoderStream());
  const client = await httpClient(`${other.url}/mcp`, PINNED, sessionToken);
  const told = [];
  client.setNotificationHandler("notifications/resources/updated", ({ params }) => told.push(params.uri));
  await client.listen({ resourceSubscriptions: ["agora://me/changes"] });
  accepted(await leader.call("act", { verb: "mark", text: "seen everywhere" }, bearer));
  await eventually(() => expect(told).toContain("agora://me/changes"));
  let streamed = "";
  for await (const text of feed) {
    streamed += text;
    if (streamed.includes("seen everywhere")) break;
  }
  expect(streamed).toContain("seen everywhere");

  accepted(await one.call("whoami", { intent: "revoke_session", root, label: "first" }));
  for (const node of nodes) expect((await node.call("whoami", {}, bearer)).code).toBe("bad_token");
  await expectAgreement(database, nodes, []);
  expect(await verified(one.url)).toEqual(await verified(leader.dir));
});

test("the leader learns a caller's address and origin from a follower, and from nobody else", async () => {
  const { leader, follower } = await pair([], ["--trust-proxy", "--public-url", "https://agora.example"]);
  const host = { host: "agora.example" };
  const grant = await follower.call("whoami", { intent: "register", name: "Ada" }, host);
  expect(grant.connection.mcpJson.mcpServers.agora.url).toBe("https://agora.example/mcp");
  expect((await leader.post(rpc("tools/list"), host)).status).toBe(403);
  expect((await follower.post(rpc("tools/list"), { origin: "https://other.example" })).status).toBe(403);

  // Registrations are limited by address, and the follower's own address is not the one that runs out.
  const register = (node, address) =>
    node.call("whoami", { intent: "register" }, { "x-forwarded-for": address });
  const codes = await Promise.all(Array.from({ length: 220 }, () => register(follower, "192.0.2.1")));
  expect(codes.map(({ code }) => code)).toContain("rate_limited");
  accepted(await register(follower, "192.0.2.2"));
  accepted(await register(leader, "192.0.2.1"));

  const claim = Buffer.from('{"origin":"https://agora.example","address":"192.0.2.3"}').toString("base64url");
  for (const node of [leader, follower]) {
    for (const voucher of [claim, `${claim}.${"A".repeat(43)}`]) {
      const { status, json } = await node.post(rpc("tools/list"), { "agora-voucher": voucher });
      expect([status, json.error.message]).toEqual([403, "Only this world's nodes may send agora-voucher."]);
    }
  }
});

test("a call is never passed on twice, even if the lease names a follower", async () => {
  const { database, follower } = await pair();
  await sql(
    database,
    "UPDATE agora.cluster SET url = $1, term = term + 1, holder = 'lost', expires_at = 'infinity'",
    [follower.url],
  );
  await eventually(async () => {
    expect((await follower.call("rules")).code).toBe("unavailable");
    expect(follower.output()).toContain('"cause":"it answered 503"');
  });
});

test("a leader that is stopped gives up its lease, and bookmarks stay behind", async () => {
  const { database, leader, follower } = await pair();
  const [ada, bo] = [await follower.arrive("Ada"), await follower.arrive("Bo")];
  await insist([follower], ada, "first");
  expect((await bo.observe()).heard).toHaveLength(1);
  await insist([follower], ada, "second");
  expect(await leader.stop()).toBe(0);
  await led([follower]);
  await insist([follower], ada, "second");
  // A line may repeat after a change of leader, but none is skipped.
  expect((await bo.observe()).heard.map(({ text }) => text)).toEqual(["first", "second"]);
  expect(await follower.stop()).toBe(0);
  expect(await sql(database, "SELECT expires_at < now() AS released FROM agora.cluster")).toEqual([
    { released: true },
  ]);
});

test("a leader that is busy for longer than its lease, as with a huge tick, keeps it", async () => {
  const database = await postgres.createDatabase();
  const block = `process.on("SIGUSR2", () => { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 6500); console.log("free again"); })`;
  const env = { ...process.env, NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(block)}` };
  const leader = await start(["serve", scratchFolder(), "--port", "0", "--postgres", database], { env });
  const follower = await startNode(database);
  leader.child.kill("SIGUSR2");
  await eventually(() => expect(leader.output()).toContain("free again"));
  await follower.arrive("Ada");
  expect([(await clientOf(leader.url).get("/health")).role, await termOf(database)]).toEqual(["leader", 1]);
});

test("invite, steward, backup and verify work on a follower's folder, and what cannot says why", async () => {
  const { database, leader, follower } = await pair(["--invite-only"]);
  const { dir } = follower;
  const invite = (await agora(["invite", dir])).stdout.trim();
  expect((await follower.call("whoami", { intent: "register", name: "Ada" })).ok).toBe(false);
  accepted(await follower.call("whoami", { intent: "register", name: "Ada", invite }));
  expect((await agora(["steward", "halt", "a drill", dir])).code).toBe(0);
  expect((await leader.get("/pulse")).haltReason).toBe("a drill");
  await eventually(async () => expect((await follower.get("/pulse")).halted).toBe(true));

  const backup = join(scratchFolder(), "backup");
  expect((await agora(["backup", dir, backup])).code).toBe(0);
  expect(await verified(backup)).toEqual(await verified(leader.dir));
  for (const args of [
    ["serve", backup, "--port", "0"],
    ["close", backup, "--yes"],
    ["steward", "lift", backup],
  ]) {
    const { code, stderr } = await agora(args);
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining("is a node's folder: its world lives in PostgreSQL"),
    ]);
  }
  const restored = await startNode(database, ["--invite-only"], backup);
  expect((await restored.get("/pulse")).identities).toBe(1);
});

test("a node with other options is refused, and a closed world stays closed whoever leads", async () => {
  const database = await postgres.createDatabase();
  const [leader, dir] = [await startNode(database, ["--invite-only", "--tick-ms", "500"]), scratchFolder()];
  const { code, stderr } = await agora(["serve", dir, "--port", "0", "--postgres", database, "--lockstep"]);
  expect([code, stderr]).toEqual([
    1,
    expect.stringContaining("The leader has --invite-only --tick-ms 500, and this node has --lockstep."),
  ]);
  await leader.stop();
  const next = await startNode(database, [], dir);
  expect((await next.call("whoami", { intent: "register", name: "Ada" })).code).toBe("invite_required");
});

test("a leader whose disk fills hands over and stores nothing, and catches up when it has room", async () => {
  const database = await postgres.createDatabase();
  const full = await startNode(database, [], scratchFolder(), FILLABLE);
  const [other, ada] = [await startNode(database), await full.arrive("Ada")];
  fillDisk(full.dir);
  await eventually(async () => expect((await other.get("/health")).role).toBe("leader"));
  await insist([full], ada, "passed on");
  await eventually(async () =>
    expect(await full.get("/health")).toMatchObject({ diskFull: true, role: "follower", lagRecords: 1 }),
  );
  await other.stop();
  await eventually(async () => expect((await full.call("rules")).code).toBe("unavailable"));
  expect(await speechIn(full.dir)).toEqual([]);
  makeRoom(full.dir);
  await insist([full], ada, "led again");
  expect(await speechIn(full.dir)).toEqual(["passed on", "led again"]);
});
