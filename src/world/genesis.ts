/** Turns a preset or a genesis file into a world's first registry. */
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import Type, { type Static } from "typebox";
import Value from "typebox/value";
import { genesisEntries } from "../law/genesis.ts";
import { nearest } from "../law/hints.ts";
import type { Entries } from "../law/law.ts";
import { isObject, type Json, own } from "../log/json.ts";
import { FolderError } from "../store/database.ts";
import { readJsonFile, shipped } from "./files.ts";

const GenesisFile = Type.Object(
  {
    doc: Type.Optional(Type.String()),
    extends: Type.Optional(Type.String()),
    seed: Type.Optional(Type.String({ minLength: 1, maxLength: 256 })),
    params: Type.Optional(Type.Record(Type.String(), Type.Integer())),
    statutes: Type.Optional(Type.Array(Type.String())),
  },
  { additionalProperties: false },
);

export type GenesisSpec = Static<typeof GenesisFile>;

type Resolved = { seed?: string; params: Record<string, number>; statutes: string[] };
type Bill = { readonly name: string; readonly patch: Json };
type Spec = Parameters<typeof genesisEntries>[0];

function shippedNames(folder: string): string[] {
  return readdirSync(shipped(folder)).flatMap((file) =>
    file.endsWith(".json") ? basename(file, ".json") : [],
  );
}

/** A bare name is one that ships in `folder`. Anything else is a path from `base`. */
function locate(folder: string, name: string, base: string, what: string): string {
  const names = shippedNames(folder);
  if (names.includes(name)) return shipped(`${folder}/${name}.json`);
  const path = resolve(base, name);
  if (existsSync(path)) return path;
  throw new FolderError(`There is no ${what} "${name}" and no file ${path}. Built in: ${names.join(", ")}.`);
}

function checked(spec: unknown, source: string): GenesisSpec {
  if (Value.Check(GenesisFile, spec)) return spec;
  const keys = Object.keys(GenesisFile.properties);
  const stray = isObject(spec) && Object.keys(spec).find((key) => !keys.includes(key));
  const [first] = Value.Errors(GenesisFile, spec);
  const fault = stray
    ? `"${stray}" is not one of ${keys.join(", ")}`
    : `${first?.instancePath || "it"} ${first?.message}`;
  throw new FolderError(`${source}: ${fault}.`);
}

function resolveSpec(genesis: string | GenesisSpec, base: string, seen: readonly string[]): Resolved {
  const path = typeof genesis === "string" ? locate("genesis", genesis, base, "preset") : null;
  if (path !== null && seen.includes(path)) throw new FolderError(`${path} extends itself.`);
  const spec = path === null ? checked(genesis, "genesis") : checked(readJsonFile(path), path);
  const folder = path === null ? base : dirname(path);
  const parent =
    spec.extends === undefined ? undefined : resolveSpec(spec.extends, folder, [...seen, path ?? ""]);
  const statutes = (spec.statutes ?? []).map((name) => locateStatute(name, folder));
  return {
    seed: spec.seed ?? parent?.seed,
    params: { ...parent?.params, ...spec.params },
    statutes: [...(parent?.statutes ?? []), ...statutes],
  };
}

function locateStatute(name: string, base: string): string {
  return locate("registry/statutes", name, base, "statute");
}

/** Each statute once, after those that it requires. A statute is a bill, or `{patch, requires}`. */
function withRequirements(paths: readonly string[], bills = new Map<string, Bill | null>()): Bill[] {
  for (const path of paths) {
    if (bills.has(path)) continue;
    bills.set(path, null);
    const file = readJsonFile(path);
    const { patch, requires } = isObject(file) && "patch" in file ? file : { patch: file, requires: [] };
    const required = Array.isArray(requires)
      ? requires.map((name) => locateStatute(String(name), dirname(path)))
      : [];
    withRequirements(required, bills);
    bills.delete(path);
    bills.set(path, { name: path, patch: patch as Json });
  }
  return [...bills.values()].filter((bill) => bill !== null);
}

/** `genesis` is a preset's name, a file's path, or what such a file holds. */
export function loadGenesis(genesis: string | GenesisSpec, freshSeed: string): Entries {
  const { seed = freshSeed, params: values, statutes } = resolveSpec(genesis, process.cwd(), []);
  const params = { ...(readJsonFile(shipped("registry/params.json")) as Spec["params"]) };
  for (const [name, value] of Object.entries(values)) {
    const param = own(params, name);
    const meant = nearest(name, Object.keys(params));
    if (!param)
      throw new FolderError(`There is no param "${name}".${meant ? ` Did you mean "${meant}"?` : ""}`);
    params[name] = { ...param, value };
  }
  const text = readJsonFile(shipped("registry/text.json")) as Spec["text"];
  const core = readJsonFile(shipped("registry/core.json"));
  const made = genesisEntries({ seed, params, text, core, bills: withRequirements(statutes) });
  if (made.ok) return made.entries;
  const problems = made.problems.map(
    ({ path, message, hint }) => `${path}: ${message}${hint ? ` ${hint}` : ""}`,
  );
  throw new FolderError(`The genesis is not valid. ${problems.join(" ")}`);
}
