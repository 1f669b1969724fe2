/** What a reader relies on: the verifier, a connection that mends, and words that stay words. */
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { served, servedView } from "../public/served.ts";
import { nameWorld, type, verb } from "../support/laws.ts";
import { MIDDLE, scene } from "../support/scene.ts";
import { accepted, testWorld } from "../support/world.ts";
import { button, go, proxyTo, reads, section, useBrowser } from "./support.ts";

const open = useBrowser("--host-resolver-rules=MAP agora.test 127.0.0.1");
/** The browser itself logs each request that fails. */
const mayLog = /^Failed to load resource/;

async function spoken() {
  const made = await scene(["Ada"], { feed_lag: 1 });
  accepted(await made.people[0].speak({ text: "I owe Bo 10." }));
  const seq = made.world.world.public.seq;
  await made.world.tick(3);
  return { ...made, seq, proxy: await proxyTo((await served(made.world)).url) };
}

test("Verify folds the log, through a proxy's prefix, to the head that the world has", async () => {
  const { world, proxy } = await spoken();
  const page = await open(proxy.url, "verify");
  await button(page, "Verify").click();
  await reads(page.locator(".verdict h2")).toBe("The log is sound");
  const { seq, hash } = world.world.public.checkpoint;
  await reads(page.locator(".verdict")).toContain(`Head, at record ${seq} ${hash}`);
});

test("Verify names the record in which one digit was changed", async () => {
  const { seq, proxy } = await spoken();
  proxy.alterLog = (log) => log.replaceAll("I owe Bo 10.", "I owe Bo 11.");
  const page = await open(proxy.url, "verify");
  await button(page, "Verify").click();
  await reads(page.locator(".verdict")).toBe(
    `The log fails at record ${seq} What is wrong: its bytes do not give its hash.`,
  );
});

test("Verify says that it cannot run on plain http away from this computer", async () => {
  const { proxy } = await spoken();
  const page = await open(proxy.url.replace("127.0.0.1", "agora.test"), "verify");
  await reads(page.locator(".verdict")).toMatch(/^The log could not be checked here .* plain http/);
  expect(await button(page, "Verify").isDisabled()).toBe(true);
});

test("after an outage the page catches up on all that it missed, once each", async () => {
  const { world, people, place, enact, proxy } = await spoken();
  const [ada] = people;
  const page = await open(proxy.url, `?view=slice&select=${ada.id}`, { mayLog });
  await ada.whoami();
  await reads(page.getByRole("status")).toBe("LIVE");
  proxy.isDown = true;
  const refused = page.waitForResponse((response) => response.status() === 502);
  proxy.cut();
  await reads(page.getByRole("status")).toBe("RECONNECTING");
  await refused;

  await enact(nameWorld("Meanwhile"));
  accepted(await ada.speak({ text: "Nobody is watching." }));
  await place([ada, MIDDLE]);
  await world.tick();
  proxy.isDown = false;
  await reads(page.getByRole("status")).toBe("LIVE");
  await reads(page.locator(".nameplate > a")).toBe("Meanwhile");
  await reads(section(page, "Selected")).toContain("(32, 32, 32)");
  await reads(section(page, "Overheard").locator("q")).toBe("Nobody is watching. I owe Bo 10.");
  await reads(section(page, "The Record").locator("li").first()).toContain("as version 2");
});

test("a page whose address now serves another world starts afresh", async () => {
  const { proxy } = await spoken();
  const page = await open(proxy.url, "?view=slice", { mayLog });
  await reads(page.locator(".plate figcaption")).toContain("tick 1");
  proxy.target = (await served(await testWorld({ seed: "another" }))).url;
  proxy.cut();
  await page.getByRole("heading", { name: "Nobody lives here yet" }).waitFor();
});

const MARKUP = `<img id=x src=x onerror=alert(1)><script>alert(2)</script>`;

