/** Whether a folder's secrets are fit to go on with. */
import { blake3 } from "../log/hash.ts";
import { FolderError } from "../store/database.ts";
import type { Store } from "../store/store.ts";
import { DamagedVault, type Vault } from "../store/vault.ts";
import { ACCOUNT_PREFIX } from "./accounts.ts";
import { signerFrom } from "./signer.ts";
import { SIGNING_SEED, TICK_SECRET, type World } from "./world.ts";

const SEEDED = "seeded";

/** The log says what both keys must be. With any other, the world would sign what nobody can verify, or never tick. */
export function checkKeys({ vault, db, open }: Store): void {
  const [seed, secret] = [vault.get<string>(SIGNING_SEED), vault.get<string>(TICK_SECRET)];
  if (seed === undefined && secret === undefined)
    throw new FolderError(
      `${db.dir} is a mirror: it has no keys. Follow it with \`agora mirror\`, or fork it.`,
    );
  if (seed === undefined || signerFrom(seed).publicKey !== open.world.publicKey)
    throw new DamagedVault(db, "it lacks the signing key whose public key is in the log");
  if (secret === undefined || blake3(secret) !== open.clock.commitment)
    throw new DamagedVault(db, "it lacks the tick secret that the log has committed to");
}

/** For a writer that is starting. The rows that are left out can be very many, and are read before they are acted on. */
export function checkVault(store: Store): void {
  checkKeys(store);
  store.vault.check(ACCOUNT_PREFIX);
}

/** Whether any of its secrets can be worked out from a library's seed. */
export function isSeeded(vault: Vault): boolean {
  return vault.get(SEEDED) === true;
}

export function markSeeded(world: World): void {
  world.keep(SEEDED, true);
}

export function checkFitToPublish({ vault, db }: Store): void {
  if (!isSeeded(vault)) return;
  throw new FolderError(
    `${db.dir} was made from a seed, and whoever guesses that has its keys and every credential. Serve it to this machine alone, or make a fork with new ones: agora fork ${db.dir} <to> --no-credentials`,
  );
}
