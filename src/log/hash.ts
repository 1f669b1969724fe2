import { createBLAKE3 } from "hash-wasm";

const hasher = await createBLAKE3();
const encoder = new TextEncoder();
// Encoding into one reused buffer is several times faster than allocating for each short text.
const scratch = new Uint8Array(16 * 1024);

function absorb(data: string | Uint8Array): void {
  hasher.init();
  if (typeof data === "string" && data.length * 3 <= scratch.length) {
    hasher.update(scratch.subarray(0, encoder.encodeInto(data, scratch).written));
  } else {
    hasher.update(typeof data === "string" ? encoder.encode(data) : data);
  }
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
