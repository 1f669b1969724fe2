import { describe, expect, test, vi } from "vitest";
import { connect } from "../support/client.ts";
import { CAPABILITIES_KEY, MODERN, meta, rpc, send, servedWorld, VERSION_KEY } from "./support.ts";

const headersFor = (method, name = undefined) => ({
  "mcp-protocol-version": MODERN,
  "mcp-method": method,
  ...(name && { "mcp-name": name }),
});
const RULES = headersFor("tools/call", "rules");
const rules = (more = {}) => rpc("tools/call", { name: "rules", _meta: meta(), ...more });
const { "mcp-name": _name, ...NAMELESS } = RULES;
const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

describe("a request that is wrong", () => {
  // biome-ignore format: one case a line
  const CASES = [
    ["a missing Mcp-Name", rules(), NAMELESS, 400, -32020],
    ["a different Mcp-Name", rules(), { ...RULES, "mcp-name": "docket" }, 400, -32020],
    ["a different Mcp-Method", rules(), { ...RULES, "mcp-method": "tools/list" }, 400, -32020],
    ["only one of the three headers", rules(), { "mcp-name": "rules" }, 400, -32020],
    ["an unsupported version", rules({ _meta: { ...meta(), [VERSION_KEY]: "2099-01-01" } }), {}, 400, -32022],
    ["headers, and no capabilities", rules({ _meta: { [VERSION_KEY]: MODERN } }), RULES, 400, -32602],
    ["headers, and no _meta", rpc("tools/call", { name: "rules" }), RULES, 400, -32602],
    ["capabilities that are not an object", rules({ _meta: { ...meta(), [CAPABILITIES_KEY]: 7 } }), RULES, 400, -32602],
    ["a body that is not JSON", "{nope", {}, 400, -32700],
    ["an empty body", "", {}, 400, -32700],
    ["a body that is not UTF-8", Buffer.from('{"a":"caf\xe9"}', "latin1"), {}, 400, -32700],
    ["a body that is not a request", { hello: 1 }, {}, 400, -32600],
    ["a batch", [rules()], {}, 400, -32600],
    ["a batch in the older era", [rpc("ping")], {}, 400, -32600],
    ["_meta nested 100,000 deep", `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":${nested(100_000)}}}`, {}, 400, -32600],
    ["an unknown method", rpc("no/such", { _meta: meta() }), headersFor("no/such"), 404, -32601],
    ["an unknown tool", rules({ name: "rulez" }), {}, 200, -32602],
    ["an unknown tool with a name that no header can hold", rules({ name: "правила\n" }), {}, 200, -32602],
    ["a forged requestState", rules({ name: "whoami", requestState: "v1.e30.AAAA" }), {}, 200, -32602],
    ["a form's content type", rules(), { "content-type": "application/x-www-form-urlencoded" }, 415, -32600],
    ["a body of over a megabyte", rules({ arguments: { path: "x".repeat(2 ** 20) } }), {}, 413, -32600],
  ];
  test.each(CASES)("is refused for %s", async (_what, body, headers, status, code) => {
    const served = await servedWorld();
    const answer = await served.post(body, headers);
    expect([answer.status, answer.json.error.code]).toEqual([status, code]);
  });

  test("is told the nearest tool, or that it has named a verb", async () => {
    const { post } = await servedWorld();
    const message = async (name) => (await post(rules({ name }))).json.error.message;
    expect(await message("rulez")).toContain("Did you mean `rules`?");
    expect(await message("move")).toContain('call act {verb: "move"}');
  });

  test("is refused as a result if only its arguments are too deep, on either path", async () => {
    const { post } = await servedWorld();
    for (const odd of ["", '"odd":1,']) {
      const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{${odd}"name":"propose","arguments":{"patch":${nested(100_000)}}}}`;
      expect((await post(body)).json.result.structuredContent.reason).toBe(
        "A value is nested more than 128 deep.",
      );
    }
  });
});

describe("both eras", () => {
  test.each(["2025-11-25", "2025-06-18"])(
    "%s is served in JSON and without a session, whatever is accepted",
    async (version) => {
      const { post } = await servedWorld();
      for (const accept of [
        {},
        { accept: "application/json" },
        { accept: "application/json, text/event-stream" },
      ]) {
        const hello = {
          protocolVersion: version,
          capabilities: {},
          clientInfo: { name: "old", version: "1" },
        };
        const { json, headers } = await post(rpc("initialize", hello), accept);
        expect(json.result).toMatchObject({
          protocolVersion: version,
          capabilities: { tools: { listChanged: false } },
        });
        expect(headers["mcp-session-id"]).toBeUndefined();
        const later = { ...accept, "mcp-protocol-version": version };
        expect((await post({ jsonrpc: "2.0", method: "notifications/initialized" }, later)).status).toBe(202);
        expect((await post(rpc("tools/list", { cursor: null }), later)).json.result.tools).toHaveLength(10);
      }
    },
  );

  test("2026-07-28 gives discovery, lists and reads their result type and cache hints", async () => {
    const { post } = await servedWorld();
    for (const method of ["server/discover", "tools/list", "resources/list", "resources/read"]) {
      const { json } = await post(rpc(method, { uri: "agora://rules", _meta: meta() }));
      expect(json.result).toMatchObject({ resultType: "complete", ttlMs: 0, cacheScope: "private" });
    }
  });

  test("a body saved with a BOM and CRLF is read like any other", async () => {
    const { post } = await servedWorld();
    const saved = `\ufeff${JSON.stringify(rules(), null, 2).replaceAll("\n", "\r\n")}`;
    expect((await post(saved, { "content-type": "application/json; charset=utf-8" })).json).toEqual(
      (await post(rules())).json,
    );
  });

  test("nothing invites a host to start OAuth or to open a stream", async () => {
    const { url, post } = await servedWorld();
    const refused = await post(rules(), { authorization: "Bearer wrong" });
    expect([refused.status, refused.json.result.isError]).toEqual([200, true]);
    const status = async (path, method = "GET") =>
      (await send(url + path, { method, headers: { accept: "application/json, text/event-stream" } })).status;
    expect(await status("/.well-known/oauth-protected-resource")).toBe(404);
    expect(await status("/.well-known/oauth-authorization-server")).toBe(404);
    expect([await status("/mcp"), await status("/"), await status("/mcp", "DELETE")]).toEqual([
      405, 405, 405,
    ]);
  });
});

describe("Origin and Host", () => {
  const PUBLIC = { publicUrl: "https://agora.example", allowOrigins: ["https://app.example"] };
  // biome-ignore format: one case a line
  const CASES = [
    [{}, { host: "localhost:8787" }, 200],
    [{}, { host: "192.0.2.7:8787", origin: "http://192.0.2.7:8787" }, 200],
    [{}, { host: "[2001:db8::7]:8787" }, 200],
    [{}, { origin: "http://localhost:6274" }, 200],
    [{}, { host: "evil.example" }, "--public-url"],
    [{}, { host: "127.0.0.1.evil.example" }, "--public-url"],
    [{}, { host: "evil.example@127.0.0.1" }, "--public-url"],
    [{ trustProxy: true }, { host: "evil.example", "x-forwarded-host": "localhost" }, "--public-url"],
    [{}, { origin: "https://evil.example" }, "--allow-origin"],
    [{}, { origin: "null" }, "--allow-origin"],
    [{}, { host: "192.0.2.7:8787", origin: "http://192.0.2.7:9999" }, "--allow-origin"],
    [PUBLIC, { host: "Agora.Example", origin: "https://agora.example" }, 200],
    [PUBLIC, { origin: "https://app.example" }, 200],
    [PUBLIC, { origin: "https://app.example:444" }, "--allow-origin"],
    [PUBLIC, { origin: "http://agora.example" }, "--allow-origin"],
  ];
  test.each(CASES)("a world served with %j answers %j with %s", async (site, headers, expected) => {
    const { status, json } = await (await servedWorld(site)).post(rules(), headers);
    expect(status).toBe(expected === 200 ? 200 : 403);
    expect(json.error?.message ?? 200).toEqual(expected === 200 ? 200 : expect.stringContaining(expected));
  });

  test("an allowed page passes its preflight and can read the answer on either path, and no other page can", async () => {
    const { url, post } = await servedWorld(PUBLIC);
    const origin = "https://app.example";
    const preflight = (from) =>
      send(`${url}/mcp`, {
        method: "OPTIONS",
        headers: { origin: from, "access-control-request-method": "POST" },
      });
    for (const answer of [
      await preflight(origin),
      await post(rules(), { origin }),
      await post(rpc("tools/list"), { origin }),
    ])
      expect(answer.headers["access-control-allow-origin"]).toBe(origin);
    expect((await preflight("https://evil.example")).headers["access-control-allow-origin"]).toBeUndefined();
  });

  test.each([
    [{}, { host: "192.0.2.7:8787" }, "http://192.0.2.7:8787"],
    [{}, { host: "localhost", "x-forwarded-host": "evil.example" }, "http://localhost"],
    [PUBLIC, { host: "localhost" }, "https://agora.example"],
    [
      { trustProxy: true },
      { "x-forwarded-host": "agora.example", "x-forwarded-proto": "https" },
      "https://agora.example",
    ],
  ])("a receipt from a world served with %j, asked with %j, names %s", async (site, headers, origin) => {
    const { call } = await servedWorld(site);
    expect((await call("whoami", { intent: "register" }, headers)).connection.url).toBe(`${origin}/mcp`);
  });
});

describe("first contact", () => {
  const asking = (more = {}) =>
    rpc("tools/call", { name: "whoami", _meta: meta({ elicitation: {} }), ...more });

  test("a host that fills forms registers in one whoami, and is named in the next", async () => {
    const { url } = await servedWorld();
    const { call } = await connect(url, { answer: (field) => (field === "intent" ? "register" : "Ada") });
    const { sessionToken, name, recoveryCodes } = await call("whoami");
    expect([name, recoveryCodes.length]).toEqual([null, 10]);
    expect(await call("whoami", { sessionToken })).toMatchObject({ name: "Ada", founder: true });
  });

  test("the question commits nothing, a bare string answers it, and its state registers once", async () => {
    const { post, world } = await servedWorld();
    const { seq } = world.public;
    const { resultType, requestState } = (await post(asking())).json.result;
    expect([resultType, world.public.seq]).toEqual(["input_required", seq]);
    const retry = asking({ requestState, inputResponses: { intent: "register" } });
    const answers = await Promise.all([post(retry), post(retry)]);
    expect(answers.map(({ json }) => json.result.structuredContent.code).sort()).toEqual([
      "already_registered",
      undefined,
    ]);
    expect(world.state.tables.identities.size).toBe(1);
  });

  test.each(["decline", "cancel"])(
    "a host that chooses to %s is told the way in by arguments",
    async (action) => {
      const { post, world } = await servedWorld();
      const { requestState } = (await post(asking())).json.result;
      const { result } = (await post(asking({ requestState, inputResponses: { intent: { action } } }))).json;
      expect(result.isError).toBeUndefined();
      expect(result.structuredContent.note).toContain('whoami {intent: "register", name:');
      expect(world.state.tables.identities.size).toBe(0);
    },
  );

  test.each([{}, { elicitation: { url: {} } }])(
    "a host with the capabilities %j is not asked",
    async (capabilities) => {
      const { post } = await servedWorld();
      expect(
        (await post(asking({ _meta: meta(capabilities) }))).json.result.structuredContent.registered,
      ).toBe(false);
    },
  );

  test("a token in the header stays out of the answer, and an empty argument does not override it", async () => {
    const served = await servedWorld();
    const { sessionToken } = await served.arrive("Ada");
    for (const authorization of [`Bearer ${sessionToken}`, `bearer  ${sessionToken}`, sessionToken]) {
      const self = await served.call("whoami", { sessionToken: "" }, { authorization });
      expect(self.name).toBe("Ada");
      expect(JSON.stringify(self)).not.toContain(sessionToken);
    }
  });
});

describe("when something fails", () => {
  test.each([{}, { odd: 1 }])("a bug shows the client nothing, and the world goes on (%j)", async (odd) => {
    const served = await servedWorld();
    vi.spyOn(served.world.public, "events").mockImplementationOnce(() => {
      throw new Error("/srv/secret is broken");
    });
    const { json, text } = await served.post(rules({ name: "history", ...odd }));
    expect(json.error.code).toBe(-32603);
    expect(text).not.toContain("secret");
    expect((await served.call("history")).ok).toBe(true);
  });

  test.each([{}, { odd: 1 }])(
    "a failed commit is never answered as a success, nor is its retry (%j)",
    async (odd) => {
      let isFull = false;
      const served = await servedWorld({
        journal: async () => (isFull ? Promise.reject(new Error("ENOSPC")) : undefined),
      });
      const { sessionToken } = await served.arrive("Ada");
      isFull = true;
      const act = rules({
        name: "act",
        arguments: { verb: "wait", idempotencyKey: "k", sessionToken },
        ...odd,
      });
      for (const { json, text } of [await served.post(act), await served.post(act)]) {
        expect([json.result, json.error.code]).toEqual([undefined, -32603]);
        expect(text).not.toContain("ENOSPC");
      }
    },
  );

  test("what a host stopped waiting for is still new to its next observe", async () => {
    const served = await servedWorld();
    const [ada, bo] = [await served.arrive("Ada"), await served.arrive("Bo")];
    const giveUp = new AbortController();
    const body = rpc("tools/call", {
      name: "observe",
      arguments: { await: true, sessionToken: bo.sessionToken },
    });
    const abandoned = send(served.url, { body, signal: giveUp.signal }).catch((error) => error.name);
    await vi.waitUntil(() => served.ticker.waiting === 1, { timeout: 20_000, interval: 5 });
    giveUp.abort();
    expect(await abandoned).toBe("AbortError");
    await ada.speak({ text: "Are you there?" });
    await served.tick();
    expect((await bo.observe()).heard).toMatchObject([{ text: "Are you there?" }]);
  });

  test("a call that is waiting when the server stops still gets its receipt", async () => {
    const served = await servedWorld();
    const { sessionToken } = await served.arrive("Ada");
    const waiting = served.post(
      rules({ name: "act", arguments: { verb: "wait", await: true, sessionToken }, odd: 1 }),
    );
    await vi.waitUntil(() => served.ticker.waiting === 1, { timeout: 20_000, interval: 5 });
    await served.close();
    expect((await waiting).json.result.structuredContent).toMatchObject({ ok: true, status: "queued" });
  });
});
