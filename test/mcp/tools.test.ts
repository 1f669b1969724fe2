import { describe, expect, test, vi } from "vitest";
import { makeInvitation } from "../../src/world/invitations.ts";
import { accepted, scratchFolder, testWorld } from "../support/world.ts";
import { defineVerb, rpc, servedWorld } from "./support.ts";

const UP = { x: 0, y: 0, z: 4 };
const DOWN = { x: 0, y: 0, z: -4 };
const above = ({ x, y, z }, by) => ({ x, y, z: z + by });
const nameWorld = (value) => ({ kind: "text.set", path: "text.world_name", value });

async function withAda(options = {}) {
  const world = await testWorld(options);
  return { world, ada: await world.arrive("Ada") };
}

describe("what hosts send", () => {
  test.each([
    { verb: "move", delta: JSON.stringify(UP) },
    { verb: "move", delta: { x: "0", y: "0", z: "4" } },
    { verb: "move", args: JSON.stringify({ delta: UP }), dryRun: "false" },
    {
      verb: "move",
      delta: UP,
      text: "",
      args: {},
      steps: [],
      cancel: "",
      await: null,
      idempotencyKey: "",
      expectedVersion: "0",
    },
    { steps: JSON.stringify([{ verb: "move", args: { delta: UP } }]), verb: null, text: "" },
    { steps: [JSON.stringify({ verb: "move", delta: UP, args: null })] },
    { steps: [{ verb: "move", args: JSON.stringify({ delta: UP }) }] },
  ])("act reads %j as one move", async (args) => {
    const { ada } = await withAda();
    accepted(await ada.act(args));
    expect((await ada.whoami()).intents.map(({ verb, args }) => ({ verb, args }))).toEqual([
      { verb: "move", args: { delta: UP } },
    ]);
  });

  test.each(['{"a":1}', "50", "null", "true", ' "quoted" '])(
    "the words %s stay as they are",
    async (text) => {
      const { world, ada } = await withAda();
      accepted(await ada.speak({ text, broadcast: "true" }));
      accepted(await ada.act({ verb: "mark", text }));
      await world.tick();
      expect((await ada.observe()).mark.fields.text).toBe(text);
      expect((await ada.history({ scope: "mine", type: "speech" })).events[0].data).toMatchObject({
        text,
        mode: "broadcast",
      });
    },
  );

  test.each(
    ["1.5", "9007199254740993", "5 ", "0x10", "five", true, 1.9].map((limit) => [limit, limit === "5 "]),
  )("a limit of %j is taken only if nothing is lost", async (limit, ok) =>
    expect((await (await testWorld()).call("history", { limit })).ok).toBe(ok),
  );

  test("null arguments are none, and a null inside a patch stays null", async () => {
    const { world, ada } = await withAda();
    expect((await world.call("docket", null)).pending).toEqual([]);
    accepted(await ada.propose({ patch: JSON.stringify(nameWorld("123")) }));
    expect(world.state.law.text("world_name")).toBe("123");
    accepted(await ada.propose({ patch: nameWorld(null) }));
    expect(world.state.law.text("world_name")).toBe(null);
  });
});

