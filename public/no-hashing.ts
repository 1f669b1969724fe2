/**
 * Takes the place of `src/log/hash.ts` in the page, though not in the verifier's worker. The page imports
 * the law only to word it, which hashes nothing, and its policy forbids the WebAssembly that loads there.
 */
export function blake3(): never {
  throw new Error("The page words law and never runs it.");
}
