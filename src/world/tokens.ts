/**
 * Tokens that a world knows for its own without having stored them: a nonce, and its tag under one of the
 * world's keys. Making one writes nothing, and so needs no second writer beside a server.
 */
import { createHmac, timingSafeEqual } from "node:crypto";

/** Nonce and tag together are as long as any other credential. */
export const NONCE_BYTES = 16;
const HALF_DIGITS = 2 * NONCE_BYTES;

const FORM = /^agora_[a-z]+_([0-9a-f]{64})$/;

export function secretOf(kind: string, digits: string): string {
  return `agora_${kind}_${digits}`;
}

/** The 64 digits of a credential, an invitation or a ticket. */
export function digitsOf(secret: string): string | undefined {
  return FORM.exec(secret.trim())?.[1];
}

export function tagged(key: string, nonce: string): string {
  return nonce + createHmac("sha256", key).update(nonce).digest("hex").slice(0, HALF_DIGITS);
}

export function isTagged(key: string, digits: string): boolean {
  return timingSafeEqual(Buffer.from(digits), Buffer.from(tagged(key, digits.slice(0, HALF_DIGITS))));
}
