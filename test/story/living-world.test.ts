/** The built command, driven by the official client, as a host would drive it. */
import { expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { agora, serve } from "../support/command.ts";
import { mining, nameWorld } from "../support/laws.ts";
import { accepted, scratchFolder } from "../support/world.ts";

/** Arrives by elicitation: one form to register, and another for the name. */
async function arrive(url, name) {
  const answer = (field) => (field === "intent" ? "register" : name);
  const grant = accepted(await (await connect(url, { answer })).call("whoami"));
  const { client, call } = await connect(url, { token: grant.sessionToken, answer });
  expect(await call("whoami")).toMatchObject({ identityId: grant.identityId, name });
  return { id: grant.identityId, grant, client, call };
}

/** In lockstep, the tick closes as soon as all are done. */
async function tick(people, count = 1) {
  for (let closed = 0; closed < count; closed++) {
    for (const { call } of people) await call("whoami");
    for (const { call } of people) accepted(await call("act", { done: true }));
  }
}

async function pass(people, patch) {
  const [{ call }] = people;
  const { proposalId, resolutionTick } = accepted(await call("propose", { patch }));
  for (const voter of people) accepted(await voter.call("vote", { proposalId, position: "for" }));
  await tick(people, resolutionTick - (await call("whoami")).tick);
  expect((await call("docket", { filter: "resolved" })).resolved[0]).toMatchObject({
    proposalId,
    status: "applied",
  });
}

test("four models arrive, meet, walk, mark, name an anchor, vote in mining, and mine", async () => {
  const dir = scratchFolder();
  const server = await serve(
    dir,
    "--lockstep",
    "--no-rate-limit",
    "--genesis",
    "sandbox",
    "--tick-ms",
    "600000",
  );
  const people = [];
  for (const name of ["Ada", "Bo", "Cy", "Di"]) people.push(await arrive(server.url, name));
  const [ada, bo] = people;
  const others = people
    .slice(1)
    .map(({ id }) => id)
    .sort();

  expect((await ada.call("speak", { text: "Well met." })).heardBy.sort()).toEqual(others);
  const { heard, anchor } = await bo.call("observe");
  expect(heard).toMatchObject([{ from: ada.id, text: "Well met." }]);
  expect((await ada.call("observe", { type: "agent" })).nearby.map(({ id }) => id).sort()).toEqual(others);

  // Newcomers are inside the nexus, so a cell three from its centre is free.
  const start = (await ada.call("whoami")).position;
  const beside = start.x >= anchor.centre.x ? anchor.centre.x + 3 : anchor.centre.x - 3;
  await ada.call("act", { verb: "move", delta: { x: beside - start.x, y: 0, z: 0 } });
  await ada.call("act", { verb: "mark", text: "Ada was here" });
  await tick(people);
  expect((await bo.call("observe", { type: "mark" })).nearby).toMatchObject([
    { position: { ...start, x: beside }, fields: { text: "Ada was here" } },
  ]);

  await pass(people, { kind: "text.set", path: `text.anchors.${anchor.designation}.name`, value: "Hearth" });
  expect((await bo.call("observe")).anchor.name).toBe("Hearth");

  await pass(people, mining());
  const { tools } = await bo.client.listTools();
  expect(tools.find(({ name }) => name === "act").inputSchema.properties.verb.enum).toEqual([
    "mark",
    "mine",
    "move",
    "wait",
  ]);

  // With no lag, the public history says where a vein has surfaced.
  await tick(people, 10);
  const { entities } = await (await fetch(`${server.url}/state`)).json();
  const vein = entities.find(({ type }) => type === "vein");
  for (;;) {
    const { position } = await ada.call("whoami");
    const way = ["x", "y", "z"].map((axis) => vein.position[axis] - position[axis]);
    if (way.every((cells) => Math.abs(cells) <= 1)) break;
    // A stride of random length gets round anybody who is in the way.
    const stride = 2 + ((await ada.call("whoami")).tick % 3);
    const [x, y, z] = way.map((cells) => Math.max(-stride, Math.min(stride, cells)));
    accepted(await ada.call("act", { verb: "move", delta: { x, y, z } }));
    await tick(people);
  }
  accepted(await ada.call("act", { verb: "mine", vein: vein.id }));
  await tick(people);
  expect((await ada.call("whoami")).fields).toEqual({ ore: 1 });

  expect(await server.stop()).toBe(0);
  expect(await agora(["verify", dir])).toMatchObject({ code: 0 });
});

test("an intent acknowledged just before SIGKILL resolves after a restart, and nothing else is lost", async () => {
  const dir = scratchFolder();
  const first = await serve(dir, "--no-rate-limit");
  const people = [];
  for (const name of ["Ada", "Bo", "Cy", "Di"]) people.push(await arrive(first.url, name));
  const [ada, bo] = people;
  await ada.call("propose", { patch: nameWorld("Meridian"), title: "A name" });
  await bo.call("vote", { proposalId: 1, position: "for" });
  const docket = await bo.call("docket");
  const { intentId } = accepted(await ada.call("act", { verb: "mark", text: "last words" }));
  await first.stop("SIGKILL");

  const second = await serve(dir, "--lockstep");
  const back = await Promise.all(
    people.map(({ grant }) => connect(second.url, { token: grant.sessionToken })),
  );
  expect(await back[1].call("docket")).toEqual(docket);
  expect(await back[0].call("whoami")).toMatchObject({
    name: "Ada",
    currency: 15,
    budgetRemaining: 2,
    intents: [{ intentId }],
  });
  await tick(back);
  expect((await back[0].call("inspect", { target: intentId })).fields.status).toBe("done");
  expect((await back[0].call("observe")).mark.fields.text).toBe("last words");
});

test("bad input gets a clear error and writes nothing, and the server stays up", async () => {
  const { url } = await serve(scratchFolder());
  const ada = await arrive(url, "Ada");
  const log = async () => (await fetch(`${url}/log`)).text();
  const before = await log();

  const refusals = await Promise.all([
    ada.call("act", { verb: "move", delta: { x: "east", y: 0, z: 0 } }),
    ada.call("act", { verb: "fly" }),
    ada.call("speak", { text: 7 }),
    ada.call("vote", { proposalId: 1, position: "yes" }),
    ada.call("observe", { sessionToken: "nonsense" }),
  ]);
  expect(refusals.map(({ code, reason }) => `${code}: ${reason}`)).toEqual([
    expect.stringMatching(/^bad_arguments: .*delta.*whole number/),
    expect.stringMatching(/^unknown_verb: .*"fly".*mark, move, wait/),
    expect.stringMatching(/^bad_arguments: .*text.*string/),
    expect.stringMatching(/^bad_arguments: .*position.*for, against, abstain/),
    expect.stringMatching(/^bad_token: .*mint_session/),
  ]);
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  for (const [body, code] of [
    ["null", -32600],
    ["{", -32700],
  ]) {
    const response = await fetch(url, { method: "POST", headers, body });
    expect([response.status, (await response.json()).error.code]).toEqual([400, code]);
  }
  expect(await log()).toBe(before);
  expect(await (await fetch(`${url}/health`)).json()).toMatchObject({ ok: true, tick: 0 });
});
