/** Whatever is sent, the answer is no fault of the server's, and the log still verifies. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/law/limits.ts";
import { verifyUrl } from "../../src/verify/verify.ts";
import { meta, rpc, send, servedWorld } from "../mcp/support.ts";
import { accepted } from "../support/world.ts";

/** `FUZZ=20 npx vitest run test/reliability/fuzz` goes twenty times as far. */
const runs = (count) => ({
  seed: Number(process.env.FUZZ ?? 1),
  numRuns: count * Number(process.env.FUZZ ?? 1),
});
const GENESIS = { params: { feed_lag: 0 } };
const INTERNAL_ERROR = -32603;

const ODD = [
  ...[
    "",
    " ",
    "__proto__",
    "constructor",
    "toString",
    "\0",
    "\ud800",
    "a\udfffb",
    "\u202e",
    "\r\n\r\ndata: x",
    "%",
    "..",
  ],
  ...[
    "-1",
    "1e400",
    "9007199254740993",
    "0x10",
    "NaN",
    "null",
    "{}",
    "[]",
    "x".repeat(3000),
    "語".repeat(700),
  ],
  ...[
    "Ada",
    "Bo",
    "move",
    "mark",
    "wait",
    "steward",
    "proposal:1",
    "warden:",
    "ANCHOR:",
    "verbs.__proto__",
    "1,1,1",
  ],
];
const texts = fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...ODD) }, fc.string({ unit: "binary" }));
const numbers = fc.oneof(
  fc.integer({ min: -2, max: 9 }),
  fc.constantFrom(2 ** 31, 2 ** 53 - 1, 2 ** 53, -(2 ** 63), 1e308, 0.5),
);
const anything = fc.oneof(
  texts,
  numbers,
  fc.jsonValue({ maxDepth: 2 }),
  fc.dictionary(texts, texts, { maxKeys: 2 }),
);

/** Mostly of the type that a schema asks for, so that calls get past the first check. */
function near({ type, enum: choices, properties = {}, items = {} }) {
  const fitting = {
    string: () => (choices ? fc.constantFrom(...choices) : texts),
    integer: () => numbers,
    boolean: () => fc.boolean(),
    array: () => fc.array(near(items), { maxLength: 3 }),
    object: () => {
      const names = Object.keys(properties).filter((name) => !["sessionToken", "await"].includes(name));
      const some = fc.subarray(names, { maxLength: Math.min(3, names.length) });
      return some.chain((chosen) =>
        fc.record(Object.fromEntries(chosen.map((name) => [name, near(properties[name])]))),
      );
    },
  }[type];
  return fitting ? fc.oneof({ weight: 6, arbitrary: fitting() }, anything) : anything;
}

async function inhabited() {
  const served = await servedWorld({ genesis: GENESIS });
  const [ada, bo] = [await served.arrive("Ada"), await served.arrive("Bo")];
  accepted(await ada.propose({ patch: { kind: "text.set", path: "text.world_name", value: "Babel" } }));
  await served.tick(2);
  return { served, ada, bo, get: (path) => send(served.url + path, { method: "GET" }) };
}

function expectNoFault({ status, json, text }) {
  expect(status, text).toBeLessThan(500);
  expect(json?.error?.code, text).not.toBe(INTERNAL_ERROR);
}

test("every tool answers any arguments with a result or a refusal", async () => {
  const { served, ada } = await inhabited();
  const needs = {
    act: { verb: "wait" },
    propose: { patch: { kind: "text.set", path: "text.world_name", value: "Eden" }, dryRun: true },
    speak: { text: "Hi." },
    inspect: { target: "Bo" },
    vote: { proposalId: 1, position: "for" },
  };
  const calls = (await served.listTools()).map(({ name, inputSchema }) =>
    fc
      .tuple(near(inputSchema), fc.boolean())
      .map(([args, isBased]) => ({ name, arguments: isBased ? { ...needs[name], ...args } : args })),
  );
  const answers = new Set();
  await fc.assert(
    fc.asyncProperty(fc.oneof(...calls), fc.nat(19), async (call, roll) => {
      const headers = roll === 1 ? {} : { authorization: `Bearer ${ada.sessionToken}` };
      const answer = await served.post(rpc("tools/call", call), headers);
      expectNoFault(answer);
      if (answer.json.result.structuredContent.ok) answers.add(call.name);
      if (roll === 0) await served.tick();
    }),
    runs(600),
  );
  // All but `vote`, which needs a quorum, were reached behind their checks.
  expect(answers.size).toBe(9);
  await served.tick();
  await verifyUrl(served.url);
  expect(Object.keys(Object.prototype)).toEqual([]);
});

