import { Command, Option } from "commander";
import { readWorld } from "../world/folder.ts";
import { forkWorld } from "../world/fork.ts";
import { folder, jsonOption, option, wholeNumber } from "./options.ts";
import { examples, report, withProgress } from "./output.ts";
import { exitWhenInterrupted } from "./signals.ts";

type Flags = { readonly at?: number; readonly keepCredentials?: boolean; readonly json?: boolean };

export const forkCommand = new Command("fork")
  .description("Branch a new world, with keys of its own, from the close of a released tick.")
  .argument("<dir>", "the folder of a world or a mirror", folder)
  .argument("<to>", "an empty or new folder", folder)
  .addOption(
    option("--at <tick>", "the last tick that they share (default: the newest released)").argParser(
      wholeNumber(0),
    ),
  )
  // No variable sets this: consent to share credentials must not be inherited.
  .addOption(
    new Option("--keep-credentials", "for a successor that you will run: inhabitants' tokens work in both"),
  )
  .addOption(jsonOption())
  .addHelpText("after", examples("agora fork ./world ./what-if --at 250"))
  .action(async (dir: string, to: string, { at, keepCredentials, json }: Flags) => {
    exitWhenInterrupted();
    const fork = await readWorld(dir, (store) =>
      withProgress("Forking", (progress) => forkWorld(store, to, { at, keepCredentials, progress })),
    );
    const said = `Forked ${dir} at tick ${fork.parent.tick} into world ${fork.world}. Serve it with: agora serve ${to}`;
    const left = `No credential of ${dir} works in it. If it is to replace that world, fork with --keep-credentials.`;
    report(json, { dir: to, ...fork }, said, ...(keepCredentials ? [] : [left]));
  });
