import { Command } from "commander";
import { FolderError, holdsWorld } from "../store/database.ts";
import { openWorld } from "../world/folder.ts";
import { folderArgument, genesisOption } from "./options.ts";

export const initCommand = new Command("init")
  .description("create a world")
  .addArgument(folderArgument())
  .addOption(genesisOption())
  .action(async (dir: string, { genesis = "agora" }: { genesis?: string }) => {
    if (holdsWorld(dir)) throw new FolderError(`${dir} already holds a world.`);
    const world = await openWorld(dir, { genesis });
    await world.close();
    console.log(`Created world ${world.state.world.id} in ${dir}. Serve it with: agora serve ${dir}`);
  });
