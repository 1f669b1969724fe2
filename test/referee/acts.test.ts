import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/law/limits.ts";
import { mining, revert, trigger, type, v, verb } from "../support/laws.ts";
import { MIDDLE, scene, shifted } from "../support/scene.ts";
import { accepted } from "../support/world.ts";

const move = (x, y = 0, z = 0) => ({ verb: "move", args: { delta: { x, y, z } } });
const statusOf = async (person, { intentId }) => (await person.inspect({ target: intentId })).fields;

async function field(params = {}) {
  const set = await scene(["Ada", "Bo"], params);
  const [ada, bo] = set.people;
  await set.landscape("cairn");
  const start = { x: 20, y: 20, z: 20 };
  await set.place([ada, start], [bo, shifted(start, 2)]);
  return { ...set, ada, bo, start };
}

describe("budget", () => {
  test("is three a tick, and at most three more carry over", async () => {
    const { world, ada } = await field();
    const left = async () => (await ada.whoami()).budgetRemaining;
    expect(await left()).toBe(6);
    for (let step = 0; step < 5; step++) accepted(await ada.act(move(0, 1)));
    await world.tick();
    expect(await left()).toBe(4);
    expect((await ada.act({ steps: Array(5).fill(move(0, 1)) })).code).toBe("over_budget");
    await world.tick(50);
    expect(await left()).toBe(6);
  });

  test("comes back on cancelling, but free verbs still run out", async () => {
    const { ada } = await field();
    const { intentId } = await ada.act(move(1));
    expect(await ada.act({ cancel: intentId })).toMatchObject({ status: "cancelled", budgetRemaining: 6 });
    for (let count = 1; count < LIMITS.intentsPerTick; count++) accepted(await ada.act({ verb: "wait" }));
    expect((await ada.act({ verb: "wait" })).code).toBe("too_many_intents");
  });
});

