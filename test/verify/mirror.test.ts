import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { Remote } from "../../src/log/index.ts";
import { Mirror } from "../../src/verify/mirror.ts";
import { verifyFolder, verifyUrl } from "../../src/verify/verify.ts";
import { edited, rechain } from "../log/forge.ts";
import { everyUrl, reader, samplesFor, served, servedView } from "../public/served.ts";
import { recordsOf, storied } from "../public/storied.ts";
import { agora, start } from "../support/command.ts";
import { dice } from "../support/dice.ts";
import { FILLABLE, fillDisk, makeRoom } from "../support/disk.ts";
import { setParam } from "../support/laws.ts";
import { BRISK, liveAMoment } from "../support/random-life.ts";
import { scene } from "../support/scene.ts";
import { scratchFolder, testWorld } from "../support/world.ts";
import { liar } from "./liar.ts";

const PATIENCE = { timeout: 60_000 };

/** A mirror that catches up by hand. */
async function mirrorOf(url, dir = scratchFolder()) {
  let mirror = await Mirror.open(dir, new Remote(url));
  onTestFinished(() => mirror.store.close());
  return {
    dir,
    get view() {
      return mirror.store.public;
    },
    catchUp: () => mirror.catchUp().then(() => mirror.store.packed()),
    async restart(from = url) {
      await mirror.store.close();
      mirror = await Mirror.open(dir, new Remote(from));
    },
  };
}

const eventsIn = (view) => view.events({ limit: 1000, descending: true });

test("a mirror, and a mirror of that, answer every public route as the world does", async () => {
  const { world, site, people } = await storied();
  const first = await mirrorOf(site.url);
  await first.catchUp();
  const firstSite = await servedView(first.view);
  const second = await mirrorOf(firstSite.url);
  await second.catchUp();
  const secondSite = await servedView(second.view);
  const feeds = await Promise.all([site, secondSite].map((each) => each.stream("/feed")));

  for (const ticks of [1, 2, 6]) {
    await people[1].call("speak", { text: "more" });
    await world.tick(ticks);
    await first.catchUp();
    await second.catchUp();
  }
  const ownWords = (text, { url }) => text.replaceAll(url, "").replace(/"mcp":\w+,"tickMs":\w+/, "");
  for (const url of await everyUrl(secondSite, samplesFor(world))) {
    if (url === "/" || url === "/llms.txt") continue;
    expect(ownWords(await secondSite.text(url), secondSite), url).toBe(ownWords(await site.text(url), site));
  }
  const end = `${world.world.public.cursor}.5`;
  expect(await feeds[1].until(end)).toEqual(await feeds[0].until(end));
  expect(await verifyUrl(secondSite.url)).toEqual(await verifyUrl(site.url));
  expect((await secondSite.app.inject({ method: "POST", url: "/mcp" })).statusCode).toBe(404);
});

test.each([1, 2])(
  "a mirror keeps up with life %i, wherever it is restarted, and never starts again",
  async (seed) => {
    const d = dice(`mirror ${seed}`);
    const world = await testWorld({ params: BRISK, seed: `${seed}` });
    const site = await served(world);
    const mirror = await mirrorOf(site.url);
    await mirror.catchUp();
    site.requests.length = 0;
    const people = [];
    for (let moment = 0; moment < 250; moment++) {
      await liveAMoment(d, world, people);
      if (!d.chance(15)) continue;
      if (d.chance(40)) await mirror.restart();
      await mirror.catchUp();
      expect(eventsIn(mirror.view)).toEqual(eventsIn(world.world.public));
    }
    await mirror.catchUp();
    expect(site.requests.filter((url) => /after=-1$/.test(url) && url.startsWith("/log"))).toEqual([]);
    expect(site.requests.filter((url) => url.includes("through")).length).toBeGreaterThan(3);
    expect(await verifyFolder(mirror.dir)).toEqual({ ...(await verifyUrl(site.url)), stateHash: null });
  },
);

test("a mirror follows the lag down to 0 and up again, a long absence, and the end of the world", async () => {
  const { world, people, enact } = await scene(["Ada"], { feed_lag: 4 });
  const site = await served(world);
  const mirror = await mirrorOf(site.url);
  const step = async (ticks) => {
    await people[0].speak({ text: "here" });
    await mirror.catchUp();
    await world.tick(ticks);
    await mirror.catchUp();
    expect(eventsIn(mirror.view)).toEqual(eventsIn(world.world.public));
  };
  for (const lag of [0, 2]) {
    await enact(setParam("feed_lag", lag));
    for (let count = 0; count < 7; count++) await step(1);
  }
  await step(270);
  world.world.closeTick(true);
  await world.world.durable();
  await world.world.store.packed();
  await mirror.restart();
  await mirror.catchUp();
  expect(mirror.view.segments(-1, 9)).toEqual(world.world.public.segments(-1, 9));
  expect(mirror.view.packedSeq).toBe(world.world.public.seq);
});

