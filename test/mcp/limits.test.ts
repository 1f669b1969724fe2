import { expect, onTestFinished, test, vi } from "vitest";
import { rateLimits, Seats } from "../../src/mcp/limits.ts";
import { RATES } from "../../src/world/limits.ts";
import { rpc, servedWorld } from "./support.ts";

function limitsAtRest() {
  const clock = { ms: 0 };
  return { clock, ...rateLimits(() => clock.ms) };
}

/** How many times `take` succeeds before its first refusal. */
function countUntilRefused(take) {
  let count = 0;
  while (take(count) === undefined) count++;
  return count;
}

test("an identity is refused after its burst, at any address, and served again after retryAfterMs", () => {
  const { meter, clock } = limitsAtRest();
  expect(countUntilRefused((n) => meter.take(`192.0.2.${n % 2}`, "ada", 1))).toBe(400);
  expect(meter.take("192.0.2.9", "ada", 1)).toMatchObject({ code: "rate_limited", retryAfterMs: 20 });
  expect(meter.take("192.0.2.0", "bo", 1)).toBeUndefined();
  clock.ms += 20;
  expect(countUntilRefused(() => meter.take("192.0.2.0", "ada", 1))).toBe(1);
});

test("many identities share their address's allowance, and a refused call takes none of it", () => {
  const { meter } = limitsAtRest();
  for (let call = 0; call < 5000; call++) meter.take("192.0.2.1", "ada", 1);
  expect(countUntilRefused((n) => meter.take("192.0.2.1", `agent${n}`, 1))).toBe(4000 - 400);
});

test("work that took long leaves a debt", () => {
  const { meter } = limitsAtRest();
  meter.charge("192.0.2.1", "ada", 449);
  expect(meter.take("192.0.2.1", "ada", 1).retryAfterMs).toBe(1000);
});

test("an IPv6 network registers as one address", () => {
  const { admit } = limitsAtRest();
  expect(countUntilRefused((n) => admit(n % 2 ? `2001:db8::${n}` : `2001:db8:0:0:1:2:3:${n}`))).toBe(200);
  expect(admit("2001:db8::1").retryAfterMs).toBe(10_000);
  expect(admit("2001:db8:0:1::1")).toBeUndefined();
});

test("200 agents on one machine, making ten calls in each 5-second tick, are never refused", () => {
  const { meter, admit, clock } = limitsAtRest();
  const agents = Array.from({ length: 200 }, (_, n) => `agent${n}`);
  const refusals = agents.map(() => admit("192.0.2.1") ?? meter.take("192.0.2.1", null, 1));
  for (; clock.ms < 100_000; clock.ms += 5000)
    for (const agent of agents) refusals.push(meter.take("192.0.2.1", agent, 10));
  expect(refusals.filter(Boolean)).toEqual([]);
});

test("seats run out for one holder, then for all, and come back", () => {
  const seats = new Seats({ each: 1, all: 2 });
  const leave = seats.take("ada");
  expect([seats.full("ada", "waits"), seats.full("bo", "waits")]).toEqual([
    "You have 1 waits already.",
    undefined,
  ]);
  seats.take("bo");
  expect(seats.full("cy", "waits")).toBe("This world has 2 waits already.");
  leave();
  expect(seats.full("ada", "waits")).toBeUndefined();
});

/** Stops the limits' clock, so that nothing is earned back on a slow machine. */
function frozenWorld(site) {
  const frozen = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => frozen.mockRestore());
  return servedWorld(site);
}

async function acceptedOf(count, call) {
  const outcomes = [];
  for (let made = 0; made < count; made++) outcomes.push(await call(made));
  return outcomes.filter(({ code }) => code !== "rate_limited").length;
}

test.each([
  [true, 400, 80, 198],
  [false, 410, 90, 205],
])(
  "with rateLimit %s, a served world takes %i calls, %i dry runs and %i more registrations",
  async (on, ...expected) => {
    const served = await frozenWorld({ rateLimit: on });
    const [ada, bo] = [await served.arrive("Ada"), await served.arrive("Bo")];
    const patch = { kind: "text.set", path: "text.world_name", value: "M" };
    expect([
      await acceptedOf(RATES.caller.burst + 10, () => ada.whoami()),
      await acceptedOf(90, () => bo.propose({ patch, dryRun: true })),
      await acceptedOf(205, (n) => served.call("whoami", { intent: "register", name: `N${n}` })),
    ]).toEqual(expected);
  },
);

test("a forwarded address counts only behind a trusted proxy", async () => {
  for (const [trustProxy, accepted] of [
    [false, 400],
    [true, 402],
  ]) {
    const { call } = await frozenWorld({ rateLimit: true, trustProxy });
    expect(await acceptedOf(402, (n) => call("docket", {}, { "x-forwarded-for": `192.0.2.${n % 2}` }))).toBe(
      accepted,
    );
  }
});

test("a seventeenth waiting call is refused before it queues anything, even without rate limits", async () => {
  const served = await servedWorld();
  const ada = await served.arrive("Ada");
  const waiting = Array.from({ length: 16 }, () => ada.observe({ await: true }));
  await vi.waitUntil(() => served.ticker.waiting === 16, { timeout: 20_000, interval: 5 });
  expect(await ada.act({ verb: "wait", await: true })).toMatchObject({
    code: "rate_limited",
    retryAfterMs: 25_000,
  });
  expect((await ada.whoami()).intents).toEqual([]);
  await served.tick();
  expect((await Promise.all(waiting)).map(({ tick }) => tick)).toEqual(Array(16).fill(1));
});

test("requests that are not tool calls draw on the address's allowance", async () => {
  const { post } = await frozenWorld({ rateLimit: true });
  const ping = async () => (await post(rpc("ping"))).json.error?.data ?? {};
  expect(await acceptedOf(1001, ping)).toBe(1000);
});
