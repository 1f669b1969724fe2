import { Command } from "commander";
import { backUp } from "../world/backup.ts";
import { folder, jsonOption } from "./options.ts";
import { examples, report, withProgress } from "./output.ts";
import { exitWhenInterrupted } from "./signals.ts";

export const backupCommand = new Command("backup")
  .description(
    "Copy a world as it stands at one commit, even while it is served. The copy holds its secrets.",
  )
  .argument("<dir>", "the world's folder", folder)
  .argument("<to>", "an empty or new folder", folder)
  .addOption(jsonOption())
  .addHelpText("after", examples("agora backup ./world ./backups/monday"))
  .action(async (dir: string, to: string, { json }: { json?: boolean }) => {
    exitWhenInterrupted();
    const backup = await withProgress("Backing up", (advance) => backUp(dir, to, advance));
    report(
      json,
      { dir: to, ...backup },
      `Backed up ${dir} to ${to}: tick ${backup.tick}, record ${backup.seq}.`,
    );
  });
