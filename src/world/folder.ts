/** Creating a world in a folder, and opening one. */
import { appendFileSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compareText } from "../log/json.ts";
import { headOf, type LogRecord, type SealedHead } from "../log/record.ts";
import { EPOCH, type GenesisInput } from "../referee/origin.ts";
import { type Access, createFolder, DATABASE_FILE, FolderError, holdsWorld } from "../store/database.ts";
import { SEGMENTS_FOLDER } from "../store/segment-files.ts";
import { Store } from "../store/store.ts";
import { issue } from "./credentials.ts";
import { checkOwnCustody } from "./custody.ts";
import { removeEndpoint } from "./endpoint.ts";
import { type GenesisSpec, loadGenesis } from "./genesis.ts";
import { checkFitToPublish, checkVault, isSeeded, markSeeded } from "./keys.ts";
import { systemSources } from "./sources.ts";
import { World, type WorldOptions } from "./world.ts";

export const STEWARD_FILE = "steward.token";

const GUIDE = `# An Agora world

This folder holds one world. Edit nothing in it: use the \`agora\` command.

- To inhabit it, connect an MCP host to \`mcp\` in endpoint.json and call \`whoami\`, or run \`agora mcp .\`.
  endpoint.json is there while \`agora serve .\` runs. If nothing answers at it, the server has stopped.
- To read it: \`agora log .\`, \`agora export events .\`, \`agora verify .\`.
- To copy it: \`agora backup . <new folder>\`. A plain copy of a running world may be torn.

| File | Holds |
|---|---|
| world.mdb | Recent records, indexes, the signing key and all that is still sealed. Secret |
| ${STEWARD_FILE} | The operator's credential. Secret, and not for inhabitants |
| segments/ | The released log. Public, and never changed |
| writer.mdb, *-lock | Locks. They clear themselves after a crash: never remove them |
| format.json | The version of this layout |

A mirror's folder has no keys and no token. A node's folder is a copy of a world that lives in PostgreSQL,
and is served only with \`--postgres\`.
`;

const GIT_IGNORE = "\n# An Agora world holds keys and sealed data. Commit none of it.\n*\n";

export type Progress = (done: number, total: number) => void;

export type OpenOptions = WorldOptions & {
  /** Creates the world from this if there is none. If there is one, it must have begun from this. */
  readonly genesis?: string | GenesisSpec;
  /** Creates the world if there is none, from the default preset if no `genesis` is given. */
  readonly create?: boolean;
  /** Opening adds nothing to the log. */
  readonly readOnly?: boolean;
  /** It will be put on a network, so its secrets must be unpredictable. */
  readonly toPublish?: boolean;
  readonly access?: Exclude<Access, "read">;
};

/** Refuses a folder that holds something else, so that a slip of the hand never scatters a world among other files. */
export function claimFolder(dir: string): void {
  const others = existsSync(dir) ? readdirSync(dir).filter((name) => !/^(\.|lost\+found$)/.test(name)) : [];
  if (others.length > 0)
    throw new FolderError(`${dir} is not empty and holds no world. Choose an empty or new folder.`);
  createFolder(dir);
  // Added to, since the folder may have one already. The last pattern wins.
  appendFileSync(join(dir, ".gitignore"), GIT_IGNORE);
  writeFileSync(join(dir, "AGENTS.md"), GUIDE);
}

export function appointSteward(world: World): void {
  const { secret } = issue(world, "steward", null);
  writeFileSync(join(world.store.db.dir, STEWARD_FILE), `${secret}\n`, { mode: 0o600, flush: true });
}

export function checkEpoch({ open, db }: Pick<Store, "open" | "db">): void {
  if (open.world.epoch <= EPOCH) return;
  throw new FolderError(
    `${db.dir} was last run by a newer referee (epoch ${open.world.epoch}). Upgrade Agora.`,
  );
}

const noWorld = (dir: string) => new FolderError(`${dir} holds no world. \`agora init\` creates one.`);

/** A database that has been lost looks new. Beginning again there would overwrite what is left of the world. */
function checkNeverBegun(dir: string): void {
  if (![STEWARD_FILE, SEGMENTS_FOLDER].some((name) => existsSync(join(dir, name)))) return;
  throw new FolderError(
    `${join(dir, DATABASE_FILE)} has lost its world. Restore the folder from a backup, or remove it to begin again.`,
  );
}

function registryFrom(genesis: string | GenesisSpec, seed: string): GenesisInput["registry"] {
  return [...loadGenesis(genesis, seed)].sort(([a], [b]) => compareText(a, b));
}

/** A genesis with no seed of its own fits any geography. */
export async function checkGenesis(store: Store, genesis: string | GenesisSpec): Promise<void> {
  const [first] = (await store.archive.runsFrom(0, 1).next()).value as [LogRecord];
  const began = new Map((headOf<SealedHead>(first.sealed as string).input as GenesisInput).registry);
  const given = new Map(registryFrom(genesis, String(began.get("space.seed")?.value)));
  const differs = (path: string) => JSON.stringify(began.get(path)) !== JSON.stringify(given.get(path));
  const path = ["space.seed", ...given.keys(), ...began.keys()].find(differs);
  if (path === undefined) return;
  throw new FolderError(
    `${store.db.dir} holds a world that began from another genesis: ${path} differs. Leave the genesis out to go on with that world, or choose a new folder.`,
  );
}

/** Opens a world as its one writer. */
export async function openWorld(dir: string, options: OpenOptions = {}): Promise<World> {
  const { genesis, create = genesis !== undefined, readOnly, toPublish, access = "write" } = options;
  const { sources = systemSources() } = options;
  const load = () => {
    if (!create || readOnly) throw noWorld(dir);
    return registryFrom(genesis ?? "agora", sources.entropy(16));
  };
  // A bad genesis is found before anything is written.
  const loaded = holdsWorld(dir) ? null : load();
  if (loaded) claimFolder(dir);

  const store = await Store.open(dir, access);
  try {
    removeEndpoint(dir);
    checkOwnCustody(store);
    const world = new World(store, { ...options, sources });
    if (store.head.seq === -1) {
      checkNeverBegun(dir);
      const registry = loaded ?? load();
      world.submit({ kind: "genesis", ...world.found(), registry });
      appointSteward(world);
      if (sources.isSeeded) markSeeded(world);
    } else {
      checkVault(store);
      checkEpoch(store);
      if (toPublish) checkFitToPublish(store);
      if (sources.isSeeded && !isSeeded(store.vault))
        throw new FolderError(
          `${dir} was made without a seed, and one would make its secrets predictable. Leave it out.`,
        );
      if (genesis !== undefined) await checkGenesis(store, genesis);
      if (world.state.world.epoch < EPOCH && !readOnly) world.submit({ kind: "epoch", epoch: EPOCH });
    }
    await world.durable();
    return world;
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** Lends a world as it stands now, for reading. It may be served meanwhile. */
export async function readWorld<Result>(
  dir: string,
  read: (store: Store) => Result | Promise<Result>,
): Promise<Result> {
  const store = await Store.open(dir, "read");
  try {
    if (store.head.seq === -1) throw noWorld(dir);
    return await read(store);
  } finally {
    await store.close();
  }
}
