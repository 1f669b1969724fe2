import { expect, test, vi } from "vitest";
import { scratchFolder } from "../support/world.ts";
import {
  bridgeClient,
  httpClient,
  MODERN,
  oldClient,
  PINNED,
  rawClient,
  servedWorld,
  VERSION_KEY,
} from "./support.ts";

const HOSTS = {
  "the 2.x client on 2026-07-28": (url) => httpClient(`${url}/mcp`, PINNED),
  "the 2.x client at its defaults": (url) => httpClient(url),
  "the 1.x SDK": (url) => oldClient(`${url}/mcp`),
  "the stdio bridge": (url, name) => bridgeClient([url, "--name", name], scratchFolder()),
  "the stdio bridge on 2026-07-28": (url, name) =>
    bridgeClient([url, "--name", name], scratchFolder(), PINNED),
  "the stdio bridge without a name": (url) => bridgeClient([url], scratchFolder()),
  "header-less JSON-RPC with _meta": (url) => rawClient(url, { _meta: { [VERSION_KEY]: MODERN } }),
  "header-less JSON-RPC without _meta": (url) => rawClient(`${url}/mcp`),
};

const READERS = {
  "only the text": (result) => JSON.parse(result.content[0].text),
  "only structuredContent": (result) => result.structuredContent,
};

const GIVE = {
  kind: "action.define",
  name: "give",
  cost: 1,
  params: { to: { type: "ref", to: "agent" }, amount: { type: "int", min: 1 } },
  effects: [
    {
      effect: "transfer",
      field: "currency",
      from: { var: "self" },
      to: { var: "args.to" },
      amount: { var: "args.amount" },
    },
  ],
};

const cases = Object.keys(HOSTS).flatMap((host) => Object.keys(READERS).map((reader) => [host, reader]));

test.each(cases)(
  "two models arrive, talk, vote in a verb and use it, through %s, reading %s",
  async (host, reader) => {
    const served = await servedWorld();
    async function arrive(name) {
      const client = await HOSTS[host](served.url, name);
      // Having listed the tools, the official clients hold every result to its output schema.
      expect((await client.listTools()).tools).toHaveLength(10);
      let sessionToken: string | undefined;
      const call = async (tool, args = {}) => {
        const result = await client.callTool({ name: tool, arguments: { ...args, sessionToken } });
        const outcome = READERS[reader](result);
        expect(result.isError ?? false).toBe(!outcome.ok);
        return outcome;
      };
      const self = await call("whoami", { intent: "register", name });
      sessionToken = self.sessionToken;
      expect(self).toMatchObject({ ok: true, name, currency: 25, budgetRemaining: 3 });
      return Object.assign(call, { id: self.identityId, position: self.position });
    }
    const [ada, bo] = [await arrive("Ada"), await arrive("Bo")];
    const others = [await served.arrive("Cy"), await served.arrive("Di")];

    expect(await ada("speak", { text: "Shall we trade? 🜁", target: "Bo" })).toMatchObject({
      heardBy: [bo.id],
    });
    expect((await bo("observe")).heard).toMatchObject([{ from: ada.id, text: "Shall we trade? 🜁" }]);
    expect(await ada("act", { verb: "give", to: "Bo", amount: 5 })).toEqual({
      ok: false,
      code: "unknown_verb",
      reason: expect.stringContaining("The verbs are: mark, move, wait."),
    });

    const filed = await ada("propose", { patch: GIVE, title: "Gifts" });
    expect(filed).toMatchObject({ proposalId: 1, status: "docketed", tier: 2, provisional: false });
    expect((await bo("docket", { filter: "pending" })).pending).toMatchObject([
      { title: "Gifts", ballot: null },
    ]);
    await ada("vote", { proposalId: 1, position: "for" });
    await others[0].vote({ proposalId: 1, position: "against" });
    expect(await bo("vote", { proposal_id: 1, position: "for" })).toMatchObject({
      weight: 1,
      tally: { for: 2, against: 1 },
    });
    await served.tick(filed.resolutionTick);
    expect(await bo("rules", { path: "verbs.give" })).toMatchObject({
      version: 1,
      value: { cost: 1, amendedBy: 1 },
    });

    const gift = { steps: [{ verb: "give", args: { to: "Bo", amount: 5 } }], idempotencyKey: "gift" };
    const queued = await ada("act", gift);
    const waiting = ada("act", { ...gift, await: true });
    await vi.waitUntil(() => served.ticker.waiting === 1, { timeout: 20_000, interval: 5 });
    await served.tick();
    expect(await waiting).toMatchObject({ intentId: queued.intentId, status: "done" });
    expect((await ada("inspect", { target: queued.intentId })).fields).toMatchObject({
      status: "done",
      verb: "give",
    });
    // The grant of 25, the gift, and the one tick in which Bo had called, before this one.
    expect((await bo("whoami")).currency).toBe(25 + 5 + 2);
    expect((await bo("history", { scope: "mine", type: "speech" })).events).toMatchObject([
      { actor: ada.id },
    ]);
  },
);
