/** The verifier in independent/ shares no code with the server. It knows only spec/log.md. */
import { readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createWorld } from "../../src/library/index.ts";
import { verifyUrl } from "../../src/verify/verify.ts";
import { served } from "../public/served.ts";
import { storied } from "../public/storied.ts";
import { liveStory, PARAMS } from "../public/story.ts";
import { follow, verifyServer } from "./independent/verifier.ts";

async function expectAgreement(site) {
  const theirs = await verifyServer(site.url);
  const { records, hash, horizon, stateHash } = await verifyUrl(site.url);
  expect(theirs).toMatchObject({ seq: records - 1, hash, horizon, stateHash });
  expect(theirs.events).toEqual(await site.all("/events?limit=1000"));
}

test("the second verifier imports nothing of ours", () => {
  const folder = new URL("independent/", import.meta.url);
  const sources = readdirSync(folder).filter((name) => !name.endsWith(".test.ts"));
  const imports = sources.flatMap(
    (name) => readFileSync(new URL(name, folder), "utf8").match(/(?<=from ")[^"]+/g) ?? [],
  );
  expect([...new Set(imports.filter((path) => !path.startsWith("./")))].sort()).toEqual([
    "hash-wasm",
    "node:crypto",
  ]);
});

test("it agrees on a served world whose log takes several pages, on its fork, and on its end", async () => {
  const local = await createWorld({ genesis: { seed: "lattice", params: PARAMS }, seed: "agreed" });
  onTestFinished(() => local.close());
  const people = await liveStory(local);
  for (let ticks = 0; ticks < 8; ticks++) {
    for (const { call } of people)
      await Promise.all(Array.from({ length: 15 }, () => call("speak", { text: "é".repeat(2000) })));
    await local.tick();
  }
  const site = await served(local);
  await expectAgreement(site);
  expect(new Set(site.requests.filter((url) => url.startsWith("/log"))).size).toBeGreaterThan(1);

  const fork = await local.fork({ at: 12 });
  onTestFinished(() => fork.close());
  await fork.tick(5);
  await expectAgreement(await served(fork));
  await local.end();
  await expectAgreement(site);
});

test("a snapshot and the feed, folded by it, equal /state", async () => {
  const { world, site, people } = await storied();
  const snapshots = await site.all("/snapshots?limit=10", "snapshots");
  expect(snapshots.map(({ tick }) => tick)).toEqual(Array.from({ length: 136 }, (_, index) => 135 - index));
  const chosen = [0, 3, 11, 135].map((tick) => snapshots[135 - tick]);
  const paths = [...chosen.map(({ seq }) => `/snapshots/${seq}`), "/state/10", "/state"];
  const starts = await Promise.all(paths.map(site.json));
  const feeds = await Promise.all(starts.map(({ cursor }) => site.stream(`/feed?after=${cursor}`)));
  await people[3].call("act", { verb: "move", delta: { x: 0, y: 3, z: 0 } });
  await world.tick(5);

  const state = await site.json("/state");
  for (const [index, start] of starts.entries()) {
    const events = (await feeds[index].until(state.cursor))
      .filter(({ event }) => !event)
      .map(({ data }) => data);
    expect(await follow(start, []), paths[index]).toBe((chosen[index] ?? start).stateHash);
    expect(await follow(start, events), paths[index]).toBe(state.stateHash);
  }
  expect(await site.json(paths[3])).toEqual(starts[3]);
});