test("a mirror stores nothing of a fork or a lie, though it is restarted between a record and its release", async () => {
  const { world, site } = await storied();
  const [early, state] = [await recordsOf(world), await site.json("/state")];
  await world.tick(4);
  const records = await recordsOf(world);
  const seed = world.world.store.vault.get("signing-seed");
  const marked = records.findLastIndex(({ sealed }) => sealed.includes('"type":"mark"'));
  const spoken = early.findLastIndex(({ sealed }) => sealed.includes('"type":"speech"'));
  const rewritten = rechain(edited(records, 9, "sealed", '"salt":"', '"salt":"0'), seed);
  const unlawful = rechain(
    edited(records, marked, "sealed", /said under seal(?!.*said under seal)/s, "forged"),
    seed,
  );
  const signed = early.findLast(({ signature }) => signature).seq;
  const cases = [
    [records, { records: rewritten }, early.length, "its bytes do not give its hash"],
    [records, { records: rewritten.slice(0, early.length), horizon: 132 }, signed, "the history has forked"],
    [
      records,
      { records: edited(records, spoken, "sealed", "said", "sung") },
      spoken,
      "its sealed part does not give its seal",
    ],
    [records, { horizon: 132 }, early.findIndex(({ tick }) => tick === 133), "withheld"],
    [unlawful, { records: unlawful }, marked, "is not what the law gives"],
  ];
  for (const [told, lie, seq, fault] of cases) {
    const tale = { records: told.slice(0, early.length), horizon: 132, state };
    const mirror = await mirrorOf(await liar(tale));
    await mirror.catchUp();
    await mirror.restart();
    Object.assign(tale, { records, horizon: 136 }, lie);
    await expect(mirror.catchUp(), fault).rejects.toMatchObject({
      seq,
      fault: expect.stringContaining(fault),
    });
    await mirror.restart();
    expect(mirror.view.state.clock.horizon).toBeLessThan(Math.max(133, records[seq].tick));
  }
});

test("a mirror keeps to its world, and to a folder of its own", async () => {
  const dir = scratchFolder();
  const [one, other] = [await testWorld({ seed: "one" }), await testWorld({ seed: "other", dir })];
  const [oneSite, otherSite] = [await served(one), await served(other)];
  const mirror = await mirrorOf(oneSite.url);
  await mirror.catchUp();
  await mirror.restart(otherSite.url);
  await expect(mirror.catchUp()).rejects.toThrow(
    `serves world ${other.state.world.id}, and this folder mirrors ${one.state.world.id}.`,
  );
  await otherSite.close();
  await other.close();
  await expect(Mirror.open(dir, new Remote(oneSite.url))).rejects.toThrow("holds a world of its own");

  const empty = scratchFolder();
  const { code, stderr } = await agora(["mirror", `${oneSite.url}/nowhere`, join(empty, "copy")]);
  expect([code, stderr, readdirSync(empty)]).toEqual([
    1,
    `agora: Cannot read ${oneSite.url}/nowhere/checkpoint: it answered 404.\n`,
    [],
  ]);
});

test("the command follows, serves on after a kill while its source is away, and stops loudly at a fork", async () => {
  const { world, site } = await storied();
  const dir = scratchFolder();
  const follow = (url) => start(["mirror", url, dir, "--port", "0", "--poll-ms", "20"]);
  const first = await follow(site.url);
  await world.tick(2);
  const state = await site.text("/state");
  await expect.poll(() => reader(first.url).text("/state"), PATIENCE).toBe(state);
  await first.stop("SIGKILL");

  const away = await follow(`${site.url}/away`);
  expect(await reader(away.url).text("/state")).toBe(state);
  await expect.poll(away.output, PATIENCE).toContain("it answered 404. Still serving, and trying again.");
  expect(await away.stop()).toBe(0);

  const records = await recordsOf(world);
  const tale = { records: records.slice(0, -1), horizon: 133, state: JSON.parse(state) };
  const last = await follow(await liar(tale));
  await expect.poll(last.output, PATIENCE).toContain(`ends at record ${records.length - 2}`);
  const seed = world.world.store.vault.get("signing-seed");
  Object.assign(tale, {
    horizon: 134,
    records: rechain(edited(records, 9, "sealed", '"salt":"', '"salt":"0'), seed),
  });
  expect((await last.exited)[0]).toBe(1);
  await expect.poll(last.output).toContain(`agora: record ${records.length - 1}: the history has forked`);
});

test("a mirror whose disk is nearly full stores nothing, keeps serving, and goes on when there is room", async () => {
  const world = await testWorld();
  const [site, dir] = [await served(world), scratchFolder()];
  const mirror = await start(["mirror", site.url, dir, "--port", "0", "--poll-ms", "10"], FILLABLE);
  const health = async () => (await fetch(`${mirror.url}/health`)).json();
  fillDisk(dir);
  await world.tick(3);
  await expect.poll(mirror.output, PATIENCE).toContain("the disk is nearly full, so writes wait");
  await sleep(200);
  expect(await health()).toEqual({ ok: true, tick: 0, diskFull: true });
  makeRoom(dir);
  await expect.poll(health, PATIENCE).toEqual({ ok: true, tick: 3 });

  fillDisk(dir);
  await world.tick();
  await sleep(100);
  expect(await mirror.stop()).toBe(0);
  expect((await verifyFolder(dir)).checkpoint.tick).toBe(2);
});

test("a mirror's llms.txt leads to its own public routes, and to no way in", async () => {
  const site = await servedView((await testWorld()).world.public);
  const guide = await site.text("/llms.txt");
  expect(guide).toContain("Nobody can register or act here.");
  const links = Array.from(guide.matchAll(/\]\((.+?)\)/g), ([, link]) => link);
  const statuses = await Promise.all(links.map(async (link) => (await fetch(link)).status));
  expect(statuses).toEqual([200, 200, 200, 200, 200, 200]);
  expect(guide).not.toContain("/mcp");
});
