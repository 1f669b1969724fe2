/** Reads the JSON files that people write, and finds those that ship with Agora. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import parseJson from "parse-json";
import type { Static, TSchema } from "typebox";
import type { Problem } from "../law/law.ts";
import { conform } from "../law/shape.ts";
import { Site, showProblem } from "../law/site.ts";
import type { Json } from "../log/json.ts";
import { FolderError } from "../store/database.ts";

/** A path inside the installed package. */
export function shipped(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** A fault names the file, and for a syntax error the line and column. */
export function readJsonFile(path: string): Json {
  try {
    return parseJson(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path))) as Json;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const causes: Record<string, string> = {
      ENOENT: "there is no such file",
      ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8. Save it as UTF-8",
    };
    throw new FolderError(`${path}: ${causes[code ?? ""] ?? message.split("\n")[0]}`);
  }
}

/** What a file holds, if it fits the schema. A fault names the file and the JSON path. */
export function fitting<Schema extends TSchema>(schema: Schema, value: Json, file: string): Static<Schema> {
  const problems: Problem[] = [];
  const fitted = conform(schema, value, new Site("$", problems));
  if (problems.length > 0) throw new FolderError(`${file}: ${problems.map(showProblem).join(" ")}`);
  return fitted as Static<Schema>;
}

/** A bare name is one that ships in `folder`. Anything else is a path from `base`. `source` is the file that asks. */
export function locate(folder: string, name: string, base: string, noun: string, source?: string): string {
  const names = readdirSync(shipped(folder)).flatMap((file) =>
    file.endsWith(".json") ? basename(file, ".json") : [],
  );
  if (names.includes(name)) return shipped(`${folder}/${name}.json`);
  const path = resolve(base, name);
  if (existsSync(path)) return path;
  const fault = `There is no ${noun} "${name}" and no file ${path}. Built in: ${names.join(", ")}.`;
  throw new FolderError(source === undefined ? fault : `${source}: ${fault}`);
}

export const VERSION = (readJsonFile(shipped("package.json")) as { version: string }).version;
