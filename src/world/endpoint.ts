/** Where a folder's world is being served, for other processes on this machine. */
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { holdsLock } from "../store/lock.ts";

const ENDPOINT_FILE = "endpoint.json";

/** A mirror has no `mcp`. */
export function writeEndpoint(dir: string, url: string, mcp: string | null = `${url}/mcp`): void {
  const path = join(dir, ENDPOINT_FILE);
  writeFileSync(`${path}.part`, `${JSON.stringify({ url, mcp, pid: process.pid })}\n`);
  renameSync(`${path}.part`, path);
}

export function removeEndpoint(dir: string): void {
  rmSync(join(dir, ENDPOINT_FILE), { force: true });
}

/** The URL, while the world is served. A crash leaves the file, so it counts only while its author has the lock. */
export async function readEndpoint(dir: string, of: "url" | "mcp" = "url"): Promise<string | undefined> {
  let endpoint: { url: string; mcp: string | null; pid: number };
  try {
    endpoint = JSON.parse(readFileSync(join(dir, ENDPOINT_FILE), "utf8"));
  } catch (error) {
    // A power cut can leave the file empty.
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
  return (await holdsLock(dir, endpoint.pid)) ? (endpoint[of] ?? undefined) : undefined;
}
