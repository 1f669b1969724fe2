import { createInterface } from "node:readline";
import { Command, Option } from "commander";
import { openWorld } from "../world/folder.ts";
import { folderArgument, jsonOption } from "./options.ts";
import { examples, report, safe, withProgress } from "./output.ts";

async function confirm(dir: string): Promise<void> {
  const warning = `This ends the world in ${dir} for good, and publishes all that is still sealed.`;
  if (!process.stdin.isTTY) throw new Error(`${warning} Add --yes to do it.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once("close", () => resolve(""));
    terminal.question(`${safe(warning)}\nType "close" to do it: `, resolve);
  });
  terminal.close();
  if (answer.trim() !== "close") throw new Error("The world was not closed.");
}

async function close(dir: string, { yes, json }: { yes?: boolean; json?: boolean }): Promise<void> {
  const world = await openWorld(dir);
  try {
    if (world.state.clock.ended) throw new Error(`The world in ${dir} has ended already.`);
    if (!yes) await confirm(dir);
    await withProgress("Releasing", async () => {
      const closed = world.closeTick(true);
      if (!closed.ok) throw new Error(closed.reason);
      await world.durable();
      await world.store.packed();
    });
    const { checkpoint } = world.public;
    const said = `The world in ${dir} ended with tick ${checkpoint.tick}, and all of it is released.`;
    report(json, { dir, ...checkpoint }, said, `It can still be read: agora serve ${dir}`);
  } finally {
    await world.close();
  }
}

export const closeCommand = new Command("close")
  .description("End a world for good, and release all that is still sealed. Stop its server first.")
  .addArgument(folderArgument())
  // No variable sets this: consent to the irreversible must not be inherited.
  .addOption(new Option("-y, --yes", "do not ask"))
  .addOption(jsonOption())
  .addHelpText("after", examples("agora close ./lab", "agora close ./lab --yes"))
  .action(close);
