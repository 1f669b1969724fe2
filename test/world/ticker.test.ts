import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Ticker } from "../../src/world/ticker.ts";
import { setParam } from "../support/laws.ts";
import { accepted, testWorld } from "../support/world.ts";

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => vi.useRealTimers());

async function running(options = {}) {
  const world = await testWorld();
  const ticker = new Ticker(world.world, options).start();
  const after = (seconds) => {
    vi.advanceTimersByTime(seconds * 1000);
    return world.state.clock.tick;
  };
  return { world, ticker, after };
}

test("a world that nobody calls lies dormant, and gives whoever wakes it a whole tick", async () => {
  const { world, ticker, after } = await running();
  expect(after(610)).toBe(0);
  const ada = await world.arrive("Ada");
  expect([after(59), ticker.remainingMs, after(1), after(600)]).toEqual([0, 1000, 1, 1]);
  await ada.whoami();
  expect([after(59), after(1)]).toEqual([1, 2]);
});

test("a change to tick_seconds takes effect while the world runs", async () => {
  const { world, after } = await running();
  const ada = await world.arrive("Ada");
  after(2);
  accepted(await ada.propose({ patch: setParam("tick_seconds", 5) }));
  expect([after(2), after(1)]).toEqual([0, 1]);
  await ada.whoami();
  expect([after(4), after(1)]).toEqual([1, 2]);
});

test("--tick-ms sets the wall clock, and leaves the law as it is", async () => {
  const { world, after } = await running({ tickMs: 2000 });
  await world.arrive("Ada");
  expect([after(1), after(1), world.state.law.params.tick_seconds]).toEqual([0, 1, 60]);
});

test("a jump in the wall clock, either way, neither hurries a tick nor delays it", async () => {
  vi.useRealTimers().useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance", "Date"] });
  const { world, after } = await running();
  const ada = await world.arrive("Ada");
  for (const [tick, days] of [365, -730].entries()) {
    vi.setSystemTime(Date.now() + days * 86_400_000);
    await ada.whoami();
    expect([after(59), after(1)]).toEqual([tick, tick + 1]);
  }
});
