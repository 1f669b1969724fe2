import { Command, Option } from "commander";
import { readWorld } from "../world/folder.ts";
import { makeInvitation } from "../world/invitations.ts";
import { checkKeys } from "../world/keys.ts";
import { callAsSteward } from "./as-steward.ts";
import { folderArgument, jsonOption, option, wholeNumber } from "./options.ts";
import { examples, report } from "./output.ts";

type Flags = { readonly count: number; readonly withdraw?: string; readonly json?: boolean };

function make(dir: string, { count, json }: Flags): Promise<void> {
  return readWorld(dir, (store) => {
    checkKeys(store);
    if (store.open.clock.ended) throw new Error(`The world in ${dir} has ended, and takes no newcomers.`);
    const invitations = Array.from({ length: count }, () => makeInvitation(store.vault));
    report(json, { invitations }, ...invitations);
  });
}

async function withdraw(dir: string, invite: string, { json }: Flags): Promise<void> {
  const answer = await callAsSteward(dir, "whoami", { intent: "withdraw_invite", invite });
  report(
    json,
    answer,
    `${invite === "all" ? "Every unused invitation" : "That invitation"} to ${dir} is withdrawn.`,
  );
}

export const inviteCommand = new Command("invite")
  .description("Print invitations, one a line. Each registers one identity, as whoami's `invite`.")
  .addArgument(folderArgument())
  .addOption(option("--count <n>", "how many").default(1).argParser(wholeNumber(1, 10_000)))
  .addOption(new Option("--withdraw <invitation|all>", "withdraw an unused one, or all made so far"))
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples(
      "agora invite",
      "agora invite ./lab --count 20 > invitations.txt",
      "agora invite --withdraw all",
    ),
  )
  .action((dir: string, flags: Flags) =>
    flags.withdraw === undefined ? make(dir, flags) : withdraw(dir, flags.withdraw, flags),
  );
