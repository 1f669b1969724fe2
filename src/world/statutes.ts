/** Law files: a bare bill, and beside it in `about/` its title, what it requires, and its scenarios. */
import { existsSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import Type, { type Static } from "typebox";
import { LIMITS } from "../law/limits.ts";
import { Closed } from "../law/shape.ts";
import type { Json } from "../log/json.ts";
import { FolderError } from "../store/database.ts";
import { fitting, locate, readJsonFile } from "./files.ts";

const About = Closed({
  title: Type.Optional(Type.String({ maxLength: LIMITS.titleLength })),
  doc: Type.Optional(Type.String({ maxLength: LIMITS.rationaleLength })),
  requires: Type.Optional(Type.Array(Type.String())),
  scenarios: Type.Optional(Type.Array(Type.Unsafe<Json>({}))),
});

export type Statute = Required<Static<typeof About>> & {
  readonly path: string;
  readonly aboutPath: string;
  readonly patch: Json;
};

/** `source` is the file that names it, and `base` the folder that a path starts from. */
export function locateStatute(name: string, base: string, source: string): string {
  return locate("registry/statutes", name, base, "statute", source);
}

/** Its `requires` come back as paths. */
export function readStatute(path: string): Statute {
  const patch = readJsonFile(path);
  const aboutPath = join(dirname(path), "about", basename(path));
  const about = existsSync(aboutPath) ? fitting(About, readJsonFile(aboutPath), aboutPath) : {};
  const { title = parse(path).name, doc = "", scenarios = [] } = about;
  const requires = (about.requires ?? []).map((name) => locateStatute(name, dirname(path), aboutPath));
  return { path, aboutPath, patch, title, doc, requires, scenarios };
}

/** Each statute once, after those that it requires. */
export function withRequirements(paths: readonly string[]): Statute[] {
  const ordered = new Map<string, Statute>();
  const add = (path: string, needing: readonly string[]) => {
    if (needing.includes(path))
      throw new FolderError(`${[...needing, path].join(" requires ")}, in a circle.`);
    if (ordered.has(path)) return;
    const statute = readStatute(path);
    for (const required of statute.requires) add(required, [...needing, path]);
    ordered.set(path, statute);
  };
  for (const path of paths) add(path, []);
  return [...ordered.values()];
}
