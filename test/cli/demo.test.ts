import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { reader } from "../public/served.ts";
import { agora, start } from "../support/command.ts";
import { scratchFolder } from "../support/world.ts";

test("the demo plays its whole script without a refusal, verifies, and leaves nothing behind", async () => {
  const temporary = scratchFolder();
  const env = { ...process.env, TMPDIR: temporary };
  const demo = await start(["demo", "--port", "0", "--tick-ms", "1"], { env });
  const { json, all } = reader(demo.url);
  await expect
    .poll(async () => (await json("/pulse")).tick, { timeout: 280_000, interval: 200 })
    .toBeGreaterThan(108);
  expect(readdirSync(temporary)).toHaveLength(1);

  const names = (await all("/identities", "identities")).map(({ name }) => name);
  expect(names.filter((name) => name.endsWith(".script"))).toHaveLength(12);
  const proposals = await Promise.all(
    Array.from({ length: 12 }, (_, index) => json(`/proposals/${index + 1}`)),
  );
  expect(proposals.map(({ title, status }) => `${status}: ${title}`)).toEqual([
    "applied: Name the world",
    "applied: Name three places",
    "applied: The Mining Act",
    "failed: Rename a cairn after Egon",
    "applied: The Market Act",
    "applied: Name the far places",
    "reverted: The Privacy Act",
    "applied: Repeal the Privacy Act",
    "failed: Raise everybody's income",
    "reverted: Let the Drift multiply",
    "failed: Abolish long strides",
    "applied: Enough Drift",
  ]);
  const acts = await all("/events?types=intent.done&limit=1000");
  expect([...new Set(acts.map(({ data }) => data.verb))].sort()).toEqual([
    "buy",
    "mark",
    "mine",
    "move",
    "offer",
  ]);

  // It is worth watching within 15 ticks, which are seconds unless told otherwise.
  const early = await json("/state/14");
  expect([early.version, early.registry.text.world_name]).toEqual([3, "The Rehearsal"]);
  expect((await agora(["verify", demo.url])).code).toBe(0);

  expect(await demo.stop("SIGINT")).toBe(0);
  expect(demo.output()).not.toContain("refused");
  expect(readdirSync(temporary)).toEqual([]);
}, 300_000);

test("a visitor to the demo is rate-limited, though its cast is not", async () => {
  const demo = await start(["demo", "--port", "0"], { env: { ...process.env, TMPDIR: scratchFolder() } });
  expect((await reader(demo.url).get("/health")).headers.get("x-ratelimit-limit")).toBe("1000");
});