test("the endpoint answers any message, in either era, and any bytes", async () => {
  const { served } = await inhabited();
  const or = (...usual) => fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...usual) }, anything);
  const params = fc.record(
    {
      name: or("whoami", "rules"),
      uri: or("agora://rules", "agora://me/changes"),
      arguments: or({}),
      _meta: or(meta(), meta({ elicitation: {} })),
      requestState: anything,
      inputResponses: anything,
      cursor: anything,
      protocolVersion: or("2025-11-25"),
    },
    { requiredKeys: [] },
  );
  const method = or(
    "tools/call",
    "tools/list",
    "resources/read",
    "resources/list",
    "server/discover",
    "initialize",
    "ping",
  );
  const messages = fc.record({
    jsonrpc: or("2.0"),
    id: or(1),
    method,
    params: fc.oneof({ weight: 4, arbitrary: params }, anything),
  });
  const bodies = fc.oneof(
    { weight: 6, arbitrary: messages.map((message) => JSON.stringify(message)) },
    fc.json(),
    fc.uint8Array().map(Buffer.from),
  );
  await fc.assert(
    fc.asyncProperty(bodies, async (body) => expectNoFault(await served.post(body))),
    runs(300),
  );
});

test("every GET answers any path and query", async () => {
  const { served, get } = await inhabited();
  const encoded = fc.oneof(numbers, texts).map((value) => encodeURIComponent(String(value).toWellFormed()));
  const values = fc.oneof(
    { weight: 9, arbitrary: encoded },
    fc.constantFrom("%", "%ff", "%ed%a0%80", "1&limit=2", "%2e%2e%2f"),
  );
  const { paths } = (await get("/openapi.json")).json;
  const others = ["/", "/{any}", "/assets/{file}", "/llms.txt", "/mcp"].map((path) => [path, { get: {} }]);
  for (const [route, { get: described }] of [...Object.entries(paths), ...others]) {
    const names = (described.parameters ?? []).filter((one) => one.in === "query").map(({ name }) => name);
    const queries = fc.array(fc.tuple(fc.constantFrom(...names, ...names, "__proto__"), values), {
      maxLength: 3,
    });
    await fc.assert(
      fc.asyncProperty(values, queries, async (value, query) => {
        const path = `${route.replace(/\{\w+\}/, value)}?${query.map((pair) => pair.join("=")).join("&")}`;
        const { status, body } = await fetch(served.url + path, { redirect: "manual" });
        await body?.cancel();
        expect(status, path).toBeLessThan(500);
      }),
      runs(5 + 5 * names.length),
    );
  }
  expect([(await get("/%")).status, (await get("//")).status]).toEqual([400, 404]);
});

