/** Reads the JSON files that people write, and finds those that ship with Agora. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { findNodeAtLocation, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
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

function readText(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const causes: Record<string, string> = {
      ENOENT: "there is no such file",
      ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8. Save it as UTF-8",
    };
    throw new FolderError(`${path}: ${causes[code ?? ""] ?? message}`);
  }
}

function showPosition(path: string, text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `${path}:${lines.length}:${(lines.at(-1) as string).length + 1}`;
}

/** A fault names the file, and for a syntax error the line and column, which `JSON.parse` does not always give. */
export function readJsonFile(path: string): Json {
  const text = readText(path);
  try {
    return JSON.parse(text);
  } catch {
    const errors: ParseError[] = [];
    parseTree(text, errors, { disallowComments: true });
    const [{ error, offset }] = errors as [ParseError];
    const cause = printParseErrorCode(error)
      .replace(/\B(?=[A-Z])/g, " ")
      .toLowerCase();
    throw new FolderError(`${showPosition(path, text, offset)}: this is not JSON (${cause}).`);
  }
}

/** Each problem after its file, line and column. One about a missing key points at the object that lacks it. */
export function showProblemsIn(path: string, problems: readonly Problem[]): string[] {
  const text = readText(path);
  const root = parseTree(text) as Node;
  return problems.map((problem) => {
    let node = root;
    for (const [, key, index] of problem.path.slice("$".length).matchAll(/\.(\w+)|\[(\d+)\]/gy)) {
      const inner = findNodeAtLocation(node, [key ?? Number(index)]);
      if (inner === undefined) break;
      node = inner;
    }
    return `${showPosition(path, text, node.offset)}: ${showProblem(problem)}`;
  });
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
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() === false) return path;
  const fault = `There is no ${noun} "${name}" and no file ${path}. Built in: ${names.join(", ")}.`;
  throw new FolderError(source === undefined ? fault : `${source}: ${fault}`);
}

export const VERSION = (readJsonFile(shipped("package.json")) as { version: string }).version;
