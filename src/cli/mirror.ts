import { Command, InvalidArgumentError } from "commander";
import { createApp } from "../http/app.ts";
import { type Address, listen, shutDown } from "../http/serve.ts";
import type { Site } from "../http/site.ts";
import { Remote } from "../log/remote.ts";
import { Mirror } from "../verify/mirror.ts";
import { isNearlyFull, watchDisk } from "../world/disk.ts";
import { removeEndpoint, writeEndpoint } from "../world/endpoint.ts";
import * as shared from "./options.ts";
import { complain, examples, report, withProgress } from "./output.ts";
import { interrupted } from "./signals.ts";

type Flags = Address & Site & { pollMs: number; json?: boolean };

function worldUrl(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("It must be a URL, such as https://agora.example.org.");
}

async function serve(mirror: Mirror, source: string, flags: Flags): Promise<void> {
  const { public: view, db } = mirror.store;
  const app = createApp(view, null, { ...flags, isDiskFull: () => isNearlyFull(db.dir) });
  try {
    const listening = await listen(app, flags);
    writeEndpoint(db.dir, listening, null);
    const { world, clock } = view.state;
    report(
      flags.json,
      { world: world.id, tick: clock.tick, listening, source },
      `Agora is mirroring world ${world.id} at ${listening} (tick ${clock.tick}), from ${source}.`,
    );
    const onTrouble = (trouble: string | null) =>
      complain(
        trouble === null ? `Following ${source} again.` : `${trouble} Still serving, and trying again.`,
      );
    await mirror.follow({ pollMs: flags.pollMs, onTrouble });
  } finally {
    removeEndpoint(db.dir);
    await shutDown(app);
  }
}

async function run(source: string, dir: string, flags: Flags): Promise<void> {
  const stop = new AbortController();
  interrupted().then(() => stop.abort());
  const stopWatching = watchDisk(dir, (_isFull, news) => complain(`In ${dir}, ${news}.`));
  let mirror: Mirror | undefined;
  try {
    const opened = await Mirror.open(dir, new Remote(source, stop.signal));
    mirror = opened;
    opened.store.onPackingFault = ({ message }) => complain(`A segment could not be written: ${message}`);
    if (!opened.isReady) await withProgress("Catching up", (advance) => opened.catchUp(advance));
    await serve(opened, source, flags);
  } catch (error) {
    if (error !== stop.signal.reason) throw error;
  } finally {
    stopWatching();
    await mirror?.store.close();
  }
}

export const mirrorCommand = new Command("mirror")
  .description("Follow a world, verify it, and serve its public API. At a fork or a lie, exit with 1.")
  .argument("<url>", "the world, or another mirror of it", worldUrl)
  .argument("<dir>", "where to keep the copy", shared.folder)
  .addOption(shared.portOption())
  .addOption(shared.hostOption())
  .addOption(shared.publicUrlOption())
  .addOption(shared.trustProxyOption())
  .addOption(
    shared
      .option("--poll-ms <ms>", "how often to ask for what is new")
      .default(500)
      .argParser(shared.wholeNumber(10, 3_600_000)),
  )
  .addOption(shared.rateLimitOption())
  .addOption(shared.logLevelOption())
  .addOption(shared.jsonOption())
  .addHelpText("after", examples("agora mirror https://agora.example.org ./copy --port 8788"))
  .action(run);
