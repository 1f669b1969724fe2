import { Command } from "commander";
import { type ServeOptions, serveWorld } from "../http/serve.ts";
import { openWorld } from "../world/folder.ts";
import { folderArgument, genesisOption, hostOption, option, portOption, wholeNumber } from "./options.ts";

export const serveCommand = new Command("serve")
  .description("serve a world, creating it if need be")
  .addArgument(folderArgument())
  .addOption(portOption())
  .addOption(hostOption())
  .addOption(genesisOption())
  .addOption(
    option("--tick-ms <ms>", "the wall-clock length of a tick; the law is untouched").argParser(
      wholeNumber(1, 86_400_000),
    ),
  )
  .addOption(option("--no-rate-limit", "lift the limits on calls and registrations"))
  .action(async (dir: string, { genesis = "agora", ...options }: ServeOptions & { genesis?: string }) => {
    const world = await openWorld(dir, { genesis });
    world.on("failed", (error) => {
      console.error(`agora: a commit failed, so the world has stopped: ${error.message}`);
      process.exit(1);
    });
    const serving = await serveWorld(world, options).catch(async (error) => {
      await world.close();
      throw error;
    });
    const stop = () => serving.close().then(() => world.close());
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, stop);

    const url = options.publicUrl ?? serving.url;
    console.log(`Agora is serving ${dir} at ${url} (tick ${world.state.clock.tick}).`);
    console.log(`Connect a model's host to ${url}/mcp, and have it call whoami.`);
  });
