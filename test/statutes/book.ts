/** The statutes of the frontier, each after those that it requires. */
import { basename } from "node:path";
import { compileLaw } from "../../src/law/compile.ts";
import { readJsonFile, shipped } from "../../src/world/files.ts";
import { loadGenesis } from "../../src/world/genesis.ts";
import { withRequirements } from "../../src/world/statutes.ts";

export const NAMES = readJsonFile(shipped("genesis/frontier.json")).statutes;

export const STATUTES = withRequirements(NAMES.map((name) => shipped(`registry/statutes/${name}.json`))).map(
  (statute) => ({ ...statute, name: basename(statute.path, ".json") }),
);

export const lawOf = (genesis) => compileLaw(loadGenesis(genesis, "scenario"), 0);
