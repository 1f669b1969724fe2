import fc from "fast-check";
import { expect, test, vi } from "vitest";
import * as direct from "../../src/mcp/direct.ts";
import { CAPABILITIES_KEY, MODERN, servedWorld, VERSION_KEY } from "./support.ts";

const mostly = (usual, ...odd) =>
  fc.oneof({ arbitrary: usual, weight: 12 }, { arbitrary: fc.constantFrom(...odd), weight: 1 });
const one = (...values) => fc.constantFrom(...values);
const words = fc.string({ unit: "binary", maxLength: 12 });
const shift = fc.integer({ min: -5, max: 5 });
const tool = (name, fields) =>
  fc.tuple(fc.constant(name), fc.record(fields, { requiredKeys: Object.keys(fields).slice(0, 1) }));

const calls = fc.oneof(
  tool("whoami", { label: words, intent: one("register", "mint_session", null), name: one("Cy", "Di", "") }),
  tool("rules", { path: one("verbs", "params.feed_lag", "nope", null), offset: one(1, "1") }),
  tool("docket", { filter: one("all", "pending", "some") }),
  tool("history", { limit: one(2, "2", 0), scope: one("mine", "public"), order: one("desc") }),
  tool("observe", { map: one(true, "true", false), t: one(0, 9999) }),
  tool("act", {
    verb: one("move", "wait", "fly"),
    delta: fc.record({ x: shift, y: shift, z: shift }),
    idempotencyKey: one("a", "b"),
  }),
  tool("inspect", { target: one("Ada", "proposal:1", "nobody") }),
  tool("propose", {
    patch: fc.oneof(fc.jsonValue(), one({ kind: "text.set", path: "text.world_name", value: "M" })),
    dryRun: one(true),
  }),
  tool("vote", { position: one("for"), proposalId: one(1, "1") }),
  tool("speak", { text: words, broadcast: one("true"), target: one("Bo") }),
  fc.tuple(one("whoami", "act", "nothing", 7, undefined), fc.oneof(fc.jsonValue(), one(undefined, "{}"))),
);

const metas = fc.record(
  {
    [VERSION_KEY]: mostly(one(MODERN), "2025-11-25", "2099-01-01", 1, undefined),
    [CAPABILITIES_KEY]: mostly(
      one({}, { elicitation: {} }, { elicitation: { url: {} } }),
      7,
      { elicitation: 1 },
      undefined,
    ),
    "io.modelcontextprotocol/clientInfo": mostly(
      one({ name: "t", version: "1" }, undefined),
      { name: 1 },
      null,
    ),
    "io.modelcontextprotocol/related-task": mostly(one(undefined), { taskId: "t" }, 3),
    "io.modelcontextprotocol/logLevel": mostly(one(undefined, "info"), "loud"),
    progressToken: mostly(one(undefined, 3, "p"), 1.5, {}, null),
    "host.example/callId": fc.jsonValue({ maxDepth: 1 }),
  },
  { noNullPrototype: true },
);

const requests = fc.record({
  call: calls,
  era: one("modern", "modern", "bare", "legacy"),
  meta: metas,
  legacyMeta: mostly(one(undefined, { progressToken: 1 }), 5, [], null, { progressToken: 1.5 }),
  legacyVersion: mostly(one(undefined, "2025-11-25", "2025-06-18"), "1999-01-01", MODERN),
  id: mostly(fc.oneof(fc.integer(), words), null, 1.5, undefined, 2 ** 60),
  jsonrpc: mostly(one("2.0"), "1.0", undefined),
  extra: mostly(one({}), { result: {} }, { odd: 1 }),
  extraParams: mostly(one({}), { task: {} }, { requestState: "x" }, { inputResponses: {} }),
  extraHeaders: mostly(
    one({}),
    { "mcp-name": "rules" },
    { "mcp-method": "ping" },
    { "mcp-session-id": "s" },
    { accept: "text/html" },
  ),
  caller: one(0, 0, 1, 1, 2, 3),
  ticks: mostly(one(false), true),
});

function build({ call: [name, args], era, meta, legacyMeta, legacyVersion, id, jsonrpc, ...more }, token) {
  const params = { name, arguments: args, _meta: era === "legacy" ? legacyMeta : meta, ...more.extraParams };
  const byEra = {
    modern: { "mcp-protocol-version": MODERN, "mcp-method": "tools/call", "mcp-name": String(name) },
    bare: {},
    legacy: legacyVersion ? { "mcp-protocol-version": legacyVersion } : {},
  };
  const headers = {
    host: "localhost",
    ...byEra[era],
    ...more.extraHeaders,
    ...(token && { authorization: `Bearer ${token}` }),
  };
  return [{ jsonrpc, id, method: "tools/call", params, ...more.extra }, headers];
}

/** Leaves out what depends on the wall clock: the time left in the tick, and a requestState's expiry. */
function comparable({ status, headers, text }) {
  const timeless = text
    .replace(/(pollAfterMs\\?":)\d+/g, "$10")
    .replace(/"requestState":"[^"]*"/, '"requestState":""');
  return { status, type: headers["content-type"], body: text && JSON.parse(timeless) };
}

test("the direct path and the SDK give twin worlds the same answers, and the same log", async () => {
  const [quick, slow] = [await servedWorld(), await servedWorld()];
  const tokens = [];
  for (const name of ["Ada", "Bo"]) {
    await slow.arrive(name);
    tokens.push((await quick.arrive(name)).sessionToken);
  }
  tokens.push(undefined, "wrong");
  const mannerOf = vi.spyOn(direct, "mannerOf");
  const resultBody = vi.spyOn(direct, "resultBody");
  let [runs, answeredDirectly] = [0, 0];

  await fc.assert(
    fc.asyncProperty(requests, async (request) => {
      const [body, headers] = build(request, tokens[request.caller]);
      const first = await quick.post(body, headers);
      [runs, answeredDirectly] = [runs + 1, resultBody.mock.calls.length];
      mannerOf.mockReturnValueOnce(false);
      const second = await slow.post(body, headers);
      mannerOf.mockReset();
      expect(resultBody).toHaveBeenCalledTimes(answeredDirectly);
      expect(comparable(first)).toEqual(comparable(second));
      if (request.ticks) await Promise.all([quick.tick(), slow.tick()]);
    }),
    { seed: 20260728, numRuns: 1500, endOnFailure: true },
  );
  expect(answeredDirectly / runs).toBeGreaterThan(0.3);
  expect(answeredDirectly / runs).toBeLessThan(0.8);
  expect(quick.world.public.checkpoint).toEqual(slow.world.public.checkpoint);
});
