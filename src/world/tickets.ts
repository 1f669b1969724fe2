/**
 * A ticket makes a registration safe to repeat. The credentials are worked out from it, so they can be shown
 * again without being stored. The world makes it, because a key that a model chose could be guessed.
 */
import { blake3 } from "../log/hash.ts";
import { keepForAWhile } from "./expiry.ts";
import { isTagged, NONCE_BYTES, secretOf, tagged } from "./tokens.ts";
import type { World } from "./world.ts";

/** What a ticket has registered. `name` is as that call gave it. */
export type Punched = { readonly identityId: string; readonly name: string | null };

const TAGS = "tickets";

export function makeTicket(world: World): string {
  return secretOf("ticket", tagged(world.derivedKey(TAGS), world.sources.entropy(NONCE_BYTES)));
}

export function isTicket(world: World, digits: string): boolean {
  return isTagged(world.derivedKey(TAGS), digits);
}

const keyOf = (digits: string) => `ticket/${blake3(digits)}`;

export function punchOf(world: World, digits: string): Punched | undefined {
  return world.store.vault.get<Punched>(keyOf(digits));
}

export function punch(world: World, digits: string, punched: Punched): void {
  keepForAWhile(world, keyOf(digits), punched);
}

/** The digits of each credential in turn. It takes both the ticket and the world's key to know them. */
export function drawsFrom(world: World, digits: string, identityId: string): () => string {
  const seed = world.derivedKey(`${TAGS}/${digits}/${identityId}`);
  let drawn = 0;
  return () => blake3(`${seed}/${drawn++}`);
}
