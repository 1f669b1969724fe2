import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { createApp } from "../http/app.ts";
import { type Address, listen, type Serving, serveWorld, shutDown } from "../http/serve.ts";
import { pause } from "../log/remote.ts";
import { openWorld } from "../world/folder.ts";
import { temporaryFolder } from "../world/staging.ts";
import { type Play, readPlay } from "./demo/play.ts";
import { Troupe } from "./demo/troupe.ts";
import { hostOption, option, portOption, wholeNumber } from "./options.ts";
import { complain, examples, say } from "./output.ts";
import { interrupted } from "./signals.ts";

type Flags = Address & { readonly tickMs: number };

/** The cast closes each tick itself, so that a slow machine slows the play and never spoils it. */
async function stage(play: Play, { service }: Serving, tickMs: number, stop: Promise<unknown>) {
  const { world, ticker } = service;
  // The cast calls faster than the limits allow, so it has a door of its own, on loopback.
  const stageDoor = createApp(world.public, service, { rateLimit: false });
  ticker.hold();
  const url = await listen(stageDoor, { host: "127.0.0.1", port: 0 });
  const troupe = new Troupe(play, new URL("/mcp", url), complain);
  const over = new AbortController();
  stop.then(() => over.abort());
  try {
    while (!over.signal.aborted) {
      await Promise.all([troupe.perform(), pause(tickMs, over.signal)]);
      world.closeTick();
    }
  } finally {
    await troupe.close().finally(() => shutDown(stageDoor));
  }
}

async function demo(flags: Flags): Promise<void> {
  const stop = interrupted();
  const play = readPlay();
  const dir = join(temporaryFolder(tmpdir()), "world");
  const world = await openWorld(dir, { genesis: play.genesis, create: true, access: "scratch" });
  try {
    const serving = await serveWorld(world, { ...flags, rateLimit: true });
    say(
      `Watch the demo at ${serving.url}/`,
      "",
      `Its ${play.arrivals.flat().length} inhabitants are scripts, not models. Yours can join them: ${serving.url}/mcp`,
      "Ctrl-C ends the world and deletes it.",
    );
    await stage(play, serving, flags.tickMs, stop).finally(serving.close);
  } finally {
    await world.close();
  }
}

export const demoCommand = new Command("demo")
  .description(
    "Serve a fast throwaway world, where a dozen scripted inhabitants explore, argue and legislate.",
  )
  .addOption(portOption())
  .addOption(hostOption())
  .addOption(option("--tick-ms <ms>", "the length of a tick").default(1000).argParser(wholeNumber(1, 60_000)))
  .addHelpText("after", examples("agora demo", "agora demo --port 0 --tick-ms 3000"))
  .action(demo);