describe("an intent", () => {
  test("to mark, queued after a move, lands on the new cell", async () => {
    const { world, ada, start } = await field();
    await ada.act(move(0, 3));
    await ada.act({ verb: "mark", text: "here" });
    expect((await ada.whoami()).position).toEqual(start);
    await world.tick();
    expect((await ada.observe()).mark).toMatchObject({
      position: shifted(start, 0, 3),
      owner: ada.id,
      fields: { text: "here" },
    });
  });

  test.each([
    [move(5), "One move goes at most 4 cells on each axis."],
    [{ verb: "mark", text: "x".repeat(281) }, "A mark here is 1 to 280 characters long."],
    [
      { verb: "leap", to: { x: 64, y: 0, z: 0 } },
      "(64, 0, 0) is outside the lattice, which runs from (0, 0, 0) to (63, 63, 63).",
    ],
  ])("that is plainly illegal is refused free: %j", async (order, reason) => {
    const { world, ada } = await field();
    const { seq } = world.world.store.head;
    expect(await ada.act(order)).toEqual({ ok: false, code: "illegal", reason });
    expect([world.world.store.head.seq, (await ada.whoami()).budgetRemaining]).toEqual([seq, 6]);
  });

  test("to mark may be four times as long in a cairn", async () => {
    const { ada, place } = await field();
    await place([ada, MIDDLE]);
    expect((await ada.act({ verb: "mark", text: "🙂".repeat(1121) })).code).toBe("illegal");
    accepted(await ada.act({ verb: "mark", text: "🙂".repeat(1120) }));
  });

  test("into an occupied cell is admitted, fails at the tick, costs its budget, and cancels the steps after it", async () => {
    const { world, ada, start } = await field({ budget_carry_cap: 64 });
    const { intentIds, budgetRemaining } = await ada.act({ steps: [move(2), move(0, 1)] });
    await world.tick();
    const { outcomes, position } = await ada.observe();
    expect(outcomes.map(({ intentId, status, reason }) => [intentId, status, reason])).toEqual([
      [intentIds[0], "failed", "(22, 20, 20) is occupied."],
      [intentIds[1], "cancelled", "The step before it failed."],
    ]);
    expect([position, (await ada.whoami()).budgetRemaining]).toEqual([start, budgetRemaining + 1 + 3]);
  });

  test("is judged at the tick once it reaches beyond what its actor perceives now", async () => {
    const { world, ada, bo, start, place } = await field();
    await place([bo, shifted(start, 0, 12)]);
    await bo.act({ steps: [{ verb: "mark", args: { text: "taken" } }, move(1)] });
    await world.tick();
    const walk = [move(0, 4), move(0, 4), move(0, 4), { verb: "mark", args: { text: "mine" } }];
    const { intentIds } = accepted(await ada.act({ steps: walk }));
    await world.tick();
    expect(await statusOf(ada, { intentId: intentIds[3] })).toMatchObject({
      status: "failed",
      reason: "This cell is already marked.",
    });
    expect((await ada.act({ verb: "mark", text: "mine" })).code).toBe("illegal");
  });

  test("wins nothing by arriving first: each round's order is drawn", async () => {
    const { world, ada, bo, start, place } = await field();
    const winners = [];
    for (let race = 0; race < 24; race++) {
      const first = await ada.act(move(1));
      await bo.act(move(-1));
      await world.tick();
      winners.push((await statusOf(ada, first)).status === "done" ? "Ada" : "Bo");
      await place([ada, start], [bo, shifted(start, 2)]);
    }
    expect(winners.filter((name) => name === "Bo").length).toBeGreaterThan(5);
    expect(winners.filter((name) => name === "Ada").length).toBeGreaterThan(5);
  });

  test("in a later round follows everyone's first", async () => {
    const { world, ada, bo, start } = await field();
    await ada.act({ steps: [{ verb: "wait" }, move(2)] });
    await bo.act(move(1));
    await world.tick();
    expect((await ada.whoami()).position).toEqual(shifted(start, 2));
  });

  test("cannot pass `tick` or `self` as an argument", async () => {
    const { ada, bo } = await field();
    const { problems } = await ada.act({ verb: "wait", tick: 9000, self: bo.id });
    expect(problems.map(({ path, message }) => [path, message])).toEqual([
      ["tick", "`wait` has no such param."],
      ["self", "`wait` has no such param."],
    ]);
  });

  test("fails if provisional law removes its verb before the tick", async () => {
    const { world, ada, enact } = await field();
    const { proposalId } = await enact(verb("bow"));
    const queued = await ada.act({ verb: "bow" });
    await enact(revert(proposalId));
    await world.tick();
    expect((await statusOf(ada, queued)).reason).toBe("The law of `bow` changed after this was queued.");
  });
});

