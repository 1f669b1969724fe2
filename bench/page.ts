/** The observatory with 10,000 entities, all of which move in every tick. Needs `npm run build` and Chromium. */
import type { Page } from "playwright-core";
import { createApp } from "../dist/http/app.js";
import { listen, shutDown } from "../dist/http/serve.js";
import { accepted, createWorld } from "../dist/library/index.js";
import { launchChromium } from "../test/browser/chromium.ts";

const BODIES = 1000;
const MOTES = 9000;
const MOTES_A_TICK = 500;
const FRAMES = 40;

export type ViewFigures = {
  /** From navigating to the first picture of the lattice. */
  readonly openMs: number;
  /** While the camera moves in every frame. Without a GPU, this is mostly the cost of drawing in software. */
  readonly framesPerSecond: number;
  /** Processor time on the page's thread in such a frame. Sixty a second allow 16.7 ms. */
  readonly threadMsPerFrame: number;
  /** The same, in all, for taking in a tick's 10,000 moves and showing the first frame of them. */
  readonly threadMsPerTick: number;
  readonly compressedScriptBytes: number;
};

export type PageFigures = {
  readonly entities: number;
  readonly volume: ViewFigures;
  readonly slice: ViewFigures;
};

async function crowdedWorld() {
  const params = { feed_lag: 0, quorum_floor: 1000, drift_max: 0 };
  const local = await createWorld({ genesis: { params } });
  const founder = await local.register("Founder");
  const anywhere = { vec: Array(3).fill({ random: [0, 63] }) };
  const swarm = {
    kind: "rule.define_trigger",
    id: "swarm",
    when: "tick",
    if: { "<": [{ var: "tick" }, MOTES / MOTES_A_TICK] },
    effects: [{ effect: "create", type: "drift", repeat: MOTES_A_TICK, at: anywhere }],
  };
  accepted(await founder.propose({ patch: swarm }));
  await local.tick(MOTES / MOTES_A_TICK);
  const others = await Promise.all(
    Array.from({ length: BODIES - 1 }, (_, n) => local.register(`Walker ${n}`)),
  );
  const stride = () => Math.floor(Math.random() * 9) - 4;
  const stir = async () => {
    await Promise.all(
      [founder, ...others].map((body) =>
        body.act({ verb: "move", delta: { x: stride(), y: stride(), z: stride() } }),
      ),
    );
    await local.tick();
  };
  // Long enough for every body to leave a trail.
  for (let tick = 0; tick < 4; tick++) await stir();
  return { local, stir };
}

/** Runs in the page, and moves the camera by a key in each frame. */
async function turnCamera(frames: number): Promise<void> {
  for (let frame = 0; frame < frames; frame++) {
    const key = frame % 20 < 10 ? "ArrowLeft" : "ArrowRight";
    document.querySelector(".glass")?.dispatchEvent(new KeyboardEvent("keydown", { key }));
    await new Promise(requestAnimationFrame);
  }
}

/** Times jobs by the wall clock, and by the page's thread, which other work on the machine hardly changes. */
async function stopwatch(page: Page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const threadMs = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * Number(metrics.find(({ name }) => name === "TaskDuration")?.value);
  };
  return async (job: () => Promise<void>) => {
    const [thread, wall] = [await threadMs(), performance.now()];
    await job();
    return { wallMs: performance.now() - wall, threadMs: (await threadMs()) - thread };
  };
}

async function measureView(page: Page, url: string, stir: () => Promise<number>): Promise<ViewFigures> {
  const start = performance.now();
  await page.goto(url);
  await page.locator(".glass canvas").nth(1).waitFor();
  await page.evaluate(turnCamera, 1);
  const openMs = performance.now() - start;

  const time = await stopwatch(page);
  const turning = await time(() => page.evaluate(turnCamera, FRAMES));
  const ticking = await time(async () => {
    await page.getByText(`The lattice at tick ${await stir()}`).waitFor();
    await page.evaluate(turnCamera, 2);
  });
  return {
    openMs,
    framesPerSecond: (1000 * FRAMES) / turning.wallMs,
    threadMsPerFrame: turning.threadMs / FRAMES,
    threadMsPerTick: ticking.threadMs,
    compressedScriptBytes: await page.evaluate(() =>
      (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
        .filter(({ name }) => name.endsWith(".js"))
        .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0),
    ),
  };
}

export async function measurePage(): Promise<PageFigures> {
  const { local, stir } = await crowdedWorld();
  const app = createApp(local.world.public, null, { rateLimit: false });
  const browser = await launchChromium();
  try {
    const url = await listen(app, { host: "127.0.0.1", port: 0 });
    const measure = async (view: string) => {
      const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
      page.setDefaultTimeout(120_000);
      const figures = await measureView(page, `${url}/#/${view}`, () =>
        stir().then(() => local.clock.tick - 1),
      );
      await page.close();
      return figures;
    };
    const { entities } = (await (await fetch(`${url}/state`)).json()) as { entities: unknown[] };
    return { entities: entities.length, volume: await measure(""), slice: await measure("?view=slice") };
  } finally {
    await browser.close();
    await shutDown(app);
    await local.close();
  }
}
