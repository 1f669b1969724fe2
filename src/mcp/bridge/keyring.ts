/** Where a bridge keeps its identities: one owner-only file for each world and name. */
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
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

const RIVAL_MS = 10_000;
const POLL_MS = 25;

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

/**
 * Saves what `obtain` gives. The file is begun first, so that no secret is issued with nowhere to
 * go, and so that a rival bridge can see that one is on its way.
 */
export async function saveKeys(file: string, obtain: () => Promise<Keys>): Promise<Keys> {
  const part = `${file}.${randomUUID()}.part`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(part, "", { mode: 0o600, flag: "wx" });
  const keys = await obtain().catch((error) => {
    rmSync(part);
    throw error;
  });
  writeFileSync(part, `${JSON.stringify(keys, null, 2)}\n`, { flush: true });
  renameSync(part, file);
  return keys;
}

/** The keys that another bridge is saving now, if one is. */
export async function awaitRival(file: string): Promise<Keys | undefined> {
  const isSaving = () =>
    readdirSync(dirname(file)).some((name) => name.startsWith(basename(file)) && name.endsWith(".part"));
  for (let waited = 0; waited < RIVAL_MS && !existsSync(file) && isSaving(); waited += POLL_MS)
    await sleep(POLL_MS);
  return readKeys(file);
}
