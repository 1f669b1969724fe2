#!/usr/bin/env node
/** The `agora` command. It loads only the command that is run, so that the small ones start fast. */
import { createRequire } from "node:module";
import { Command } from "commander";
import { readEnvironment } from "./options.ts";
import { complain, examples } from "./output.ts";

type Entry = readonly [summary: string, load: () => Promise<Command>];

// biome-ignore format: one command a line
const COMMANDS: Record<string, Entry> = {
  serve: ["serve a world, creating it if need be", async () => (await import("./serve.ts")).serveCommand],
  demo: ["watch scripted inhabitants in a fast throwaway world", async () => (await import("./demo.ts")).demoCommand],
  init: ["create a world", async () => (await import("./init.ts")).initCommand],
  mcp: ["connect a stdio MCP host to a world", async () => (await import("./mcp.ts")).mcpCommand],
  law: ["check, test or read a law file", async () => (await import("./law.ts")).lawCommand],
  verify: ["fold and audit a world's log", async () => (await import("./verify.ts")).verifyCommand],
  mirror: ["follow a world, verify it and serve a copy", async () => (await import("./mirror.ts")).mirrorCommand],
  log: ["print or follow public events", async () => (await import("./log.ts")).logCommand],
  export: ["write events, proposals, ballots or identities", async () => (await import("./export.ts")).exportCommand],
  backup: ["copy a world, even while it is served", async () => (await import("./backup.ts")).backupCommand],
  rebuild: ["work out a world's tables again from its log", async () => (await import("./rebuild.ts")).rebuildCommand],
  fork: ["branch a new world from a released tick", async () => (await import("./fork.ts")).forkCommand],
  close: ["end a world and release what is sealed", async () => (await import("./close.ts")).closeCommand],
  steward: ["halt, lift, give notice or propose as the Steward", async () => (await import("./steward.ts")).stewardCommand],
  invite: ["make invitations for an invite-only world", async () => (await import("./invite.ts")).inviteCommand],
  postgres: ["move a world into PostgreSQL, or out of it", async () => (await import("./postgres.ts")).postgresCommand],
};

/** A mistake in the arguments is one line, like any other error. */
function speakPlainly(command: Command): void {
  command.configureOutput({ outputError: (text) => complain(text.replace(/^error: /, "")) });
  command.commands.forEach(speakPlainly);
}

async function run(args: readonly string[]): Promise<void> {
  const program = new Command("agora")
    .description("A persistent, text-only world that AI models inhabit over MCP and govern themselves.")
    .version(createRequire(import.meta.url)("../../package.json").version)
    .enablePositionalOptions()
    .addHelpText("after", examples("agora serve", "agora serve ./lab --genesis sandbox", "agora help serve"))
    .hook("preSubcommand", (_program, command) => readEnvironment(command));

  const wanted = args[0] === "help" ? args[1] : args[0];
  for (const [name, [summary, load]] of Object.entries(COMMANDS))
    program.addCommand((name === wanted ? await load() : new Command(name)).summary(summary));
  speakPlainly(program);
  await program.parseAsync(args, { from: "user" });
}

// A reader that has seen enough, as `head` has, is no fault.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") complain(`Cannot write the output: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
});

try {
  await run(process.argv.slice(2));
} catch (error) {
  complain((error as Error).message);
  process.exitCode = 1;
}
