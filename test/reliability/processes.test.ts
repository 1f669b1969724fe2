/** What only a real process can show: SIGKILL, SIGSTOP, a commit that the kernel refuses, a heap cap. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { verifyFolder } from "../../src/verify/verify.ts";
import { openWorld } from "../../src/world/folder.ts";
import { rpc, send, servedWorld } from "../mcp/support.ts";
import { crashRepeatedly } from "./crashing.ts";
import { allEvents, inScratch, startServer, until } from "./server.ts";
import { untilBroken } from "./witness.ts";

const REGISTER = { intent: "register", name: "Ada" };

test("all that was acknowledged, streamed or signed outlasts SIGKILLs", async () => {
  const aims = ["tick", "start-up", "recovery"];
  const { acknowledged, seen, log } = await crashRepeatedly({ kills: aims.length, seed: "test", aims });
  for (const count of [...Object.values(acknowledged), ...Object.values(seen)])
    expect(count).toBeGreaterThan(0);
  expect(log.audited).toBe(log.records);
}, 300_000);

test("a commit that the kernel refuses ends the process unanswered, and the world starts again whole", () =>
  inScratch(async (dir) => {
    await (await openWorld(dir, { genesis: { params: { feed_lag: 0 } } })).close();
    // POSIX counts in blocks of 512 bytes, and Node ignores the signal, so the write fails as on a full disk.
    const blocks = statSync(join(dir, "world.mdb")).size / 512 + 1024;
    const limited = ["sh", "-c", `ulimit -f ${blocks} && exec "$0" "$@"`, process.execPath];
    const server = await startServer(dir, ["--no-rate-limit", "--tick-ms", "20"], limited);
    const { sessionToken } = await server.call("whoami", REGISTER);
    const said = [];
    await untilBroken(async () => {
      const text = `${said.length} `.padEnd(2000, "x");
      if ((await server.call("speak", { sessionToken, text })).ok) said.push(text);
    });
    expect(await server.exited).toEqual([1, null]);
    expect(server.output()).toMatch(
      /^agora: A commit failed, so the world has stopped: .*(File too large|Input\/output error)/m,
    );

    const again = await servedWorld({
      dir,
      seed: null,
      genesis: { seed: undefined, params: { feed_lag: 0 } },
    });
    await again.tick();
    const json = async (path) => (await send(again.url + path, { method: "GET" })).json;
    expect(said.length).toBeGreaterThan(0);
    expect((await allEvents({ json }, "&types=speech")).map(({ data }) => data.text)).toEqual(said);
    await again.close();
    await verifyFolder(dir);
  }));

test("a capped heap outlasts the largest requests, and a suspended server makes up no ticks", () =>
  inScratch(async (dir) => {
    const tickMs = 100;
    const node = [process.execPath, "--max-old-space-size=128"];
    const server = await startServer(dir, ["--no-rate-limit", "--tick-ms", String(tickMs)], node);
    const { sessionToken } = await server.call("whoami", REGISTER);
    const bodies = [
      `{"id":${"[".repeat(500_000)}${"]".repeat(500_000)}}`,
      `{"id":[${"{},".repeat(330_000)}0]}`,
      rpc("tools/call", { name: "speak", arguments: { sessionToken, text: "x".repeat(900_000) } }),
    ];
    const answers = await Promise.all(
      [...bodies, ...bodies, ...bodies].map((body) => send(`${server.url}/mcp`, { body })),
    );
    expect(answers.map(({ status }) => status)).toEqual(Array(3).fill([400, 400, 200]).flat());

    const { tick } = await server.call("whoami", { sessionToken });
    server.child.kill("SIGSTOP");
    await sleep(15 * tickMs);
    server.child.kill("SIGCONT");
    await until(async () => (await server.call("whoami", { sessionToken })).tick > tick + 5);
    const { ticks } = await server.json(`/ticks?from=${tick}&to=${tick + 5}`);
    // A late tick shortens the next by less than half. This is a floor, so a slow machine cannot break it.
    expect(ticks[5].at - ticks[1].at).toBeGreaterThan(3 * tickMs);
  }));
