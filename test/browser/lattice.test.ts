import { describe, expect, test } from "vitest";
import { served } from "../public/served.ts";
import { type, v, verb } from "../support/laws.ts";
import { MIDDLE, scene, shifted } from "../support/scene.ts";
import { accepted, testWorld } from "../support/world.ts";
import { button, go, pixelsOf, reads, section, useBrowser } from "./support.ts";

const caption = (page) => page.locator(".plate figcaption");
const selected = (page) => section(page, "Selected");

/** At the close of tick t, Ada stands at x = t. Ticks up to 19 are released, and 20 to 23 are sealed. */
async function walked() {
  const { world, people, place } = await scene(["Ada"], { feed_lag: 3 });
  const [ada] = people;
  for (let x = 0; x <= 22; x++) await place([ada, { x, y: 5, z: 7 }]);
  return { world, ada, place, url: (await served(world)).url };
}

/** Ada stands in the middle, beside a thing of a type that the page has never heard of. */
async function furnished() {
  const { world, people, enact, place } = await scene(["Ada"], { feed_lag: 0 });
  const [ada] = people;
  const raise = { effect: "create", type: "obelisk", at: { offset: [v("self"), { x: 9, y: 0, z: 0 }] } };
  await enact([
    type("obelisk", { height: { type: "int", default: 7 } }),
    verb("raise", { effects: [raise] }),
  ]);
  await place([ada, MIDDLE]);
  const build = async () => {
    accepted(await ada.act({ verb: "raise" }));
    await world.tick();
  };
  return { ada, place, build, url: (await served(world)).url };
}

describe("with WebGL", () => {
  const open = useBrowser();

  test("scrubbing shows each released tick, and stops at the seal", async () => {
    const { ada, url } = await walked();
    const page = await open(url, `?select=${ada.id}`);
    await reads(selected(page)).toContain("(19, 5, 7)");
    await reads(page.locator(".span .byline")).toBe("Released 0–19 Sealed 20–23");
    expect(await page.locator(".pins a").getAttribute("title")).toMatch(/^Tick 0, version 1/);

    const slider = page.getByRole("slider", { name: "Tick" });
    await slider.fill("4");
    await reads(selected(page)).toContain("(4, 5, 7)");
    await slider.press("ArrowRight");
    await reads(caption(page)).toBe("The lattice at tick 5");
    await page.reload();
    await reads(selected(page)).toContain("(5, 5, 7)");

    await go(page, `?select=${ada.id}&t=22`);
    await reads(selected(page)).toContain("(19, 5, 7)");
  });

  test("a replay runs a tick at a time, or in strides at 64×, and ends by following the world", async () => {
    const { ada, place, url } = await walked();
    const page = await open(url, `?select=${ada.id}&t=2`);
    const frames = [];
    page.on("request", (made) => frames.push(...(made.url().match(/(?<=\/map\?t=)\d+/) ?? [])));
    await reads(caption(page)).toBe("The lattice at tick 2");
    frames.length = 0;
    await button(page, "Replay").click();
    await expect.poll(() => frames.slice(0, 2)).toEqual(["3", "4"]);
    await button(page, "Pause").click();
    const paused = await page.getByRole("slider", { name: "Tick" }).inputValue();
    await reads(selected(page)).toContain(`(${paused}, 5, 7)`);

    frames.length = 0;
    await page.getByLabel("Replay speed").selectOption("64");
    await button(page, "Replay").click();
    await expect.poll(() => button(page, "Latest").getAttribute("aria-pressed")).toBe("true");
    expect(frames).toEqual(["19"]);
    await place([ada, MIDDLE]);
    await reads(selected(page)).toContain("(20, 5, 7)");
  });

  test("a voted type is drawn, counted and found, and a click inspects a body", async () => {
    const { build, url } = await furnished();
    const page = await open(url);
    expect(await pixelsOf(page, "gold")).toBe(0);
    expect(await button(page, "3D").getAttribute("aria-pressed")).toBe("true");
    await build();
    await reads(page.getByRole("list", { name: "Legend" })).toContain("obelisk 1");
    await expect.poll(() => pixelsOf(page, "gold")).toBeGreaterThan(0);

    const { width, height } = await page.locator(".glass").boundingBox();
    await page.locator(".glass").click({ position: { x: width / 2, y: 0.45 * height } });
    await reads(selected(page).locator("h3")).toBe("Ada");

    await page.keyboard.press("/");
    await page.keyboard.type("obelisk");
    await section(page, "Things").getByRole("link").press("Enter");
    await reads(selected(page).locator(".facts")).toBe("position (41, 32, 32) owner Ada height 7");
  });

  test("a new world says why nothing moves, and how to connect", async () => {
    const world = await testWorld();
    const { url } = await served(world);
    const page = await open(url);
    const notice = page.getByRole("complementary", { name: "Notice" });
    await reads(notice.locator("h2")).toBe("Nobody lives here yet");
    await reads(notice.locator("pre")).toBe(`{"mcpServers":{"agora":{"type":"http","url":"${url}/mcp"}}}`);
    expect(await button(page, "Replay").isDisabled()).toBe(true);

    await world.arrive("Ada");
    await reads(notice).toMatch(/^All that has happened is still sealed .* 100 ticks after .* due in 2 h\./);
  });

  test("a world that nobody calls is shown as dormant, until somebody does", async () => {
    const world = await testWorld({ params: { feed_lag: 0 } });
    const ada = await world.arrive("Ada");
    await world.tick();
    const page = await open((await served(world, { tickMs: 100 })).url);
    await reads(page.locator(".notice h2")).toBe("The world is dormant");
    await ada.whoami();
    await reads(page.getByRole("status")).toBe("LIVE");
    expect(await page.locator(".notice").count()).toBe(0);
  });
});

describe("without WebGL", () => {
  const open = useBrowser("--disable-3d-apis");

  test("the slice stands in, shows one layer, and follows an inhabitant through the others", async () => {
    const { ada, place, url } = await furnished();
    const page = await open(url);
    await reads(page.locator(".layer")).toBe("z 32");
    expect(await button(page, "3D").isDisabled()).toBe(true);
    expect(await pixelsOf(page, "accent")).toBeGreaterThan(20);
    await page.getByRole("slider", { name: "Layer" }).fill("33");
    await expect.poll(() => pixelsOf(page, "accent")).toBe(0);

    await page.getByRole("slider", { name: "Layer" }).fill("32");
    await expect.poll(() => pixelsOf(page, "accent")).toBeGreaterThan(20);
    await page.locator(".glass").click();
    await button(page, "Follow").click();
    await place([ada, shifted(MIDDLE, 20, -20, 9)]);
    await reads(page.locator(".layer")).toBe("z 41");
    // She is in the middle of the picture again, so a click there finds her.
    await page.locator(".glass").click();
    await reads(selected(page).locator(".facts")).toContain("(52, 12, 41)");
  });
});
