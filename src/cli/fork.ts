import { Command } from "commander";
import { readWorld } from "../world/folder.ts";
import { forkWorld } from "../world/fork.ts";
import { holdsKeys } from "../world/world.ts";
import { folder, jsonOption, option, wholeNumber } from "./options.ts";
import { examples, report, withProgress } from "./output.ts";
import { exitWhenInterrupted } from "./signals.ts";

type Flags = { readonly at?: number; readonly credentials: boolean; readonly json?: boolean };

const FROM_A_MIRROR =
  "A mirror holds only the log. Nobody can act as an old identity, and anybody can register unless you add --invite-only.";

export const forkCommand = new Command("fork")
  .description("Branch a new world, with keys of its own, from the close of a released tick.")
  .argument("<dir>", "the folder of a world or a mirror", folder)
  .argument("<to>", "an empty or new folder", folder)
  .addOption(
    option("--at <tick>", "the last tick that they share (default: the newest released)").argParser(
      wholeNumber(0),
    ),
  )
  .addOption(
    option("--no-credentials", "for a fork that somebody else will run: no token of the parent works in it"),
  )
  .addOption(jsonOption())
  .addHelpText("after", examples("agora fork ./world ./what-if --at 250"))
  .action(async (dir: string, to: string, { at, credentials, json }: Flags) => {
    exitWhenInterrupted();
    const { fork, isMirror } = await readWorld(dir, async (store) => ({
      fork: await withProgress("Forking", (progress) => forkWorld(store, to, { at, credentials, progress })),
      isMirror: !holdsKeys(store.vault),
    }));
    const said = `Forked ${dir} at tick ${fork.parent.tick} into world ${fork.world}. Serve it with: agora serve ${to}`;
    report(json, { dir: to, ...fork }, said, ...(isMirror ? [FROM_A_MIRROR] : []));
  });
