/** Turns a preset or a genesis file into a world's first registry. */
import { dirname } from "node:path";
import Type, { type Static } from "typebox";
import { genesisEntries } from "../law/genesis.ts";
import type { Entries, Problem } from "../law/law.ts";
import { checkParamValue } from "../law/patches/param-set.ts";
import { ByName, Closed } from "../law/shape.ts";
import { Site, showProblem } from "../law/site.ts";
import { own } from "../log/json.ts";
import { FolderError } from "../store/database.ts";
import { fitting, locate, readJsonFile, shipped } from "./files.ts";
import { locateStatute, withRequirements } from "./statutes.ts";

const GenesisFile = Closed({
  doc: Type.Optional(Type.String()),
  extends: Type.Optional(Type.String()),
  seed: Type.Optional(Type.String({ maxLength: 256 })),
  params: Type.Optional(ByName(Type.Integer(), "Values by name, a statute's params included.")),
  statutes: Type.Optional(Type.Array(Type.String())),
});

export type GenesisSpec = Static<typeof GenesisFile>;

/** A param's value, and the file that gave it. */
type Setting = { readonly value: number; readonly source: string };
type Resolved = { source: string; seed?: string; settings: Map<string, Setting>; statutes: string[] };
type Spec = Parameters<typeof genesisEntries>[0];

function resolveSpec(genesis: string | GenesisSpec, base: string, seen: readonly string[]): Resolved {
  const path = typeof genesis === "string" ? locate("genesis", genesis, base, "preset", seen.at(-1)) : null;
  if (path !== null && seen.includes(path)) throw new FolderError(`${path} extends itself.`);
  const source = path ?? "genesis";
  // A caller's own object may hold `undefined`, which a file cannot.
  const spec = fitting(GenesisFile, path ? readJsonFile(path) : JSON.parse(JSON.stringify(genesis)), source);
  const folder = path === null ? base : dirname(path);
  const parent =
    spec.extends === undefined ? undefined : resolveSpec(spec.extends, folder, [...seen, source]);
  const settings = new Map(parent?.settings);
  for (const [name, value] of Object.entries(spec.params ?? {})) settings.set(name, { value, source });
  const statutes = (spec.statutes ?? []).map((name) => locateStatute(name, folder, source));
  return {
    source,
    // Editors differ in how they save an accent, and the lattice should not.
    seed: spec.seed?.normalize() ?? parent?.seed,
    settings,
    statutes: [...(parent?.statutes ?? []), ...statutes],
  };
}

function invalid(problems: readonly Problem[]): FolderError {
  return new FolderError(problems.map(showProblem).join(" "));
}

function build(spec: Spec, source: string): Entries {
  const made = genesisEntries(spec);
  if (made.ok) return made.entries;
  const inBill = ({ path }: Problem) => spec.bills.some(({ name }) => path.startsWith(name));
  throw invalid(made.problems.map((problem) => (inBill(problem) ? problem : { ...problem, path: source })));
}

/** `genesis` is a preset's name, a file's path, or what such a file holds. */
export function loadGenesis(genesis: string | GenesisSpec, freshSeed: string): Entries {
  const { source, seed = freshSeed, settings, statutes } = resolveSpec(genesis, process.cwd(), []);
  const params = { ...(readJsonFile(shipped("registry/params.json")) as Spec["params"]) };
  for (const [name, { value }] of settings) {
    const param = own(params, name);
    // One that is out of bounds is reported below, with its file.
    if (param && param.min <= value && value <= param.max) params[name] = { ...param, value };
  }
  const text = readJsonFile(shipped("registry/text.json")) as Spec["text"];
  const core = readJsonFile(shipped("registry/core.json"));
  const bills = withRequirements(statutes).map(({ path, patch }) => ({ name: `${path}: $`, patch }));
  const entries = build({ seed, params, text, core, bills }, source);

  const problems: Problem[] = [];
  for (const [name, { value, source }] of settings)
    checkParamValue(entries, name, value, new Site(`${source}: params`, problems).at(name));
  if (problems.length > 0) throw invalid(problems);

  // The file has the last word on the params that statutes define or set.
  const late = [...settings].flatMap(([name, { value, source }]) => {
    const patch = { kind: "param.set", path: `params.${name}`, value };
    return entries.get(patch.path)?.value === value ? [] : { name: `${source}: ${patch.path}`, patch };
  });
  return late.length === 0
    ? entries
    : build({ seed, params, text, core, bills: [...bills, ...late] }, source);
}