/** A world with markup in every text that an inhabitant can write, and each view with where it shows there. */
async function defaced(extra = "") {
  const { world, people } = await scene(["Ada"], { feed_lag: 0 });
  const [ada] = people;
  const [{ designation }] = world.state.law.space.anchors;
  const [short, long] = [MARKUP, MARKUP + extra];
  const named = (path) => ({ kind: "text.set", path: `text.${path}`, value: short });
  const patch = [
    nameWorld(short),
    ...[`anchors.${designation}.name`, `anchors.${designation}.lore`, "epithets.Ada"].map(named),
    verb("deface", { doc: long }),
    type("poster", {}, { doc: long }),
  ];
  accepted(await ada.propose({ title: short, rationale: long, patch }));
  accepted(await ada.speak({ text: long }));
  accepted(await ada.act({ verb: "mark", text: long }));
  await world.tick();
  const [mark] = (await ada.observe({ type: "mark" })).nearby;
  const views = {
    [`?select=${mark.id}`]: [
      ".nameplate",
      ".inspector q",
      ".motion h3",
      ".speech q",
      ".ledger cite",
      ".pins",
    ],
    [`?view=slice&select=anchor:${designation}`]: [".inspector h3", ".inspector > q"],
    docket: [".docket h3", ".gist"],
    "proposals/2": ["h1", ".heading q", ".law-text", "ins"],
    "law/verbs": [".clause .law-text"],
    "law/space": [".clause a"],
    "law/types": [".clause .law-text"],
    "law/text": [".clause q"],
    "law/versions": [".clause cite", "ins"],
    record: [".ledger cite", ".speech q"],
    inhabitants: ["td cite"],
    [`inhabitants/${ada.id}`]: [".heading cite", ".speech q"],
    "search?q=onerror": [".find a", ".find bdi"],
  };
  return { views, url: (await served(world)).url };
}

async function visit(page, view, places) {
  await go(page, view);
  for (const place of places)
    await page.locator(place, { hasText: MARKUP }).first().waitFor({ state: "attached" });
}

test("markup in names, marks, speech and law stays text in every view", async () => {
  const { views, url } = await defaced();
  const page = await open(url, "connect");
  expect(await page.title()).toBe(`${MARKUP} · Agora Observatory`);
  for (const [view, places] of Object.entries(views)) {
    await visit(page, view, places);
    expect([view, await page.locator("#app img, #app script").count()]).toEqual([view, 0]);
  }
});

test("at the width of a phone no view overflows, however long a word, in light or dark", async () => {
  const { views, url } = await defaced("W".repeat(200));
  const page = await open(url, "connect", { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await paper()).toBe("rgb(17, 21, 28)");
  await button(page, "Day").click();
  await expect.poll(paper).toBe("rgb(246, 241, 230)");
  for (const [view, places] of Object.entries({ ...views, verify: [], connect: [] })) {
    await visit(page, view, places);
    expect([view, await page.evaluate(() => document.documentElement.scrollWidth)]).toEqual([view, 360]);
  }
});

test("the policy stops inline script, even if some were to get in", async () => {
  const { url } = await served(await testWorld());
  const page = await open(url, "connect", { mayLog: /Content Security Policy/ });
  const ran = await page.evaluate(() => {
    document.body.appendChild(document.createElement("script")).textContent = "window.ran = true";
    return window.ran === true;
  });
  expect(ran).toBe(false);
});

test("a mirror's first view, 3D and all, needs under 300 KB of compressed script", async () => {
  const { world } = await testWorld();
  const mirror = await servedView(world.public);
  const page = await open(mirror.url);
  await page.locator(".glass canvas").nth(1).waitFor();
  const scripts = mirror.requests.filter((path) => path.endsWith(".js"));
  expect(scripts).toContainEqual(expect.stringContaining("volume"));
  const sizes = await Promise.all(scripts.map(async (path) => gzipSync(await mirror.text(path)).length));
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(300_000);
  await go(page, "connect");
  await reads(page.locator("main")).toContain("This is a mirror.");
});
