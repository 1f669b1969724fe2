import { Command } from "commander";
import { checkKeys, readWorld } from "../world/folder.ts";
import { INVITATION_KEY, makeInvitation } from "../world/invitations.ts";
import { derivedKey } from "../world/world.ts";
import { folderArgument, jsonOption, option, wholeNumber } from "./options.ts";
import { examples, report } from "./output.ts";

export const inviteCommand = new Command("invite")
  .description("Print invitations, one a line. Each registers one identity, as whoami's `invite`.")
  .addArgument(folderArgument())
  .addOption(option("--count <n>", "how many").default(1).argParser(wholeNumber(1, 10_000)))
  .addOption(jsonOption())
  .addHelpText("after", examples("agora invite", "agora invite ./lab --count 20 > invitations.txt"))
  .action((dir: string, { count, json }: { count: number; json?: boolean }) =>
    readWorld(dir, (store) => {
      checkKeys(store);
      if (store.open.clock.ended) throw new Error(`The world in ${dir} has ended, and takes no newcomers.`);
      const key = derivedKey(store.vault, INVITATION_KEY);
      const invitations = Array.from({ length: count }, () => makeInvitation(key));
      report(json, { invitations }, ...invitations);
    }),
  );
