/** Folders that must not outlive their process, and folders that must appear whole or not at all. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join, resolve } from "node:path";
import { FolderError, syncPath } from "../store/database.ts";

/** A process id means something only on its own host. */
const PREFIX = `.agora-${hostname().replace(/\W/g, "_")}-`;

const ours = new Set<string>();
process.on("exit", () => ours.forEach(removeTemporary));

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

function sweep(parent: string): void {
  for (const name of readdirSync(parent)) {
    const pid = name.startsWith(PREFIX) && /^(\d+)-\w{6}$/.exec(name.slice(PREFIX.length))?.[1];
    if (!pid || isRunning(Number(pid))) continue;
    try {
      removeTemporary(join(parent, name));
    } catch {
      // It is another user's, whose next run will sweep it.
    }
  }
}

/** Owner-only. It goes when the process exits; if that is killed, the next one made in `parent` sweeps it. */
export function temporaryFolder(parent: string): string {
  sweep(parent);
  const dir = mkdtempSync(join(parent, `${PREFIX}${process.pid}-`));
  ours.add(dir);
  return dir;
}

export function removeTemporary(dir: string): void {
  rmSync(dir, { recursive: true, force: true });
  ours.delete(dir);
}

/** Has `fill` work in a folder beside `dir`, which must be new or empty, then syncs that and moves it into place. */
export async function buildFolder<Result>(
  dir: string,
  fill: (staging: string) => Promise<Result>,
): Promise<Result> {
  if (existsSync(dir) && readdirSync(dir).length > 0)
    throw new FolderError(`${dir} is not empty. Choose an empty or new folder.`);
  const target = existsSync(dir) ? realpathSync(dir) : resolve(dir);
  mkdirSync(dirname(target), { recursive: true });
  const staging = temporaryFolder(dirname(target));
  try {
    const result = await fill(staging);
    for (const name of ["", ...readdirSync(staging, { recursive: true, encoding: "utf8" })])
      await syncPath(join(staging, name));
    renameSync(staging, target);
    await syncPath(dirname(target));
    return result;
  } finally {
    removeTemporary(staging);
  }
}
