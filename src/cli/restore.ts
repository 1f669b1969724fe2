import { Command, Option } from "commander";
import { restore } from "../world/backup.ts";
import { folder, jsonOption } from "./options.ts";
import { examples, report } from "./output.ts";

export const restoreCommand = new Command("restore")
  .description(
    "Make a backup the world itself. It is for a world that has not gone on since; else fork the backup.",
  )
  .argument("<dir>", "a backup, or a copy of one", folder)
  // No variable sets this: consent to the irreversible must not be inherited.
  .addOption(new Option("-y, --yes", "confirm that the original stopped at the backup's tick, for good"))
  .addOption(jsonOption())
  .addHelpText("after", examples("agora restore ./world --yes"))
  .action(async (dir: string, { yes, json }: { yes?: boolean; json?: boolean }) => {
    await restore(dir, (tick) => {
      if (yes) return;
      throw new Error(
        `${dir} was taken during tick ${tick}. If its world ever closes that tick, or has, the two will sign different histories: fork the backup instead. If not, add --yes.`,
      );
    });
    report(json, { dir }, `${dir} is now the world. Serve it with: agora serve ${dir}`);
  });
