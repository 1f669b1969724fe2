/**
 * An invitation is a nonce and its tag under a key of the world. Making one therefore writes
 * nothing, and needs no second writer beside a server. The vault notes only that one was spent.
 */
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";

export const INVITATION_KEY = "invitations";

/** Nonce and tag together are as long as any other credential. */
const HALF_DIGITS = 32;

function tagged(key: string, nonce: string): string {
  return nonce + createHmac("sha256", key).update(nonce).digest("hex").slice(0, HALF_DIGITS);
}

export function makeInvitation(key: string): string {
  return `agora_invite_${tagged(key, randomBytes(HALF_DIGITS / 2).toString("hex"))}`;
}

/** `digits` are a credential's 64. */
export function isInvitation(key: string, digits: string): boolean {
  return timingSafeEqual(Buffer.from(digits), Buffer.from(tagged(key, digits.slice(0, HALF_DIGITS))));
}