describe("a refusal teaches", () => {
  // biome-ignore format: one case a line
  const CASES = [
    ["act", { verb: "mvoe" }, "Did you mean `move`? The verbs are: mark, move, wait."],
    ["act", { verb: "move", delta: { x: 9, y: 0, z: 0 } }, "at most 4 cells"],
    ["act", { delta: UP }, "`delta` needs a `verb` beside it"],
    ["act", {}, "Give exactly one of `verb`, `steps` and `cancel`"],
    ["act", { steps: Array(4).fill({ verb: "move", args: { delta: UP } }) }, "That costs 4 and you have 3 left"],
    ["act", { cancel: "intent:1" }, "Queued now: none"],
    ["act", { verb: "wait", expectedVersion: 3 }, "You expected registry version 3, and it is 0"],
    ["rules", { path: "verbs.mov" }, "Did you mean `verbs.move`?"],
    ["docket", { filter: "pendng" }, "Did you mean `pending`?"],
    ["history", { limit: 500 }, "limit: It must be <= 200"],
    ["observe", { type: "drifts" }, "Did you mean `drift`?"],
    ["observe", { t: 5 }, "Tick 5 has not happened. It is tick 0."],
    ["inspect", {}, "target: It is required."],
    ["inspect", { target: "Adda" }, 'Did you mean "Ada"?'],
    ["vote", { position: "for" }, "`docket` lists the open proposals"],
    ["vote", { proposalId: 1, proposal_id: 2, position: "for" }, "Give only one."],
    ["speak", { text: "Hi", halt: true }, "Only the Steward may halt."],
    ["speak", { text: "\ud800" }, "half of a surrogate pair"],
    ["whoami", { intent: "register", name: "Eve" }, 'You are already "Ada". Never register twice'],
    ["whoami", { name: "Eve" }, "a name is permanent"],
    ["whoami", { intent: "mint_session" }, "mint_session needs `root`"],
  ];
  test.each(CASES)("%s %j, and writes nothing", async (tool, args, words) => {
    const { world, ada } = await withAda();
    await ada.whoami();
    const { seq } = world.world.public;
    expect(await ada[tool](args)).toMatchObject({ ok: false, reason: expect.stringContaining(words) });
    expect(world.world.public.seq).toBe(seq);
  });

  test("a wrong token, or a root used as one, leads to minting and never to registering", async () => {
    const { world, ada } = await withAda();
    for (const sessionToken of ["wrong", ada.grant.root]) {
      for (const args of [{}, { intent: "register", name: "Eve" }]) {
        const { code, reason } = await world.call("whoami", { ...args, sessionToken });
        expect([code, reason.includes("mint_session"), reason.includes("register")]).toEqual([
          "bad_token",
          true,
          false,
        ]);
      }
    }
  });

  test("no credential gets into the log, however it is wrapped", async () => {
    const { ada } = await withAda();
    const escaped = ada.grant.root.replace(/.$/, (last) => `\\u00${last.charCodeAt(0).toString(16)}`);
    const outcomes = [
      await ada.speak({ text: `Mine is ${ada.sessionToken}.` }),
      await ada.act({ verb: "mark", args: `{"text":"${escaped}"}` }),
      await ada.propose({ patch: nameWorld("M"), rationale: ada.grant.recoveryCodes[3] }),
    ];
    expect(outcomes.map(({ code }) => code)).toEqual(Array(3).fill("holds_credential"));
  });
});

describe("who may call", () => {
  const CALLS = {
    whoami: {},
    rules: {},
    docket: {},
    history: {},
    inspect: { target: "Ada" },
    observe: {},
    act: {},
    propose: { patch: {} },
    vote: { position: "for" },
    speak: {},
  };

  test("a stranger may read, and an unnamed identity is sent for its name", async () => {
    const { world } = await withAda();
    const { sessionToken } = await world.call("whoami", { intent: "register" });
    for (const [token, code] of [
      [undefined, "no_token"],
      [sessionToken, "unnamed"],
    ]) {
      const codes = [];
      for (const [tool, args] of Object.entries(CALLS))
        codes.push((await world.call(tool, { ...args, sessionToken: token })).code);
      expect(codes).toEqual([...Array(5).fill(undefined), ...Array(5).fill(code)]);
    }
  });

  test("a read-only world offers six tools, and writes nothing", async () => {
    const first = await servedWorld();
    const { sessionToken } = await first.arrive("Ada");
    await first.tick();
    await first.close();
    const served = await servedWorld({ dir: first.dir, readOnly: true });
    const { seq } = served.world.public;
    expect((await served.listTools()).map(({ name }) => name).sort()).toEqual(
      Object.keys(CALLS).slice(0, 6).sort(),
    );
    accepted(await served.call("observe", { sessionToken }));
    expect((await served.call("whoami", { intent: "register" })).code).toBe("read_only");
    expect((await served.post(rpc("tools/call", { name: "act" }))).json.error.message).toContain("read-only");
    expect(served.world.public.seq).toBe(seq);
  });

  test("an invitation admits one newcomer, and a taken name does not spend it", async () => {
    const served = await servedWorld({ inviteOnly: true });
    const [first, second] = [1, 2].map(() => makeInvitation(served.world.store.vault));
    const codes = [];
    for (const [name, invite] of [["Ada"], ["Ada", first], ["Bo", first], ["Ada", second], ["Bo", second]])
      codes.push((await served.call("whoami", { intent: "register", name, invite })).code);
    expect(codes).toEqual(["invite_required", undefined, "invite_required", "name_taken", undefined]);
  });
});