test("a null body, a bottomless id, huge integers and half a surrogate pair are each refused with the cause", async () => {
  const { served, ada } = await inhabited();
  const deep = `{"jsonrpc":"2.0","method":"ping","id":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
  expect([await served.post("null"), await served.post(deep)]).toMatchObject([
    { status: 400, json: { error: { message: expect.stringContaining("one JSON-RPC request") } } },
    { status: 400, json: { id: null, error: { message: expect.stringContaining("more than 128 deep") } } },
  ]);
  const { seq } = (await ada.whoami()) && served.world.public;
  const refusals = [
    await ada.act({ verb: "move", delta: { x: 2 ** 53 + 2, y: 0, z: 0 } }),
    await ada.speak({ text: "\ud83d" }),
    await ada.speak({ text: "x".repeat(900_000) }),
    await ada.act(JSON.parse('{"verb":"wait","__proto__":{"dryRun":true}}')),
    await ada.act({ verb: "__proto__" }),
  ];
  expect(refusals.map(({ reason }) => reason)).toEqual(
    ["delta", "surrogate", "2000", "__proto__", "__proto__"].map((cause) => expect.stringContaining(cause)),
  );
  expect(Math.max(...refusals.map(({ reason }) => reason.length))).toBeLessThan(500);
  expect(served.world.public.seq).toBe(seq);
});

test("__proto__ is a name like any other", async () => {
  const { served, ada, get } = await inhabited();
  const { id } = await served.arrive("__proto__");
  await served.tick();
  accepted(await ada.speak({ text: "Hello.", target: "__proto__" }));
  expect((await get("/identities/__proto__")).text).toContain(id);
  expect((await served.call("whoami", { intent: "register", name: "__PROTO__" })).code).toBe("name_taken");
  await verifyUrl(served.url);
});

test("text in any script arrives unchanged, and forges neither a line of narration nor a frame", async () => {
  const { served, ada, bo } = await inhabited();
  const FORGED = "FORGED";
  const breaks = [
    "\n",
    "\r",
    "\r\n\r\n",
    "\u2028",
    "\u2029",
    "\u0085",
    "\v",
    "\f",
    "\x1b[2K",
    "\u202e",
    '"\n',
  ];
  const hostile = breaks.map((gap) => `${gap}data: ${FORGED}`).join("");
  const ordinary = [
    "naïve 👩🏽‍🚀 日本語 עברית می‌خواهم हिन्दी e\u0301",
    ...fc
      .sample(fc.string({ unit: "grapheme", minLength: 1 }), runs(1).seed + 8)
      .slice(0, 16)
      .map((text) => `a${text}z`),
  ];
  const said = [hostile, ...ordinary];
  for (const text of said) accepted(await ada.speak({ text }));
  expect((await bo.observe()).heard.map(({ text }) => text)).toEqual(said);
  accepted(await ada.act({ verb: "mark", text: hostile }));
  await served.tick();

  const { narration, mark } = await ada.observe();
  expect(JSON.stringify(mark)).toContain(JSON.stringify(hostile));
  expect(
    narration.split(/[\n\r\v\f\u0085\u2028\u2029]/).filter((line) => line.includes(FORGED)),
  ).toHaveLength(1);
  expect(narration.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);

  const { cursor } = served.world.public;
  let stream = "";
  for await (const text of (await fetch(`${served.url}/feed?after=0`)).body.pipeThrough(
    new TextDecoderStream(),
  )) {
    stream += text;
    if (stream.includes(`id: ${cursor}@`) && stream.endsWith("\n\n")) break;
  }
  const data = stream.split(/\r\n?|\n/).filter((line) => line.startsWith("data: "));
  const events = data.map((line) => JSON.parse(line.slice("data: ".length))).filter(({ id }) => id);
  expect(events).toHaveLength(cursor);
  expect(events.filter(({ type }) => type === "speech").map(({ data }) => data.text)).toEqual(said);
});

test("5,000 free waits in a tick queue only as many as one identity may", async () => {
  const { served, ada } = await inhabited();
  const codes = [];
  const waitOften = async () => {
    for (let count = 0; count < 500; count++) codes.push((await ada.act({ verb: "wait" })).code);
  };
  await Promise.all(Array.from({ length: 10 }, waitOften));
  expect(new Set(codes)).toEqual(new Set([undefined, "too_many_intents"]));
  expect(codes.filter((code) => code === undefined)).toHaveLength(LIMITS.intentsPerTick);
  await served.tick();
  accepted(await ada.act({ verb: "wait" }));
});

test("of those who race for one recovery code, or for one name, exactly one wins", async () => {
  const { served, ada } = await inhabited();
  const race = async (args) => {
    const outcomes = await Promise.all(Array.from({ length: 8 }, () => served.call("whoami", args)));
    return outcomes.map(({ code = "won" }) => code).sort();
  };
  expect(await race({ intent: "recover", recoveryCode: ada.grant.recoveryCodes[0] })).toEqual([
    ...Array(7).fill("bad_recovery_code"),
    "won",
  ]);
  expect(await race({ intent: "register", name: "Cy" })).toEqual([...Array(7).fill("name_taken"), "won"]);
  expect(served.world.state.tables.identities.size).toBe(3);
});
