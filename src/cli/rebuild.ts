import { Command } from "commander";
import { rebuild } from "../world/rebuild.ts";
import { folderArgument, jsonOption } from "./options.ts";
import { examples, report, withProgress } from "./output.ts";
import { exitWhenInterrupted } from "./signals.ts";

export const rebuildCommand = new Command("rebuild")
  .description(
    "Work out a world's rows, indexes and mail again from its log. The log and the vault are kept.",
  )
  .addArgument(folderArgument())
  .addOption(jsonOption())
  .addHelpText("after", examples("agora rebuild", "agora rebuild /var/lib/agora/world"))
  .action(async (dir: string, { json }: { json?: boolean }) => {
    exitWhenInterrupted();
    const rebuilt = await withProgress("Rebuilding", (advance) => rebuild(dir, advance));
    report(
      json,
      { dir, ...rebuilt },
      `Rebuilt ${dir} from ${rebuilt.records} records: tick ${rebuilt.tick}.`,
    );
  });
