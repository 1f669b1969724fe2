/** Where a bridge keeps its identities: one owner-only file for each world and name. */
import { randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import Type, { type Static } from "typebox";
import { Check } from "typebox/value";
import { readJsonFile } from "../../world/files.ts";

const Keys = Type.Object({
  origin: Type.String(),
  identityId: Type.String(),
  sessionToken: Type.String(),
  root: Type.String(),
  recoveryCodes: Type.Array(Type.String()),
});

export type Keys = Static<typeof Keys>;

export function defaultKeyring(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "agora", "identities");
}

/** A name is the same in any case. Both parts are escaped, because the world's id comes off the network. */
export function keysFile(keyring: string, worldId: string, name: string): string {
  return join(
    keyring,
    `${encodeURIComponent(worldId)}.${encodeURIComponent(name.trim().toLowerCase())}.json`,
  );
}

export function readKeys(file: string): Keys | undefined {
  if (!existsSync(file)) return undefined;
  const keys = readJsonFile(file);
  if (Check(Keys, keys)) return keys;
  throw new Error(`${file} must hold ${Object.keys(Keys.properties).join(", ")}. Restore it from a backup.`);
}

/** Has `place` put a whole, synced, owner-only file where `file` belongs. */
function writeWhole(file: string, text: string, place: (part: string, file: string) => void): void {
  const part = `${file}.${randomUUID()}.part`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(part, text, { mode: 0o600, flag: "wx", flush: true });
    place(part, file);
  } finally {
    rmSync(part, { force: true });
  }
}

export function saveKeys(file: string, keys: Keys): Keys {
  writeWhole(file, `${JSON.stringify(keys, null, 2)}\n`, renameSync);
  return keys;
}

/** The ticket in `file`, which is `offered` unless an earlier run or a rival bridge has put one there. */
export function keepTicket(file: string, offered: string): string {
  try {
    writeWhole(file, offered, linkSync);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return readFileSync(file, "utf8");
}
