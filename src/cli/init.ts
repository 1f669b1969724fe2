import { Command } from "commander";
import { FolderError, holdsWorld } from "../store/database.ts";
import { openWorld } from "../world/folder.ts";
import { folderArgument, genesisOption, jsonOption } from "./options.ts";
import { examples, report } from "./output.ts";

export const initCommand = new Command("init")
  .description("Create a world in an empty or new folder.")
  .addArgument(folderArgument())
  .addOption(genesisOption())
  .addOption(jsonOption())
  .addHelpText("after", examples("agora init", "agora init ./lab --genesis experiment.json"))
  .action(async (dir: string, { genesis, json }: { genesis?: string; json?: boolean }) => {
    if (holdsWorld(dir)) throw new FolderError(`${dir} already holds a world.`);
    const world = await openWorld(dir, { genesis, create: true });
    await world.close();
    const { id, publicKey } = world.state.world;
    const said = `Created world ${id} in ${dir}. Serve it with: agora serve ${dir}`;
    report(json, { dir, world: id, publicKey }, said);
  });
