import { createBLAKE3 } from "hash-wasm";
import { utf8Of } from "./json.ts";

const hasher = await createBLAKE3();

function absorb(data: string | Uint8Array): void {
  hasher.init();
  hasher.update(typeof data === "string" ? utf8Of(data) : data);
}

/** BLAKE3 of some bytes, or of a text's UTF-8, as 64 lowercase hex digits. */
export function blake3(data: string | Uint8Array): string {
  absorb(data);
  return hasher.digest("hex");
}

/** A whole number in [0, 2^53) that is fixed by `key` and cannot be foreseen without it. */
export function drawFrom(key: string): number {
  absorb(key);
  const bytes = hasher.digest("binary");
  let value = (bytes[0] as number) & 0x1f;
  for (let index = 1; index < 7; index++) value = value * 256 + (bytes[index] as number);
  return value;
}
