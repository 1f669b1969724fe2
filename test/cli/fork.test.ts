import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createWorld } from "../../src/library/index.ts";
import { readWorld } from "../../src/world/folder.ts";
import { forkWorld } from "../../src/world/fork.ts";
import { connect } from "../support/client.ts";
import { serve, start } from "../support/command.ts";
import { accepted, arrive } from "../support/world.ts";
import { failure, holdsText, json, jsonLines, modeOf, output, playedFolder, recordsOf } from "./support.ts";

/** Ticks 0 to 4 are the shared past. Ticks up to 9 are released, and 10 to 12 are sealed. */
function parentFolder() {
  return playedFolder({ feed_lag: 3 }, async (world) => {
    const call = (tool, args) => world.call(tool, args);
    const [ada, bo] = [await arrive(call, "Ada"), await arrive(call, "Bo")];
    const session = (intent, label) => call("whoami", { intent, root: ada.grant.root, label });
    const leaked = accepted(await session("mint_session", "leaked"));
    await world.tick(4);
    accepted(await ada.speak({ text: "said-before" }));
    await world.tick();

    accepted(await ada.speak({ text: "said-afterwards", idempotencyKey: "k" }));
    accepted(await session("revoke_session", "leaked"));
    const later = accepted(await session("mint_session", "label-afterwards"));
    const recovered = accepted(
      await call("whoami", { intent: "recover", recoveryCode: bo.grant.recoveryCodes[0] }),
    );
    const late = await arrive(call, "Latecomer");
    await world.tick(8);
    return { id: world.id, ada, bo, leaked, later, recovered, late };
  });
}

async function opened(dir) {
  const world = await createWorld({ dir });
  onTestFinished(() => world.close());
  return world;
}

const vaultOf = (dir) => readWorld(dir, (store) => new Map(store.vault.entries()));

test("a fork of a served world agrees with its parent up to its tick, and then diverges", async () => {
  const { dir, beside, id, ada } = await parentFolder();
  const server = await serve(dir);
  const fork = await json("fork", dir, beside("fork"), "--at", "4");
  await server.stop();

  const world = await opened(fork.dir);
  expect(world.clock).toEqual({ tick: 5, horizon: 4, ended: false });
  accepted(await world.as(ada.sessionToken).act({ verb: "mark", text: "only here" }));
  await world.tick(4);
  await world.close();

  const [ours, theirs] = [await recordsOf(fork.dir), await recordsOf(dir)];
  const { seq, hash } = theirs.findLast(({ tick }) => tick === 4);
  expect(fork.parent).toEqual({ world: id, tick: 4, seq, hash });
  expect(ours.slice(0, seq + 1)).toEqual(theirs.slice(0, seq + 1));
  const hashes = new Set(theirs.map((record) => record.hash));
  expect(ours.filter((record) => hashes.has(record.hash))).toHaveLength(seq + 1);
  expect(await jsonLines("log", fork.dir, "--type", "world.forked", "--json")).toMatchObject([
    { seq: seq + 1, data: { world: fork.world, parent: fork.parent } },
  ]);
  expect(await json("verify", fork.dir)).toMatchObject({
    records: ours.length,
    checkpoint: { world: fork.world },
  });
  expect(await output("log", fork.dir)).toContain("only here");
  expect(await output("log", dir)).not.toContain("only here");
});

test("a fork's folder holds nothing from after its tick, and none of its parent's keys", async () => {
  const { dir, beside, late } = await parentFolder();
  const { dir: fork } = await json("fork", dir, beside("fork"), "--at", "4");
  const [ours, theirs] = [await vaultOf(fork), await vaultOf(dir)];
  const steward = readFileSync(join(dir, "steward.token"), "utf8").trim();
  const keys = [theirs.get("signing-seed"), theirs.get("tick-secret"), steward];
  const traces = [...keys, "said-afterwards", "label-afterwards", "Latecomer", late.id, "retry/"];
  expect(traces.filter((trace) => !holdsText(dir, trace))).toEqual([]);
  expect(traces.filter((trace) => holdsText(fork, trace))).toEqual([]);
  expect(holdsText(fork, "said-before")).toBe(true);
  // Ada's root, session and ten codes; Bo's nine codes; the new Steward.
  expect([...ours.keys()].filter((key) => key.startsWith("credential/"))).toHaveLength(22);
  expect([modeOf(fork), modeOf(fork, "world.mdb")]).toEqual([0o700, 0o600]);
  expect((await json("steward", "halt", "mine", fork)).halted).toBe(true);
  expect((await (await opened(fork)).as(steward).whoami()).code).toBe("bad_token");
});

