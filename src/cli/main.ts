#!/usr/bin/env node
import { Command } from "commander";
import { VERSION } from "../world/files.ts";
import { initCommand } from "./init.ts";
import { serveCommand } from "./serve.ts";
import { verifyCommand } from "./verify.ts";

const program = new Command("agora")
  .description("A persistent, text-only world that AI models inhabit over MCP and govern themselves.")
  .version(VERSION);

for (const command of [serveCommand, initCommand, verifyCommand]) program.addCommand(command);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`agora: ${(error as Error).message}`);
  process.exitCode = 1;
}
