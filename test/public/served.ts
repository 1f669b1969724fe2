/** A test world behind its real routes, on a loopback port. Its ticks still close by hand. */
import { onTestFinished } from "vitest";
import { createApp } from "../../src/http/app.ts";
import { listen, shutDown } from "../../src/http/serve.ts";
import { Ticker } from "../../src/world/ticker.ts";

export function reader(url) {
  const get = (path, headers = {}) => fetch(url + path, { headers });
  const text = async (path, headers = {}) => (await get(path, headers)).text();
  return { url, get, text, json: async (path) => JSON.parse(await text(path)) };
}

/** `routes` is every GET that the router has. */
export async function served({ world }, site = {}) {
  const app = createApp(world.public, { world, ticker: new Ticker(world) }, { rateLimit: false, ...site });
  const routes = [];
  app.addHook("onRoute", ({ method, url }) => {
    if ([method].flat().includes("GET")) routes.push(url);
  });
  const url = await listen(app, { host: "127.0.0.1", port: 0 });
  const close = () => shutDown(app);
  onTestFinished(close);
  return { ...reader(url), app, routes, close };
}
