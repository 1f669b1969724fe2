/**
 * Roots, sessions, recovery codes and the Steward's token. Each is 256 random bits, so one fast hash and
 * one lookup check it, and the vault keeps only the hash.
 */
import { blake3 } from "../log/hash.ts";
import { isInvitation } from "./invitations.ts";
import { isTicket } from "./tickets.ts";
import { digitsOf, secretOf } from "./tokens.ts";
import type { World } from "./world.ts";

type CredentialKind = "root" | "session" | "recovery" | "steward";

export type Credential = {
  readonly kind: CredentialKind;
  readonly identity: string | null;
  readonly tick: number;
};

export const CREDENTIAL_PREFIX = "credential/";

function keyOf(digits: string): string {
  return CREDENTIAL_PREFIX + blake3(digits);
}

/** Makes a credential. `key` is where the vault keeps it, and revokes it. */
export function issue(
  world: World,
  kind: CredentialKind,
  identity: string | null,
  digits = world.sources.entropy(32),
): { secret: string; key: string } {
  const key = keyOf(digits);
  world.keep(key, { kind, identity, tick: world.state.clock.tick });
  return { secret: secretOf(kind, digits), key };
}

export function lookUp(world: World, secret: string): (Credential & { readonly key: string }) | undefined {
  const digits = digitsOf(secret);
  if (digits === undefined) return undefined;
  const key = keyOf(digits);
  const credential = world.store.vault.get<Credential>(key);
  return credential && { kind: credential.kind, identity: credential.identity, tick: credential.tick, key };
}

function isCredential(world: World, digits: string): boolean {
  return (
    world.store.vault.get(keyOf(digits)) !== undefined ||
    isInvitation(world.store.vault, digits) ||
    isTicket(world, digits)
  );
}

/** The log is public for ever, so text with a credential in it must never reach it. */
export function containsCredential(world: World, text: string): boolean {
  if (text.length < 64) return false;
  for (const [run] of text.matchAll(/[0-9a-f]{64,}/gi)) {
    const digits = run.toLowerCase();
    if ([digits.slice(0, 64), digits.slice(-64)].some((end) => isCredential(world, end))) return true;
  }
  return false;
}