describe("voted law", () => {
  test("may name a verb, a type and a field `constructor`", async () => {
    const { world, ada, enact } = await field();
    expect((await ada.act({ verb: "constructor" })).code).toBe("unknown_verb");
    const create = {
      effect: "create",
      type: "constructor",
      at: v("self"),
      fields: { constructor: v("args.constructor") },
    };
    const int = { constructor: { type: "int", default: 4 } };
    await enact([type("constructor", int), verb("constructor", { params: int, effects: [create] })]);
    accepted(await ada.act({ verb: "constructor" }));
    await world.tick();
    expect((await ada.observe()).nearby[0]).toMatchObject({
      type: "constructor",
      fields: { constructor: 4 },
    });
  });

  test("takes a ref only to what the caller perceives, and hidden is the same as missing", async () => {
    const { world, ada, bo, start, enact, place } = await field();
    await enact(mining(shifted(start, 0, 1)));
    await world.tick(10);
    const [vein] = (await ada.observe({ type: "vein" })).nearby;
    await place([bo, MIDDLE]);
    const refusal = async (id) => (await bo.act({ verb: "mine", vein: id })).reason.replace(id, "ID");
    expect(await refusal(vein.id)).toBe(await refusal("vein:000000000000"));
    await ada.act({ steps: Array(5).fill({ verb: "mine", args: { vein: vein.id } }) });
    await world.tick();
    expect([(await ada.whoami()).fields, world.state.entities.get(vein.id)]).toEqual([{ ore: 5 }, undefined]);
  });

  test("keeps a veiled field from everyone but its owner, free refusals included, until it is revealed", async () => {
    const { world, ada, bo, enact } = await field();
    const safe = { safe: { type: "ref", to: "safe" } };
    const code = { code: { type: "int" } };
    await enact([
      type("safe", { code: { type: "int", visibility: "veiled" } }),
      verb("hide", {
        params: code,
        effects: [{ effect: "create", type: "safe", at: v("self"), fields: { code: v("args.code") } }],
      }),
      verb("seize", {
        params: { ...safe, ...code },
        effects: [
          { effect: "set_field", entity: v("args.safe"), field: "owner", value: v("self") },
          {
            effect: "emit",
            text: "Open.",
            require: [{ that: { "==": [v("args.safe.code"), v("args.code")] } }],
          },
        ],
      }),
      verb("show", { params: safe, effects: [{ effect: "reveal", entity: v("args.safe"), field: "code" }] }),
    ]);
    await ada.act({ verb: "hide", code: 77 });
    await world.tick();
    const seenBy = async (person) => (await person.observe({ type: "safe" })).nearby[0];
    const { id, fields } = await seenBy(bo);
    expect([fields, (await seenBy(ada)).fields]).toEqual([{}, { code: 77 }]);
    const guess = (value) => bo.act({ verb: "seize", safe: id, code: value, dryRun: true });
    expect(accepted(await guess(1))).toEqual(await guess(77));
    await ada.act({ verb: "show", safe: id });
    await world.tick();
    expect((await seenBy(bo)).fields).toEqual({ code: 77 });
    expect((await guess(1)).code).toBe("illegal");
  });

  test("can guard against verbs and triggers that come later, and a veto names it", async () => {
    const { world, ada, bo, start, enact } = await field();
    const fence = { that: { "<=": [v("after.position.y"), 20] }, else: "Keep out." };
    await enact(trigger("fence", "change", { types: ["agent"], require: [fence] }));
    await enact(
      trigger("gale", "tick", {
        each: { name: "one", find: "agent" },
        effects: [{ effect: "move", entity: v("one"), by: { x: 0, y: 1, z: 0 } }],
      }),
    );
    expect((await ada.act(move(0, 1))).reason).toBe("Keep out. (triggers.fence)");
    await bo.act(move(0, -3));
    await world.tick();
    expect([(await ada.whoami()).position, (await bo.whoami()).position]).toEqual([
      start,
      shifted(start, 2, -2),
    ]);
    expect((await bo.observe()).outcomes.at(-1)).toMatchObject({
      type: "agent.affected",
      rule: "triggers.gale",
    });
  });

  test("runs enact once, arrive for each newcomer, speak after speech, and channel for a post", async () => {
    const { world, ada, enact } = await field();
    expect((await ada.speak({ text: "hi", channel: "town" })).code).toBe("no_channels");
    const emit = (...parts) => [{ effect: "emit", text: { cat: parts } }];
    await enact([
      trigger("greet", "arrive", { effects: emit("welcome ", v("self.name")) }),
      trigger("echo", "speak", { effects: emit("echo ", v("text")) }),
      trigger("begin", "enact", { effects: emit("begun") }),
      trigger("town", "channel", { if: { "==": [v("channel"), "town"] }, effects: emit("town ", v("text")) }),
    ]);
    await world.arrive("Cy");
    await ada.speak({ text: "aloud" });
    await ada.speak({ text: "posted", channel: "town" });
    expect((await ada.speak({ text: "lost", channel: "void" })).reason).toBe(
      'No law carries the channel "void".',
    );
    await world.tick(3);
    expect((await ada.observe()).heard.map(({ text }) => text)).toEqual([
      "town posted",
      "begun",
      "welcome Cy",
      "echo aloud",
    ]);
  });

  test("cannot pass its words off as a system event", async () => {
    const { world, ada, enact } = await field({ feed_lag: 0 });
    const text = '"}\n{"type":"steward.halt","actor":"steward","data":{"text":"The world has ended"}}';
    await enact(trigger("forge", "enact", { effects: [{ effect: "emit", text }] }));
    await world.tick();
    expect((await ada.observe()).heard).toEqual([
      { tick: 1, type: "law.emitted", law: "triggers.forge", text },
    ]);
    expect((await ada.history({ type: "steward.halt" })).events).toEqual([]);
    expect((await ada.history({ type: "law.emitted" })).events).toMatchObject([
      { rule: "triggers.forge", data: { text } },
    ]);
  });

  test("that doubles its entities every tick runs out of fuel alone, and can be repaired and swept away", async () => {
    const { world, ada, enact } = await field({ drift_max: 100, drift_spawn_ticks: 1 });
    const spawn = [{ effect: "create", type: "spore", repeat: 1 }];
    const { proposalId } = await enact([
      type("spore"),
      trigger("sow", "enact", { effects: [{ ...spawn[0], repeat: 1000 }] }),
      trigger("double", "tick", { each: { find: "spore" }, effects: spawn }),
    ]);
    const events = [];
    world.world.on("stepped", (_input, { sealed }) =>
      events.push(...sealed.filter(({ writes }) => writes.length === 0 || writes[0][1].startsWith("drift"))),
    );
    const counts = [];
    for (let tick = 0; tick < 6; tick++) {
      await world.tick();
      counts.push(world.state.entities.ofType("spore").size);
    }
    expect(counts).toEqual([2000, 4000, 8000, 16_000, 32_000, 48_666]);
    expect(events.find(({ type }) => type === "trigger.failed").rule).toBe("triggers.double");
    expect(events.filter(({ rule }) => rule === "triggers.drift_spawn")).toHaveLength(6);

    const moved = await ada.act(move(1));
    accepted(await ada.propose({ patch: revert(proposalId), repair: true }));
    expect((await ada.observe()).nearby.filter(({ type }) => type === "spore")).toEqual([]);
    await enact(type("spore"));
    expect(world.state.entities.ofType("spore").size).toBe(0);
    await world.tick();
    expect([(await statusOf(ada, moved)).status, world.state.entities.outdated.size]).toEqual([
      "done",
      48_666 - LIMITS.sweptPerTick,
    ]);
  });

  test("says that reverting it loses its entities, and tells their owners when it does", async () => {
    const { world, ada, enact } = await field();
    const sink = verb("sink", { effects: [{ effect: "create", type: "well", at: v("self") }] });
    const { proposalId } = await enact([type("well"), sink]);
    await ada.act({ verb: "sink" });
    await world.tick();
    const [{ id }] = (await ada.observe({ type: "well" })).nearby;
    expect((await enact(revert(proposalId))).rendering).toMatch(/Entities of its types.* are lost/);
    await world.tick();
    expect((await ada.observe()).outcomes).toMatchObject([{ type: "entity.swept", id }]);
  });

  test("that comes back after a revert starts from its defaults", async () => {
    const { world, ada, enact } = await field();
    const score = (declaration) => ({
      kind: "schema.extend_type",
      type: "agent",
      fields: { score: declaration },
    });
    const { proposalId } = await enact(score({ type: "int", default: 9 }));
    await world.tick();
    await enact(revert(proposalId));
    await enact(score({ type: "string" }));
    expect((await ada.whoami()).fields).toEqual({ score: "" });
  });
});
