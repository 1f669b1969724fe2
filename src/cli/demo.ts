import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { type Address, type Serving, serveWorld } from "../http/serve.ts";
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
async function stage(play: Play, { url, service }: Serving, tickMs: number, stop: Promise<unknown>) {
  const { world, ticker } = service;
  const troupe = new Troupe(play, new URL("/mcp", url), complain);
  const over = new AbortController();
  stop.then(() => over.abort());
  ticker.hold();
  try {
    while (!over.signal.aborted) {
      await Promise.all([troupe.perform(), pause(tickMs, over.signal)]);
      world.closeTick();
    }
  } finally {
    await troupe.close();
  }
}

async function demo(flags: Flags): Promise<void> {
  const stop = interrupted();
  const play = readPlay();
  const dir = join(temporaryFolder(tmpdir()), "world");
  const world = await openWorld(dir, { genesis: play.genesis, create: true, access: "scratch" });
  try {
    // The whole cast calls from one address, and faster than the limits would let it.
    const serving = await serveWorld(world, { ...flags, rateLimit: false });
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
