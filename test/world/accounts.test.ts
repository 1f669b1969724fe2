import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nameWorld } from "../support/laws.ts";
import { accepted, scratchFolder, testWorld } from "../support/world.ts";

test.each([
  ["  Ada Lovelace ", "Ada Lovelace"],
  ["a".repeat(32), "a".repeat(32)],
  ["__proto__", "__proto__"],
  ["a".repeat(33), "bad_name"],
  ["   ", "bad_name"],
  ["Zoë", "bad_name"],
  ["two\nlines", "bad_name"],
  ["ARBITER", "name_taken"],
  ["Steward", "name_taken"],
  [" fOUNDER", "name_taken"],
])("the name %j gives %s, and a refused one registers nobody", async (name, result) => {
  const world = await testWorld();
  await world.arrive("Founder");
  const outcome = await world.call("whoami", { intent: "register", name });
  expect([outcome.name ?? outcome.code, world.state.tables.identities.size]).toEqual([
    result,
    outcome.ok ? 2 : 1,
  ]);
});

test("an identity has no body, and does not count, until it is named, and a name is permanent", async () => {
  const world = await testWorld();
  const { sessionToken, position } = await world.call("whoami", { intent: "register" });
  expect([position, world.state.population]).toEqual([null, 0]);
  expect((await world.call("act", { sessionToken, verb: "wait" })).code).toBe("unnamed");
  expect(await world.call("whoami", { sessionToken, name: "Ada" })).toMatchObject({
    name: "Ada",
    founder: true,
    currency: 25,
    budgetRemaining: 3,
  });
  expect((await world.call("whoami", { sessionToken, name: "Eve" })).code).toBe("already_named");
});

test("tenure and income count only the ticks in which an identity called", async () => {
  const world = await testWorld();
  const ada = await world.arrive("Ada");
  await world.tick(5);
  await ada.whoami();
  expect(await ada.whoami()).toMatchObject({ tenure: 2, currency: 26 });
});

test("the root mints and revokes sessions, which share everything, and is never a bearer", async () => {
  const world = await testWorld();
  const ada = await world.arrive("Ada");
  const { root } = ada.grant;
  const asRoot = await world.call("observe", { sessionToken: root });
  expect(asRoot).toMatchObject({ code: "bad_token", reason: expect.stringContaining("mint_session") });
  expect(asRoot.reason).not.toMatch(/register/);
  const { sessionToken } = accepted(
    await world.call("whoami", { intent: "mint_session", root, label: "laptop" }),
  );
  await world.call("act", { sessionToken, verb: "mark", text: "one" });
  expect(await ada.whoami()).toMatchObject({
    budgetRemaining: 2,
    sessions: [{ label: "first" }, { label: "laptop" }],
  });
  accepted(await world.call("whoami", { intent: "revoke_session", root, label: "laptop" }));
  expect([(await world.call("whoami", { sessionToken })).code, (await ada.whoami()).ok]).toEqual([
    "bad_token",
    true,
  ]);
  const { events } = await ada.history({ type: "credential.session_minted,credential.session_revoked" });
  expect(events.map(({ actor, data }) => [actor, data])).toEqual([
    [ada.id, {}],
    [ada.id, {}],
  ]);
});

test("a recovery code works once, replaces the root and ends every session", async () => {
  const dir = scratchFolder();
  const world = await testWorld({ dir });
  const ada = await world.arrive("Ada");
  const { root, recoveryCodes } = ada.grant;
  const recover = () => world.call("whoami", { intent: "recover", recoveryCode: recoveryCodes[3] });
  const [first, second] = await Promise.all([recover(), recover()]);
  expect([first.identityId, first.recoveryCodesLeft, second.code]).toEqual([ada.id, 9, "bad_recovery_code"]);
  await world.restart();
  const mint = async (secret) => (await world.call("whoami", { intent: "mint_session", root: secret })).ok;
  expect([(await ada.whoami()).ok, await mint(root), await mint(first.root)]).toEqual([false, false, true]);

  const stored = readFileSync(join(dir, "world.mdb"), "latin1");
  const secrets = [root, first.root, first.sessionToken, ...recoveryCodes];
  expect(secrets.filter((secret) => stored.includes(secret.slice(-64)))).toEqual([]);
});

test("text that holds one of the world's credentials never reaches the log", async () => {
  const world = await testWorld();
  const [ada, bo] = await world.arriveAll("Ada", "Bo");
  const tried = [
    ada.speak({ text: `my root is ${ada.grant.root}!` }),
    ada.act({ verb: "mark", text: bo.sessionToken.slice(-64).toUpperCase() }),
    ada.propose({ patch: nameWorld("Fine"), rationale: ada.grant.recoveryCodes[0] }),
  ];
  expect((await Promise.all(tried)).map(({ code }) => code)).toEqual(Array(3).fill("holds_credential"));
  accepted(await ada.speak({ text: `a hash is fine: ${"ab".repeat(32)}` }));
});
