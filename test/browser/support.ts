/** The built page in a real browser, watching a real world whose ticks close by hand. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.ts";

/** Returns how to open a page. Whatever that logs as an error, or fetches that it should not, fails the test. */
export function useBrowser(...flags) {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium(...flags);
  });
  afterAll(() => browser?.close());

  return async (url, view = "", { mayLog = /^$/, ...options } = {}) => {
    const page = await browser.newPage({
      viewport: { width: 1200, height: 800 },
      reducedMotion: "reduce",
      ...options,
    });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !mayLog.test(message.text())) faults.push(message.text());
    });
    page.on("request", (made) => {
      if (made.method() !== "GET" || !made.url().startsWith(`${url}/`))
        faults.push(`${made.method()} ${made.url()}`);
    });
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(`${url}/#/${view}`);
    await page.getByRole("navigation", { name: "Views" }).waitFor();
    return page;
  };
}

export const section = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const go = (page, view) => page.evaluate((hash) => location.assign(hash), `#/${view}`);

/** `await reads(locator).toBe(…)` waits for its text, with each run of space made one. */
export function reads(locator) {
  return expect.poll(async () => (await locator.allInnerTexts()).join(" ").replace(/\s+/g, " ").trim());
}

/** Saves the picture, and counts its pixels that are exactly of one of the style sheet's colours. */
export async function pixelsOf(page, hue) {
  await page.locator(".glass canvas").nth(1).waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save picture").click()]);
  const png = (await readFile(await download.path())).toString("base64");
  return page.evaluate(
    async ([png, hue]) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      const probe = document.body.appendChild(document.createElement("i"));
      probe.style.color = `var(--${hue})`;
      const [r, g, b] = getComputedStyle(probe).color.match(/\d+/g).map(Number);
      probe.remove();
      const { data } = context.getImageData(0, 0, image.width, image.height);
      return data.filter((red, at) => at % 4 === 0 && red === r && data[at + 1] === g && data[at + 2] === b)
        .length;
    },
    [png, hue],
  );
}

/** A reverse proxy that puts a server under a prefix. It can go down, change servers, or alter the log. */
export async function proxyTo(target) {
  const proxy = { url: "", target, isDown: false, alterLog: null, cut: () => server.closeAllConnections() };
  const server = createServer((incoming, outgoing) => {
    const path = incoming.url.match(/^\/worlds\/one(\/.*)/)?.[1];
    if (proxy.isDown || path === undefined) return outgoing.writeHead(502).end("<h1>Bad gateway</h1>");
    const headers = { accept: incoming.headers.accept };
    const onward = request(proxy.target + path, { headers }, async (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      if (proxy.alterLog && path.startsWith("/log")) outgoing.end(proxy.alterLog(await text(answer)));
      else answer.pipe(outgoing);
    });
    onward.on("error", () => outgoing.destroy()).end();
    outgoing.on("close", () => onward.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    proxy.cut();
    server.close();
  });
  proxy.url = `http://127.0.0.1:${server.address().port}/worlds/one`;
  return proxy;
}
