import { expect, onTestFinished, test, vi } from "vitest";
import { register } from "../../src/world/accounts.ts";
import { openWorld } from "../../src/world/folder.ts";
import { Ticker } from "../../src/world/ticker.ts";
import { scratchFolder, testWorld } from "../support/world.ts";

async function opened(options = {}) {
  const world = await openWorld(scratchFolder(), { create: true, ...options });
  onTestFinished(() => world.close());
  return world;
}

test("a record that cannot be written stops the world, so that no later one builds on it", async () => {
  const world = await opened();
  const failed = vi.fn();
  world.on("failed", failed);
  const fault = new RangeError("Invalid string length");
  vi.spyOn(world.sources, "entropy").mockImplementationOnce(() => {
    throw fault;
  });
  expect(() => world.submit({ kind: "register", id: "agent:0" })).toThrow(fault);
  expect(() => world.submit({ kind: "register", id: "agent:1" })).toThrow(fault);
  await expect(world.durable()).rejects.toBe(fault);
  expect(failed.mock.calls).toEqual([[fault]]);
});

test("a listener that throws cannot part a tick from the secret that the next one needs", async () => {
  const world = await opened();
  world.once("stepped", () => {
    throw new Error("a listener's bug");
  });
  expect(() => world.closeTick()).toThrow("a listener's bug");
  await expect(world.durable()).rejects.toThrow("a listener's bug");
  expect(world.public.state.clock.tick).toBe(0);
});

test("after a failed commit the clock stops, and lets go of those who wait on it", async () => {
  let isFull = false;
  const journal = async () => {
    if (isFull) throw new Error("the disk is full");
  };
  const world = await opened({ journal });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const ticker = new Ticker(world).start();
  void ticker.closed(25_000);
  isFull = true;
  register(world, "Ada");
  await expect(world.durable()).rejects.toThrow("the disk is full");
  expect([ticker.waiting, vi.getTimerCount()]).toEqual([0, 0]);
});

test("what was observed is not news again after a restart", async () => {
  const world = await testWorld({ dir: scratchFolder() });
  const [ada, bo] = await world.arriveAll("Ada", "Bo");
  await ada.speak({ text: "Once." });
  const heard = async () => (await bo.observe()).heard.map(({ text }) => text);
  expect(await heard()).toEqual(["Once."]);
  await world.restart();
  expect(await heard()).toEqual([]);
});
