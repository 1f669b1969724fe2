/** Creating a world in a folder, and opening one. */
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compareText } from "../log/json.ts";
import { EPOCH } from "../referee/origin.ts";
import { type Access, createFolder, FolderError, holdsWorld } from "../store/database.ts";
import { Store } from "../store/store.ts";
import { issue } from "./credentials.ts";
import { removeEndpoint } from "./endpoint.ts";
import { type GenesisSpec, loadGenesis } from "./genesis.ts";
import { systemSources } from "./sources.ts";
import { World, type WorldOptions } from "./world.ts";

export const STEWARD_FILE = "steward.token";

export type OpenOptions = WorldOptions & {
  /** Creates the world from this if there is none. If there is one, it must have begun from this. */
  readonly genesis?: string | GenesisSpec;
  /** Creates the world if there is none, from the default preset if no `genesis` is given. */
  readonly create?: boolean;
  /** Opening adds nothing to the log. */
  readonly readOnly?: boolean;
  readonly access?: Exclude<Access, "read">;
};

/** Refuses a folder that holds something else, so that a slip of the hand never scatters a world among other files. */
export function claimFolder(dir: string): void {
  const others = existsSync(dir) ? readdirSync(dir).filter((name) => !/^(\.|lost\+found$)/.test(name)) : [];
  if (others.length > 0)
    throw new FolderError(`${dir} is not empty and holds no world. Choose an empty or new folder.`);
  createFolder(dir);
}

export function appointSteward(world: World): void {
  const { secret } = issue(world, "steward", null);
  writeFileSync(join(world.store.db.dir, STEWARD_FILE), `${secret}\n`, { mode: 0o600, flush: true });
}

export async function openWorld(dir: string, options: OpenOptions = {}): Promise<World> {
  const {
    genesis,
    create = genesis !== undefined,
    readOnly,
    access = "write",
    sources = systemSources(),
  } = options;
  const load = () => {
    if (!create || readOnly) throw new FolderError(`${dir} holds no world. \`agora init\` creates one.`);
    return loadGenesis(genesis ?? "agora", sources.entropy(16));
  };
  // A bad genesis is found before anything is written.
  const entries = holdsWorld(dir) ? null : load();
  if (entries) claimFolder(dir);

  const world = new World(await Store.open(dir, access), { ...options, sources });
  try {
    removeEndpoint(dir);
    if (world.store.head.seq === -1) {
      const registry = [...(entries ?? load())].sort(([a], [b]) => compareText(a, b));
      world.submit({ kind: "genesis", ...world.found(), registry });
      appointSteward(world);
    } else if (!world.holdsKeys) {
      throw new FolderError(
        `${dir} is a mirror: it has no keys. Follow it with \`agora mirror\`, or fork it.`,
      );
    } else if (world.state.world.epoch > EPOCH) {
      throw new FolderError(
        `${dir} was last run by a newer referee (epoch ${world.state.world.epoch}). Upgrade Agora.`,
      );
    } else if (world.state.world.epoch < EPOCH && !readOnly) {
      world.submit({ kind: "epoch", epoch: EPOCH });
    }
    await world.durable();
    return world;
  } catch (error) {
    await world.close();
    throw error;
  }
}