describe("an act is never lost or doubled", () => {
  test("each writing tool repeats its first answer for its key, across a restart", async () => {
    const world = await testWorld({ dir: scratchFolder() });
    const [ada] = await world.arriveAll("Ada", "Bo", "Cy", "Di");
    const calls = {
      act: { verb: "move", delta: UP },
      speak: { text: "Once." },
      propose: { patch: nameWorld("M") },
      vote: { proposalId: 1, position: "for" },
    };
    const callAll = async () => {
      const outcomes = [];
      for (const [tool, args] of Object.entries(calls))
        outcomes.push(accepted(await ada[tool]({ ...args, idempotencyKey: tool })));
      return outcomes;
    };
    const first = await callAll();
    await world.restart();
    const { seq } = world.world.public;
    expect(await callAll()).toEqual(first);
    expect(world.world.public.seq).toBe(seq);
    expect((await ada.speak({ text: "Twice.", idempotencyKey: "speak" })).code).toBe("key_reused");
  });

  test("a key belongs to its caller, and neither a dry run nor a refusal uses it up", async () => {
    const world = await testWorld();
    const [ada, bo] = await world.arriveAll("Ada", "Bo");
    const move = { verb: "move", delta: UP, idempotencyKey: "k" };
    expect(await ada.act({ ...move, dryRun: true })).toMatchObject({
      dryRun: true,
      cost: 1,
      budgetRemaining: 3,
    });
    expect((await ada.act({ ...move, verb: "fly" })).code).toBe("unknown_verb");
    const ids = [(await ada.act(move)).intentId, (await bo.act(move)).intentId];
    expect(world.state.tables.intents.get(ids[0]).actor).toBe(ada.id);
    expect(world.state.tables.intents.get(ids[1]).actor).toBe(bo.id);
  });

  test("cancelling a step refunds it and those after it, and only its actor can read the receipts", async () => {
    const world = await testWorld();
    const [ada, bo] = await world.arriveAll("Ada", "Bo");
    const { intentIds } = await ada.act({
      steps: [UP, DOWN, UP].map((delta) => ({ verb: "move", args: { delta } })),
    });
    const statuses = (reader) =>
      Promise.all(intentIds.map(async (target) => (await reader.inspect({ target })).fields?.status));
    expect(await ada.act({ cancel: intentIds[1] })).toMatchObject({
      status: "cancelled",
      budgetRemaining: 2,
    });
    expect(await statuses(ada)).toEqual(["queued", "cancelled", "cancelled"]);
    await world.tick();
    expect(await statuses(ada)).toEqual(["done", "cancelled", "cancelled"]);
    expect(await statuses(bo)).toEqual([undefined, undefined, undefined]);
  });

  test("an awaited chain reports the step that failed, and cancels the rest", async () => {
    const world = await testWorld();
    const [ada, bo] = await world.arriveAll("Ada", "Bo");
    const [from, to] = [(await ada.whoami()).position, (await bo.whoami()).position];
    const delta = { x: to.x - from.x, y: to.y - from.y, z: to.z - from.z };
    const waiting = ada.act({
      steps: [{ verb: "wait" }, { verb: "move", args: { delta } }, { verb: "wait" }],
      await: true,
    });
    await world.tick();
    expect(await waiting).toMatchObject({
      status: "failed",
      reason: expect.stringMatching(/occupied|solid/),
      tick: 1,
      steps: [{ status: "done" }, { status: "failed" }, { status: "cancelled" }],
    });
  });

  test("a wait gives up after 25 seconds with the plain answer", async () => {
    const { ada } = await withAda();
    const timers = vi.spyOn(globalThis, "setTimeout");
    const waiting = ada.act({ verb: "wait", await: true });
    const [giveUp] = timers.mock.calls.find(([, ms]) => ms === 25_000);
    timers.mockRestore();
    giveUp();
    expect(await waiting).toMatchObject({ status: "queued", resolvesAt: 1, tick: 0 });
  });

  test("in lockstep, done closes the tick, and its retry does not close the next", async () => {
    const served = await servedWorld({ lockstep: true });
    const ada = await served.arrive("Ada");
    const { intentId } = await ada.act({ verb: "wait" });
    for (const last of [{ cancel: intentId }, { verb: "wait", await: true }]) {
      const before = served.world.state.clock.tick;
      for (const _try of [1, 2])
        accepted(await ada.act({ ...last, done: true, idempotencyKey: `${before}` }));
      expect(served.world.state.clock.tick).toBe(before + 1);
    }
  });
});

