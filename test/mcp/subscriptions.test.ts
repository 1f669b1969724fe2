import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { accepted } from "../support/world.ts";
import { defineVerb, httpClient, meta, PINNED, rpc, servedWorld } from "./support.ts";

const CHANGES = "agora://me/changes";
const PATIENCE = { timeout: 20_000, interval: 5 };

async function listen(served, token, uris) {
  const client = await httpClient(served.url, PINNED, token);
  const told = [];
  client.setNotificationHandler("notifications/tools/list_changed", () => told.push("tools"));
  client.setNotificationHandler("notifications/resources/updated", ({ params }) => told.push(params.uri));
  const subscription = await client.listen({ toolsListChanged: true, resourceSubscriptions: uris });
  const until = (what) => vi.waitUntil(() => told.includes(what), PATIENCE);
  return { client, told, subscription, until };
}

/** Changes the law. A stream is in order, so whoever has been told of this has been told all that came before. */
async function fence(founder, ...listeners) {
  await sleep(80);
  accepted(await founder.propose({ patch: { kind: "text.set", path: "text.world_name", value: "Fence" } }));
  for (const listener of listeners) await listener.until("agora://rules");
}

test("a whisper notifies its hearer, and neither its speaker, a bystander nor a stranger", async () => {
  const served = await servedWorld();
  const people = [await served.arrive("Ada"), await served.arrive("Bo"), await served.arrive("Cy")];
  const listeners = [];
  for (const token of [...people.map((one) => one.sessionToken), undefined])
    listeners.push(await listen(served, token, [CHANGES, "agora://rules", "agora://nothing"]));
  expect(listeners[3].subscription.honoredFilter.resourceSubscriptions).toEqual(["agora://rules"]);

  await people[0].speak({ text: "Psst.", target: "Bo" });
  await listeners[1].until(CHANGES);
  await served.tick();
  await fence(people[0], ...listeners);
  expect(listeners.map(({ told }) => told)).toEqual([
    ["agora://rules"],
    [CHANGES, "agora://rules"],
    ["agora://rules"],
    ["agora://rules"],
  ]);
});

test("an act's outcome notifies its actor, and reading the resource takes nothing from observe", async () => {
  const served = await servedWorld();
  const ada = await served.arrive("Ada");
  const { client, until } = await listen(served, ada.sessionToken, [CHANGES]);
  const read = async () => JSON.parse((await client.readResource({ uri: CHANGES })).contents[0].text);
  await ada.act({ verb: "wait" });
  await served.tick();
  await until(CHANGES);
  expect(await read()).toMatchObject({ tick: 1, heard: 0, outcomes: 1 });
  expect((await ada.observe()).outcomes).toMatchObject([{ verb: "wait", status: "done" }]);
  expect((await read()).outcomes).toBe(0);
});

test("a new verb is announced only once it is on disk, and the list then has it", async () => {
  let gate = Promise.resolve();
  const served = await servedWorld({ journal: () => gate });
  const ada = await served.arrive("Ada");
  const { told, until } = await listen(served, undefined, ["agora://docket"]);
  const verbs = async () =>
    (await served.listTools()).find(({ name }) => name === "act").inputSchema.properties.verb.enum;

  let open: () => void;
  gate = new Promise((resolve) => {
    open = resolve;
  });
  const filing = ada.propose({ patch: defineVerb("dance") });
  await vi.waitUntil(() => served.world.state.law.version === 1, PATIENCE);
  await sleep(150);
  const before = [[...told], await verbs()];
  open();
  expect(before).toEqual([[], ["mark", "move", "wait"]]);
  accepted(await filing);
  await until("agora://docket");
  expect([told, await verbs()]).toEqual([
    ["tools", "agora://docket"],
    ["dance", "mark", "move", "wait"],
  ]);
});

test("a revoked session's stream ends without a word of what came", async () => {
  const served = await servedWorld();
  const [ada, bo] = [await served.arrive("Ada"), await served.arrive("Bo")];
  const { told, subscription } = await listen(served, bo.sessionToken, [CHANGES]);
  accepted(await served.call("whoami", { intent: "revoke_session", root: bo.grant.root, label: "first" }));
  await ada.speak({ text: "Psst." });
  await subscription.closed;
  expect(told).toEqual([]);
});

test("an identity has eight subscriptions, and gets a seat back when one closes", async () => {
  const served = await servedWorld();
  const { sessionToken } = await served.arrive("Ada");
  const open = [];
  for (let count = 0; count < 8; count++) open.push(await listen(served, sessionToken, [CHANGES]));
  await expect(listen(served, sessionToken, [CHANGES])).rejects.toThrow("You have 8 subscriptions already.");
  await open[0].subscription.close();
  await vi.waitFor(() => listen(served, sessionToken, [CHANGES]), PATIENCE);
});

test("a bug while notifying stops nothing, and the news comes with the next commit", async () => {
  const served = await servedWorld();
  const [ada, bo] = [await served.arrive("Ada"), await served.arrive("Bo")];
  const { until } = await listen(served, bo.sessionToken, [CHANGES]);
  const letters = vi.spyOn(served.world.store.mailbox, "letters").mockImplementation(() => {
    throw new Error("a bug");
  });
  await sleep(80);
  letters.mockClear();
  await ada.speak({ text: "Psst." });
  await vi.waitUntil(() => letters.mock.calls.length > 0, PATIENCE);
  letters.mockRestore();
  await served.tick();
  expect(await until(CHANGES)).toBe(true);
});

test("stopping the server ends a subscription in good order", async () => {
  const served = await servedWorld();
  const { subscription } = await listen(served, undefined, []);
  await served.close();
  expect(await subscription.closed).toBe("graceful");
});

test("the resources give what the tools and the skills' routes give", async () => {
  const served = await servedWorld();
  const client = await httpClient(served.url);
  const texts = {};
  for (const { uri, name } of (await client.listResources()).resources)
    texts[name] = await client.readResource({ uri }).then(
      ({ contents }) => contents[0].text,
      ({ message }) => message,
    );
  const skill = async (name) => (await fetch(`${served.url}/skills/${name}/SKILL.md`)).text();
  expect(texts).toEqual({
    rules: JSON.stringify(await served.call("rules")),
    docket: JSON.stringify(await served.call("docket")),
    changes: expect.stringContaining("needs a named inhabitant's session token"),
    "agora-inhabit": await skill("agora-inhabit"),
    "agora-play": await skill("agora-play"),
  });
});

test("a wrong token cannot subscribe, and is told how to mint one", async () => {
  const { post } = await servedWorld();
  const body = rpc("subscriptions/listen", {
    notifications: { resourceSubscriptions: [CHANGES] },
    _meta: meta(),
  });
  const { status, json } = await post(body, { authorization: "Bearer wrong" });
  expect([status, json.error.message]).toEqual([200, expect.stringContaining("mint_session")]);
});
