/** A world behind its real routes, on a loopback port. Its ticks still close by hand. */
import { onTestFinished } from "vitest";
import { createApp } from "../../src/http/app.ts";
import { listen, shutDown } from "../../src/http/serve.ts";
import { Ticker } from "../../src/world/ticker.ts";

export function reader(url) {
  const get = (path, headers = {}) => fetch(url + path, { headers });
  const text = async (path, headers = {}) => (await get(path, headers)).text();
  const json = async (path) => JSON.parse(await text(path));

  /** Every page of a list. */
  async function all(path, list = "events", cursor = "after") {
    const items = [];
    for (let from = ""; ; ) {
      const page = await json(path + from);
      items.push(...page[list]);
      if (!page.more) return items;
      from = `${path.includes("?") ? "&" : "?"}${cursor}=${page.next}`;
    }
  }

  async function stream(path, headers = {}) {
    const response = await get(path, headers);
    const chunks = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const close = () => chunks.cancel().catch(() => {});
    onTestFinished(close);
    let seen = "";
    /** All that has come, once that includes a whole frame with `wanted` in it. */
    async function textUntil(wanted) {
      while (!seen.includes(wanted) || !seen.includes("\n\n", seen.indexOf(wanted))) {
        const { value, done } = await chunks.read();
        if (done) throw new Error(`${path} ended before ${wanted}`);
        seen += value;
      }
      return seen.slice(0, seen.indexOf("\n\n", seen.indexOf(wanted)) + 2);
    }
    return { response, close, textUntil, until: async (id) => framesIn(await textUntil(`id: ${id}@`)) };
  }
  return { url, get, text, json, all, stream };
}

/** Those that have data, with their ids less the world. */
function framesIn(text) {
  return text
    .split("\n\n")
    .map((frame) => Object.fromEntries(frame.split("\n").map((line) => line.split(/: (.*)/s, 2))))
    .filter(({ data }) => data !== undefined)
    .map(({ id, event, data }) => ({ id: id.split("@")[0], event, data: JSON.parse(data) }));
}

/** `routes` is every GET that the router has, and `requests` every URL asked for. */
export async function servedView(view, service = null, site = {}) {
  const app = createApp(view, service, { rateLimit: false, ...site });
  const [routes, requests] = [[], []];
  app.addHook("onRoute", ({ method, url }) => {
    if ([method].flat().includes("GET")) routes.push(url);
  });
  app.server.on("request", ({ url }) => requests.push(url));
  const url = await listen(app, { host: "127.0.0.1", port: 0 });
  const close = () => shutDown(app);
  onTestFinished(close);
  return { ...reader(url), app, routes, requests, close };
}

export function served({ world }, site = {}) {
  return servedView(world.public, { world, ticker: new Ticker(world) }, site);
}

/** URLs for every GET in the router: each with its path filled in, bare and with each parameter that it takes. */
export async function everyUrl({ routes, json }, samples) {
  const { paths } = await json("/openapi.json");
  const valuesOf = (name) => samples[name] ?? samples.number;
  return routes.flatMap((route) => {
    const described = paths[route.replace(/:(\w+)/, "{$1}")]?.get;
    if (described?.responses[200]?.content?.["text/event-stream"]) return [];
    const [hole, name] = /:(\w+)|\*/.exec(route) ?? [];
    const urls = hole ? valuesOf(name).map((value) => route.replace(hole, value)) : [route];
    const queries = (described?.parameters ?? [])
      .filter((parameter) => parameter.in === "query")
      .flatMap(({ name, schema }) => (schema.enum ?? valuesOf(name)).map((value) => `?${name}=${value}`));
    return [...urls, ...queries.map((query) => urls[0] + query)];
  });
}

/** Something for every parameter, around where a world now is. */
export function samplesFor({ world }, ids = [], region = "32,32,32,64") {
  const { state, seq, cursor, checkpoint } = world.public;
  const { tick, horizon } = state.clock;
  const ticks = [0, horizon, horizon + 1, tick, tick + 1];
  return {
    number: [0, 1, tick - 1, cursor - 9, seq - 9, seq],
    tick: ticks,
    t: ticks,
    seq: [checkpoint.seq, seq, world.public.tick(0).checkpoint.seq],
    n: [0, 1],
    z: [0, 32, 50],
    limit: [2],
    id: [1, "Ada", "Bo"],
    actor: ["Ada", "Bo", "arbiter"],
    identities: ["Ada,Bo"],
    entity: ["Bo", ...ids],
    types: ["speech,intent.done,intent.queued,fuel.used"],
    region: [region],
    record: [true],
  };
}
