/** Who may register. The vault notes only that an invitation is spent, never that it was made. */
import { randomBytes } from "node:crypto";
import { blake3 } from "../log/hash.ts";
import { type Refusal, refuse } from "../referee/refusal.ts";
import type { Vault } from "../store/vault.ts";
import { digitsOf, isTagged, NONCE_BYTES, secretOf, tagged } from "./tokens.ts";
import { derivedKey, type World } from "./world.ts";

const INVITE_ONLY = "invite-only";
/** How often all invitations have been withdrawn. Each time changes their key. */
const SERIES = "invitation-series";

export function isInviteOnly(vault: Vault): boolean {
  return vault.get(INVITE_ONLY) === true;
}

/** The world remembers this, so that an option forgotten at a restart does not open it. Undefined leaves it as it is. */
export function setInviteOnly(world: World, wanted: boolean | undefined): void {
  if (wanted !== undefined && wanted !== isInviteOnly(world.store.vault)) world.keep(INVITE_ONLY, wanted);
}

const seriesOf = (vault: Vault) => vault.get<number>(SERIES) ?? 0;
const keyOf = (vault: Vault) => derivedKey(vault, `invitations/${seriesOf(vault)}`);

export function makeInvitation(vault: Vault): string {
  return secretOf("invite", tagged(keyOf(vault), randomBytes(NONCE_BYTES).toString("hex")));
}

export function isInvitation(vault: Vault, digits: string): boolean {
  return isTagged(keyOf(vault), digits);
}

/** For an invitation that is this world's and unspent, the vault key to set when it is spent. */
export function unspentInvitation(vault: Vault, secret: string): string | undefined {
  const digits = digitsOf(secret);
  if (digits === undefined || !isInvitation(vault, digits)) return undefined;
  const key = `spent/${blake3(digits)}`;
  return vault.get(key) ? undefined : key;
}

/** `which` is one invitation, or "all" for every one made so far. */
export function withdrawInvitation(world: World, which: string): Refusal | undefined {
  if (world.pause) return world.pause;
  const { vault } = world.store;
  const key = unspentInvitation(vault, which);
  if (key !== undefined) world.keep(key, true);
  else if (which === "all") world.keep(SERIES, seriesOf(vault) + 1);
  else return refuse("unknown_invite", "That invitation has been used or withdrawn, or is not this world's.");
  return undefined;
}