test("no credential of the parent works in a fork that leaves them behind", async () => {
  const { dir, beside, ada } = await parentFolder();
  const { root, recoveryCodes } = ada.grant;
  await json("fork", dir, beside("command"), "--no-credentials");
  const byLibrary = await (await opened(dir)).fork({ dir: beside("library"), credentials: false });
  onTestFinished(() => byLibrary.close());
  for (const world of [await opened(beside("command")), byLibrary]) {
    const answers = [
      await world.as(ada.sessionToken).whoami(),
      await world.call("whoami", { intent: "mint_session", root }),
      await world.call("whoami", { intent: "recover", recoveryCode: recoveryCodes[0] }),
    ];
    expect(answers.map(({ code }) => code)).toEqual(["bad_token", "bad_root", "bad_recovery_code"]);
  }
});

test("a seeded world is served beyond this machine only as a fork with keys of its own", async () => {
  const { dir: random, beside } = await playedFolder();
  const seeded = await createWorld({ dir: beside("seeded"), seed: "guessable", genesis: "sandbox" });
  const { sessionToken } = await seeded.register("Ada");
  await seeded.tick();
  await (await seeded.fork({ dir: beside("twin") })).close();
  await seeded.close();
  await readWorld(beside("seeded"), async (store) => {
    await forkWorld(store, beside("heir"));
    await forkWorld(store, beside("fresh"), { credentials: false });
  });
  for (const name of ["seeded", "twin", "heir"])
    expect(await failure(["serve", beside(name), "--port", "0", "--trust-proxy"])).toContain(
      "was made from a seed",
    );
  const watched = await connect((await serve(beside("seeded"))).url);
  expect((await watched.call("whoami", { sessionToken })).name).toBe("Ada");
  const { call } = await connect((await serve(beside("fresh"), "--trust-proxy")).url);
  expect((await call("whoami", { sessionToken })).code).toBe("bad_token");
  await expect(createWorld({ dir: random, seed: "guessable" })).rejects.toThrow("was made without a seed");
});

test("a fork keeps the credentials that were made by its tick and still stand", async () => {
  const { dir, beside, ada, bo, leaked, later, recovered, late } = await parentFolder();
  const world = await opened((await json("fork", dir, beside("fork"), "--at", "4")).dir);
  expect(await world.as(ada.sessionToken).whoami()).toMatchObject({
    name: "Ada",
    sessions: [{ label: "first" }],
  });
  for (const { sessionToken } of [leaked, later, bo, recovered, late])
    expect((await world.as(sessionToken).whoami()).code).toBe("bad_token");
  const recover = (n) => world.call("whoami", { intent: "recover", recoveryCode: bo.grant.recoveryCodes[n] });
  expect((await recover(0)).code).toBe("bad_recovery_code");
  expect(await recover(1)).toMatchObject({ name: "Bo", recoveryCodesLeft: 8 });
});

test("a tick that is not released is refused, and the default is the newest that is", async () => {
  const { dir, beside } = await parentFolder();
  const refusal = (at) => failure(["fork", dir, beside("fork"), "--at", at]);
  expect(await refusal("10")).toBe(
    "Tick 10 is still sealed, and a fork would publish it. The newest released tick is 9.",
  );
  expect(await refusal("13")).toBe("Tick 13 has not closed. The newest released tick is 9.");
  expect(existsSync(beside("fork"))).toBe(false);
  expect((await json("fork", dir, beside("fork"))).parent.tick).toBe(9);
});

test("a mirror's folder forks, with its identities and none of their credentials", async () => {
  const { dir, beside, ada } = await parentFolder();
  const server = await serve(dir, "--read-only");
  const mirror = await start(["mirror", server.url, beside("mirror"), "--port", "0"]);
  const tick = async () => (await (await fetch(`${mirror.url}/health`)).json()).tick;
  await expect.poll(tick, { timeout: 30_000 }).toBe(13);
  await Promise.all([mirror.stop(), server.stop()]);
  expect(await failure(["invite", beside("mirror")])).toContain("is a mirror: it has no keys");
  expect(await output("export", "events", beside("mirror"), "--sealed")).toBe(
    await output("export", "events", dir),
  );

  const world = await opened((await json("fork", beside("mirror"), beside("fork"))).dir);
  expect((await world.as(ada.sessionToken).whoami()).code).toBe("bad_token");
  expect((await world.call("inspect", { target: "Ada" })).target).toBe(ada.id);
  await world.register("Newcomer");
  await world.tick();
  await world.close();
  expect((await json("verify", beside("fork"))).checkpoint.tick).toBe(10);
});

test("a world that has ended forks into one that goes on, across segments", async () => {
  const { dir, beside } = await playedFolder({ feed_lag: 1 }, async (world) => {
    await world.tick(140);
    await world.end();
  });
  const world = await opened((await json("fork", dir, beside("fork"))).dir);
  await world.register("Heir");
  await world.tick(130);
  expect(world.clock).toEqual({ tick: 271, horizon: 269, ended: false });
  await world.close();
  expect((await json("verify", beside("fork"))).checkpoint.tick).toBe(270);
});
