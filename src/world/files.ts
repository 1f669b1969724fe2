/** Reads the JSON files that people write, and finds those that ship with Agora. */
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import parseJson from "parse-json";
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

export const VERSION = (readJsonFile(shipped("package.json")) as { version: string }).version;
