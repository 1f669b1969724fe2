import { expect, onTestFinished, test, vi } from "vitest";
import { LocalWorld } from "../../src/library/local-world.ts";
import { openWorld } from "../../src/world/folder.ts";
import { Ticker } from "../../src/world/ticker.ts";
import { arrive, scratchFolder } from "../support/world.ts";

const LAPSED = new Error("lapsed");

async function ledWorld() {
  const control = { lapse: undefined, gate: undefined };
  const options = { create: true, journal: () => control.gate, lapse: () => control.lapse };
  const world = await openWorld(scratchFolder(), options);
  const local = new LocalWorld(world);
  onTestFinished(() => local.close());
  const ada = await arrive((tool, args) => local.call(tool, args), "Ada");
  return { world, ada, control };
}

test("a world whose lease has lapsed answers no read, takes no input and keeps nothing", async () => {
  const { world, ada, control } = await ledWorld();
  control.lapse = LAPSED;
  await expect(ada.whoami()).rejects.toBe(LAPSED);
  expect(() => world.closeTick()).toThrow(LAPSED);
  expect(() => world.keep("key", 1)).toThrow(LAPSED);
  expect([world.state.clock.tick, world.store.vault.get("key")]).toEqual([0, undefined]);
});

test("a read made after the lapse is not answered by a commit that began before it", async () => {
  const { ada, control } = await ledWorld();
  let open: () => void;
  control.gate = new Promise<void>((resolve) => {
    open = resolve;
  });
  const write = ada.speak({ text: "in time" });
  control.lapse = LAPSED;
  const read = ada.whoami();
  open();
  const failed = { status: "rejected", reason: LAPSED };
  expect(await Promise.allSettled([write, read])).toEqual([failed, failed]);
});

test("a tick that falls due after the lapse is neither closed nor signed", async () => {
  const { world, control } = await ledWorld();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  new Ticker(world).start();
  control.lapse = LAPSED;
  vi.advanceTimersByTime(61_000);
  expect([world.state.clock.tick, world.backlog]).toEqual([0, 0]);
});

test("a store outlives a failed world without the vault changes and bookmarks that never committed", async () => {
  const { world, ada, control } = await ledWorld();
  const { store } = world;
  control.gate = Promise.reject(LAPSED);
  control.gate.catch(() => {});
  world.keep("key", 1);
  await expect(ada.observe()).rejects.toBe(LAPSED);
  const left = () => [store.vault.get("key"), store.mailbox.bookmark(ada.id)?.period];
  expect(left()).toEqual([1, 0]);
  store.forgetUnsaved();
  expect(left()).toEqual([undefined, undefined]);
});
