/** The Steward's orders. */
import { Command, Option } from "commander";
import type { StewardOrder } from "../referee/steward.ts";
import { holdsWorld } from "../store/database.ts";
import { readEndpoint } from "../world/endpoint.ts";
import { readJsonFile } from "../world/files.ts";
import { readWorld } from "../world/folder.ts";
import { holdsKeys } from "../world/world.ts";
import { callAsSteward } from "./as-steward.ts";
import { folderArgument, jsonOption } from "./options.ts";
import { examples, report } from "./output.ts";

type Flags = { readonly json?: boolean };
type ProposeFlags = Flags & { title?: string; rationale?: string; dryRun?: boolean };

/** With the words left out, the folder would be published in their place, and ./world would get the order. */
function checkWords(name: StewardOrder, text: string): void {
  if (text === "" || !(holdsWorld(text) || /^(~|\.{0,2})\/\S*$/.test(text))) return;
  throw new Error(
    `${text} is a path, where the words to publish belong. Write: agora steward ${name} "<words>" ${text}`,
  );
}

async function order(name: StewardOrder, text: string, dir: string, { json }: Flags): Promise<void> {
  checkWords(name, text);
  const answer = await callAsSteward(dir, "speak", { [name]: true, text });
  report(
    json,
    answer,
    `The ${name} is on the Record. The world in ${dir} is ${answer.halted ? "" : "not "}halted.`,
  );
}

async function propose(file: string, dir: string, { json, ...flags }: ProposeFlags): Promise<void> {
  const answer = await callAsSteward(dir, "propose", { patch: readJsonFile(file), ...flags });
  const verdict = flags.dryRun
    ? `It is valid in ${dir}, at Layer ${answer.tier}. Nothing was filed.`
    : `Proposal ${answer.proposalId} is on the docket of ${dir} until tick ${answer.resolutionTick}.`;
  report(json, answer, ...String(answer.rendering).split("\n"), "", verdict);
}

async function status(dir: string, { json }: Flags): Promise<void> {
  const [{ clock, population }, mirror] = await readWorld(
    dir,
    ({ open, vault }) => [open, !holdsKeys(vault)] as const,
  );
  const identities = `${population} ${population === 1 ? "identity" : "identities"}`;
  const { tick, horizon, halt, owesPostmortem, ended } = clock;
  const url = (await readEndpoint(dir)) ?? null;
  report(
    json,
    { tick, horizon, identities: population, halt, owesPostmortem, ended, mirror, url },
    `The ${mirror ? "mirror" : "world"} in ${dir} is at tick ${tick}, with ${identities}. It is ${url ? `served at ${url}` : "not served"}.`,
    ...(ended ? ["It has ended."] : []),
    ...(halt === null ? [] : [`It is halted: ${halt}`]),
    ...(owesPostmortem ? ["The last halt has no postmortem yet."] : []),
  );
}

export const stewardCommand = new Command("steward")
  .description("Act as the Steward, whether or not the world is served. Every order is public.")
  .addHelpText(
    "after",
    examples(
      'agora steward halt "Moving to a larger disk"',
      "agora steward lift",
      'agora steward propose bill.json ./lab --title "Name the world"',
    ),
  );

function subcommand(usage: string, description: string): Command {
  return stewardCommand
    .command(usage)
    .description(description)
    .addArgument(folderArgument())
    .addOption(jsonOption());
}

subcommand("status", "show the tick, any halt, and where it is served").action(status);
subcommand("halt <reason>", "freeze ticks and refuse acts").action((text, dir, flags) =>
  order("halt", text, dir, flags),
);
subcommand("lift", "end a halt").action((dir, flags) => order("lift", "", dir, flags));
subcommand("postmortem <text>", "account for the last halt").action((text, dir, flags) =>
  order("postmortem", text, dir, flags),
);
subcommand("bootstrap <notice>", "tell everyone something, while below the quorum floor").action(
  (text, dir, flags) => order("bootstrap", text, dir, flags),
);
subcommand("propose <file>", "put the patch or bill in a JSON file on the docket")
  .addOption(new Option("--title <title>", "a short title"))
  .addOption(new Option("--rationale <text>", "the case for it"))
  .addOption(new Option("--dry-run", "check it, and file nothing"))
  .action(propose);
