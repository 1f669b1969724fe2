import { createPrivateKey, createPublicKey, sign } from "node:crypto";

/** PKCS #8 wraps an Ed25519 seed in this fixed header (RFC 8410). */
const PKCS8_HEADER = "302e020100300506032b657004220420";

export type Signer = { readonly publicKey: string; sign(message: string): string };

export function signerFrom(seed: string): Signer {
  const key = createPrivateKey({
    key: Buffer.from(PKCS8_HEADER + seed, "hex"),
    format: "der",
    type: "pkcs8",
  });
  return {
    publicKey: createPublicKey(key).export({ format: "der", type: "spki" }).subarray(-32).toString("hex"),
    sign: (message) => sign(null, Buffer.from(message), key).toString("hex"),
  };
}
