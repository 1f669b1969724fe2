/** An operator's slips, and what the commands say that keeps them from doing harm. */
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { agora, serve, start } from "../support/command.ts";
import { failure, json, output, playedFolder } from "./support.ts";

function hamlet() {
  return playedFolder({ feed_lag: 1 }, async (world) => {
    await world.register("Ada");
    await world.tick(3);
  });
}

test("git finds nothing to commit in a world, a backup, a fork or a mirror, which knows that it is served", async () => {
  const { home, dir, beside } = await hamlet();
  await output("backup", dir, beside("backup"));
  await output("fork", dir, beside("fork"));
  const mirror = await start(["mirror", (await serve(dir)).url, beside("mirror"), "--port", "0"]);
  const git = (...args) => execFileSync("git", args, { cwd: home, encoding: "utf8" });
  git("init", "-q");
  expect(git("status", "--porcelain")).toBe("");
  expect(await output("steward", "status", beside("mirror"))).toBe(
    `The mirror in ${beside("mirror")} is at tick 3, with 1 identity. It is served at ${mirror.url}.\n`,
  );
});

test("an order whose words were left out is not given to ./world, with the folder as its words", async () => {
  const [{ home, dir }, other] = [await hamlet(), await hamlet()];
  for (const path of [other.dir, "world", "../mistyped"])
    expect(await failure(["steward", "halt", path], { cwd: home })).toBe(
      `${path} is a path, where the words to publish belong. Write: agora steward halt "<words>" ${path}`,
    );
  expect((await json("steward", "status", dir)).halt).toBe(null);
});

test("log says what is still sealed if that could hide something, and refuses a misspelt type", async () => {
  const { dir } = await hamlet();
  expect((await agora(["log", dir])).stderr).toBe(
    "agora: Acts and speech from tick 2 on are still sealed. It is tick 3, and feed_lag is 1.\n",
  );
  expect((await agora(["log", dir, "--type", "ballot.cast"])).stderr).toBe("");
  expect(await failure(["log", dir, "--type", "speach"])).toBe(
    'There is no event type "speach". Did you mean `speech`?',
  );
});
