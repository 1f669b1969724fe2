import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { codeBlocks } from "../package/support.ts";
import { served } from "../public/served.ts";
import { scene } from "../support/scene.ts";

test("the API page's example runs on Node, and keeps up with the world", async () => {
  const { world, people } = await scene(["Ada"], { feed_lag: 0 });
  await world.tick();
  const site = await served(world);
  const [example] = codeBlocks("docs/api.md", "js");
  const code = example.replace("http://localhost:8787", site.url);
  const child = spawn(process.execPath, ["--input-type=module", "-e", code], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  const printed = createInterface(child.stdout)[Symbol.asyncIterator]();
  await expect.poll(() => site.requests.at(-1), { timeout: 60_000 }).toMatch(/^\/feed/);

  await people[0].act({ verb: "mark", text: "Here." });
  await world.tick();
  const { entities } = await site.json("/state");
  expect(entities.map(({ type }) => type)).toContain("mark");
  expect((await printed.next()).value).toBe(`${entities.length} entities as of tick 1`);
});
