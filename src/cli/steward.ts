/** The Steward's orders. They go through the same tools as anybody's calls, served or not. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, Option } from "commander";
import type { JsonObject } from "../log/json.ts";
import type { Answer, Outcome } from "../mcp/tool.ts";
import type { StewardOrder } from "../referee/steward.ts";
import { checkFormat, holdsWorld } from "../store/database.ts";
import { readEndpoint } from "../world/endpoint.ts";
import { readJsonFile, VERSION } from "../world/files.ts";
import { openWorld, readWorld, STEWARD_FILE } from "../world/folder.ts";
import { holdsKeys } from "../world/world.ts";
import { folderArgument, jsonOption } from "./options.ts";
import { examples, report } from "./output.ts";

type Flags = { readonly json?: boolean };
type ProposeFlags = Flags & { title?: string; rationale?: string; dryRun?: boolean };
type Name = "speak" | "propose";

async function callServer(url: string, name: Name, args: JsonObject): Promise<Outcome> {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const client = new Client({ name: "agora steward", version: VERSION });
  try {
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)));
    const { tools } = await client.listTools();
    if (!tools.some((tool) => tool.name === name))
      throw new Error(`The world is served read-only at ${url}, so it takes no orders.`);
    return (await client.callTool({ name, arguments: args })).structuredContent as Outcome;
  } finally {
    await client.close();
  }
}

async function callFolder(dir: string, name: Name, args: JsonObject): Promise<Outcome> {
  const { LocalWorld } = await import("../library/local-world.ts");
  const local = new LocalWorld(await openWorld(dir));
  return (await local.call(name, args as never).finally(() => local.close())) as Outcome;
}

async function callAsSteward(dir: string, name: Name, given: JsonObject): Promise<Answer> {
  checkFormat(dir);
  const path = join(dir, STEWARD_FILE);
  if (!existsSync(path))
    throw new Error(`${path} is missing. A mirror has none; else restore it from a backup.`);
  const args = { ...given, sessionToken: readFileSync(path, "utf8").trim() };
  const url = await readEndpoint(dir);
  const outcome = await (url ? callServer(url, name, args) : callFolder(dir, name, args));
  if (outcome.ok) return outcome;
  throw new Error(
    outcome.code === "bad_token" ? `${path} is not this world's Steward token.` : outcome.reason,
  );
}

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
