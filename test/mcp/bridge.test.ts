import { execFile } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { AGORA } from "../support/command.ts";
import { accepted, scratchFolder } from "../support/world.ts";
import { bridgeClient, callerOf, defineVerb, PINNED, rpc, servedWorld } from "./support.ts";

const PATIENCE = { timeout: 20_000, interval: 20 };

function keyringIn(config) {
  const dir = join(config, "agora", "identities");
  const files = readdirSync(dir).map((name) => join(dir, name));
  return { dir, files, keys: JSON.parse(readFileSync(files[0], "utf8")) };
}

/** Runs a bridge whose host says hello, and hangs up at the answer. */
function launch(args, config) {
  const hello = {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "host", version: "1" },
  };
  return new Promise((resolve) => {
    const flags = ["--keyring", join(config, "agora", "identities")];
    const child = execFile(process.execPath, [AGORA, "mcp", ...args, ...flags], (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.write(`${JSON.stringify(rpc("initialize", hello))}\n`);
    child.stdout.once("data", () => child.stdin.end());
  });
}

test("a name is one permanent identity, whose secrets are in an owner-only file and nowhere the model looks", async () => {
  const [served, config] = [await servedWorld(), scratchFolder()];
  const client = await bridgeClient([served.url, "--name", "Wren"], config);
  const { dir, files, keys } = keyringIn(config);
  const whoami = (args) => client.callTool({ name: "whoami", arguments: args });
  const seen = [
    await whoami({}),
    await whoami({ intent: "register", name: "Other" }),
    await whoami({ intent: "mint_session", root: keys.root }),
    await whoami({ intent: "recover", recoveryCode: keys.recoveryCodes[0] }),
    await whoami({ sessionToken: keys.sessionToken }),
  ];
  expect(seen.map(({ structuredContent }) => structuredContent.name ?? structuredContent.code)).toEqual([
    "Wren",
    "Wren",
    "bridged",
    "bridged",
    "Wren",
  ]);
  expect(JSON.stringify(seen)).not.toMatch(/[0-9a-f]{64}/);
  const inputs = (await client.listTools()).tools.map(({ description, inputSchema }) => [
    description,
    inputSchema,
  ]);
  expect(JSON.stringify(inputs)).not.toMatch(/sessionToken|recoveryCode/);
  expect([dir, ...files].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  const later = await bridgeClient([`${served.url}/mcp/`, "--name", "wren"], config);
  expect((await callerOf(later)("whoami")).identityId).toBe(keys.identityId);
  expect(served.world.state.tables.identities.size).toBe(1);
});

test("bridges started at once with one name register once", async () => {
  // A slow disk holds the winner's answer back until the others have asked too.
  const journal = () => new Promise((resolve) => setTimeout(resolve, 700));
  const [served, config] = [await servedWorld({ journal }), scratchFolder()];
  const clients = await Promise.all(
    [1, 2, 3].map(() => bridgeClient([served.dir, "--name", "Wren"], config)),
  );
  const selves = await Promise.all(clients.map((client) => callerOf(client)("whoami")));
  const { files, keys } = keyringIn(config);
  expect(selves.map(({ identityId }) => identityId)).toEqual(Array(3).fill(keys.identityId));
  expect([files.length, served.world.state.tables.identities.size]).toEqual([1, 1]);
});

test("a bridge whose registration went unanswered gets that identity at its next run", async () => {
  let hangUp = () => {};
  const journal = async () => hangUp();
  const [served, config] = [await servedWorld({ journal }), scratchFolder()];
  hangUp = () => served.app.server.closeAllConnections();
  expect((await launch([served.url, "--name", "Wren"], config)).stderr).toContain("Cannot register Wren");
  hangUp = () => {};
  const [identityId] = served.world.state.tables.identities.keys();
  const call = callerOf(await bridgeClient([served.url, "--name", "Wren"], config));
  expect(await call("whoami")).toMatchObject({ identityId, name: "Wren" });
  expect(keyringIn(config).files).toEqual([expect.stringMatching(/wren\.json$/)]);
});

test("a bridge to a folder says when the world is away, and follows it to its next port", async () => {
  const [first, config] = [await servedWorld(), scratchFolder()];
  const call = callerOf(await bridgeClient([first.dir, "--name", "Wren"], config));
  const { intentId } = accepted(await call("act", { verb: "wait" }));
  await first.close();
  await vi.waitFor(async () => {
    expect(await call("whoami")).toMatchObject({
      code: "unreachable",
      reason: expect.stringContaining("Nobody is serving"),
    });
  }, PATIENCE);
  await servedWorld({ dir: first.dir, seed: "again" });
  expect((await call("whoami")).intents).toMatchObject([{ intentId }]);
});

test("the bridge takes arguments that are null or a string", async () => {
  const call = callerOf(await bridgeClient([(await servedWorld()).url, "--name", "Wren"], scratchFolder()));
  expect((await call("whoami", null)).name).toBe("Wren");
  expect((await call("rules", '{"path": "verbs.wait.cost"}')).value).toBe(0);
});

test("one name in two worlds is two identities", async () => {
  const config = scratchFolder();
  for (const seed of ["one", "two"])
    await bridgeClient([(await servedWorld({ seed })).url, "--name", "Wren"], config);
  expect(keyringIn(config).files).toHaveLength(2);
});

test("a revoked session is replaced from the root, and a replaced root is reported without a secret", async () => {
  const [served, config] = [await servedWorld(), scratchFolder()];
  const call = callerOf(await bridgeClient([served.url, "--name", "Wren"], config));
  const { root, recoveryCodes, sessionToken } = keyringIn(config).keys;
  accepted(await served.call("whoami", { intent: "revoke_session", root, label: "first" }));
  expect((await call("whoami")).name).toBe("Wren");
  expect(keyringIn(config).keys.sessionToken).not.toBe(sessionToken);

  accepted(await served.call("whoami", { intent: "recover", recoveryCode: recoveryCodes[0] }));
  expect((await call("whoami")).reason).toContain("its saved root could not mint another");
  expect(served.world.state.tables.identities.size).toBe(1);
});

test.each([
  ["an older host", {}],
  ["a 2026-07-28 host", PINNED],
])("%s is told through the bridge when a verb is enacted", async (_host, options) => {
  const served = await servedWorld();
  const client = await bridgeClient([served.url, "--name", "Wren"], scratchFolder(), options);
  const changed = vi.fn();
  client.setNotificationHandler("notifications/tools/list_changed", changed);
  if (options === PINNED) await client.listen({ toolsListChanged: true });
  await client.listTools();
  accepted(await callerOf(client)("propose", { patch: defineVerb("dance") }));
  await vi.waitUntil(() => changed.mock.calls.length > 0, PATIENCE);
  expect((await client.listTools()).tools.find(({ name }) => name === "act").description).toContain(
    "dance()",
  );
  await expect(client.callTool({ name: "dance" })).rejects.toMatchObject({ code: -32602 });
  expect((await client.readResource({ uri: "agora://me/changes" })).contents[0].text).toContain('"heard":0');
});

test("a bridge ends when its host hangs up, having printed nothing but MCP on stdout", async () => {
  const [served, config] = [await servedWorld(), scratchFolder()];
  const { code, stdout, stderr } = await launch([served.url, "--name", "Wren"], config);
  expect([code, JSON.parse(stdout).result.serverInfo.name]).toEqual([0, "agora"]);
  expect(stderr).toBe(
    `agora: Registered Wren. Its secrets are in ${keyringIn(config).files[0]}: back that up.\n`,
  );
});

test("a bridge that cannot start names the cause", async () => {
  const [served, config] = [await servedWorld(), scratchFolder()];
  await served.arrive("Ada");
  const fault = async (...args) => {
    const { code, stderr } = await launch(args, config);
    expect(code).toBe(1);
    return stderr;
  };
  expect(await fault(scratchFolder())).toContain("Nobody is serving");
  expect(await fault(`${served.url}/elsewhere`)).toContain(
    `No Agora world answers at ${served.url}/elsewhere/mcp`,
  );
  expect(await fault(served.url, "--name", "ada")).toMatch(/Cannot register ada: .*taken/);
  rmSync(join(config, "agora"), { recursive: true });

  await launch([served.url, "--name", "Wren"], config);
  const { files, keys } = keyringIn(config);
  writeFileSync(files[0], JSON.stringify({ ...keys, origin: "https://agora.example" }));
  expect(await fault(served.url, "--name", "Wren")).toContain(
    "registered at https://agora.example, so its secrets are not sent",
  );
  writeFileSync(files[0], "{}");
  expect(await fault(served.url, "--name", "Wren")).toContain(`${files[0]} must hold`);
  expect(served.world.state.tables.identities.size).toBe(2);
});