describe("staying oriented", () => {
  test("what overflows observe is counted, and the catch-up has it all in order, across a restart", async () => {
    const world = await testWorld({ dir: scratchFolder() });
    const [ada, bo] = await world.arriveAll("Ada", "Bo");
    const said = Array.from({ length: 30 }, (_, n) => `${n} ${"x".repeat(400)}`);
    for (const [n, text] of said.entries()) {
      accepted(await bo.speak({ text, target: n % 2 ? "ada" : undefined }));
      if (n % 10 === 9) await world.tick();
    }
    const { heard, missed, catchUp } = await ada.observe();
    expect(heard.map(({ text }) => text)).toEqual(said.slice(missed));
    expect((await ada.observe()).heard).toEqual([]);

    let page = { next: Number(/cursor: (\d+)/.exec(catchUp)[1]), more: true };
    const read = [];
    while (page.more) {
      await world.restart();
      page = await ada.history({ scope: "mine", actor: "Bo", cursor: page.next });
      read.push(...page.events.map(({ data }) => data.text));
    }
    expect(read).toEqual(said);
    await bo.speak({ text: "New." });
    expect((await ada.history({ scope: "mine", cursor: page.next })).events).toMatchObject([
      { data: { text: "New." } },
    ]);
  });

  test("a returning inhabitant is told how long it was away, that the law moved, and what lacks its ballot", async () => {
    const world = await testWorld();
    const [ada, ...others] = await world.arriveAll("Ada", "Bo", "Cy", "Di");
    await ada.observe();
    await world.pass(others, nameWorld("M"));
    accepted(await others[1].propose({ patch: nameWorld("N") }));
    expect((await ada.whoami()).briefing).toBe(
      "It is tick 5, under registry version 1, with 4 inhabitant(s). " +
        "You last observed 5 tick(s) ago: observe brings what you have heard since. " +
        "The law has changed since your last observe, at version 0: read rules. " +
        "1 open proposal(s) lack your ballot, starting with 2: read docket, then vote.",
    );
  });

  test("whoami shows a single holding whole, and counts several", async () => {
    const { world, ada } = await withAda();
    const markAndMove = {
      steps: [
        { verb: "mark", args: { text: "Mine." } },
        { verb: "move", args: { delta: UP } },
      ],
    };
    await ada.act(markAndMove);
    await world.tick();
    expect((await ada.whoami()).holdings).toMatchObject([
      { type: "mark", fields: { text: "Mine." }, description: expect.stringContaining('"Mine."') },
    ]);
    await ada.act(markAndMove);
    await world.tick();
    expect((await ada.whoami()).holdings).toEqual([
      { type: "mark", count: 2, how: 'observe {type: "mark"}' },
    ]);
  });

  test("the map puts the caller at its centre, and a mark where it lies", async () => {
    const { world, ada } = await withAda();
    await ada.act({
      steps: [
        { verb: "mark", args: { text: "Here." } },
        { verb: "move", args: { delta: { x: 2, y: -1, z: 0 } } },
      ],
    });
    await world.tick();
    const rows = (await ada.observe({ map: true })).map.split("\n");
    expect([rows.length, rows[1 + 8][8], rows[1 + 9][6]]).toEqual([19, "@", "m"]);
    expect(rows.at(-1)).toContain("m mark");
  });

  test("inspect is live in sight, as of the horizon out of it, and hides nothing behind a different answer", async () => {
    const world = await testWorld({ params: { feed_lag: 5 } });
    const [ada, bo] = await world.arriveAll("Ada", "Bo");
    const start = (await bo.whoami()).position;
    expect(await ada.inspect({ target: "bo" })).toMatchObject({
      target: bo.id,
      asOf: 0,
      fields: { position: start, currency: 25 },
    });
    await world.walk(bo, above(start, 16));
    const marking = bo.act({ verb: "mark", text: "Far.", await: true });
    await world.tick();
    const { id } = (await marking).changes.find(({ change }) => change === "created");
    const missing = id.replace(/.$/, (last) => (last === "0" ? "1" : "0"));
    const refusal = JSON.stringify(await ada.inspect({ target: missing }));
    expect(JSON.stringify(await ada.inspect({ target: id }))).toBe(refusal.replace(missing, id));
    expect(await ada.inspect({ target: "Bo" })).toMatchObject({
      asOf: null,
      fields: { name: "Bo", position: null },
    });
    await world.tick(5);
    expect(await world.call("inspect", { target: id })).toMatchObject({ asOf: 4, fields: { text: "Far." } });
    expect((await world.call("history", { actor: "Bo", entity: id })).events).toMatchObject([
      { type: "intent.done" },
    ]);
  });

  test("anchors, Wardens and proposals are found by every spelling", async () => {
    const { ada } = await withAda();
    const { anchor, wardens } = await ada.observe();
    accepted(
      await ada.propose({
        patch: { kind: "text.set", path: `text.anchors.${anchor.designation}.name`, value: "Home" },
      }),
    );
    for (const target of [anchor.designation, `ANCHOR:${anchor.designation}`, "Home"])
      expect(await ada.inspect({ target })).toMatchObject({
        target: anchor.id,
        fields: { name: "Home", class: "nexus" },
      });
    expect((await ada.inspect({ target: "proposal:1" })).fields.status).toBe("provisional");
    expect((await ada.inspect({ target: wardens[0].id })).fields.size).toBe(64);
    expect((await ada.speak({ text: "Hail.", target: wardens[0].id })).reply).toMatchObject({
      axis: wardens[0].axis,
      tier: 1,
    });
  });

  test("history pages either way without a gap, and says when it knows no such actor", async () => {
    const world = await testWorld();
    await world.arriveAll("Ada", "Bo", "Cy");
    await world.tick(3);
    const all = (await world.call("history")).events.map(({ id }) => id);
    for (const order of ["asc", "desc"]) {
      const ids = [];
      for (let page = { more: true }; page.more; ids.push(...page.events.map(({ id }) => id)))
        page = await world.call("history", { order, limit: 4, cursor: page.next });
      expect(ids).toEqual(order === "asc" ? all : all.toReversed());
    }
    expect(await world.call("history", { actor: "Adda" })).toMatchObject({
      events: [],
      hint: 'Nobody is called "Adda". Did you mean "Ada"?',
    });
  });

  test("a verb's int, bool and ref params are typed in the schema, and read from strings", async () => {
    const served = await servedWorld();
    const ada = await served.arrive("Ada");
    const params = {
      n: { type: "int", max: 9, default: 1, doc: 'Say "yes".' },
      loud: { type: "bool" },
      who: { type: "ref", to: "agent" },
    };
    accepted(await ada.propose({ patch: defineVerb("cheer", { params }) }));
    const { properties } = (await served.listTools()).find(({ name }) => name === "act").inputSchema;
    expect(properties.n).toEqual({
      type: "integer",
      maximum: 9,
      description: 'For cheer. Its law says: "Say \\"yes\\"."',
    });
    accepted(await ada.act({ verb: "cheer", n: "3", loud: "true", who: "Ada" }));
    expect((await ada.whoami()).intents[0].args).toEqual({ n: 3, loud: true, who: ada.id });
  });
});
