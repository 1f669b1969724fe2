/** A signed head of the log. Two that disagree prove a rewrite. */
import { isObject } from "./json.ts";
import type { LogEvent } from "./record.ts";

export type Checkpoint = {
  readonly world: string;
  readonly tick: number;
  readonly seq: number;
  readonly hash: string;
  readonly signature: string;
};

export function isCheckpoint(value: unknown): value is Checkpoint {
  if (!isObject(value)) return false;
  const { world, tick, seq, hash, signature } = value;
  const isCount = (count: unknown) => Number.isSafeInteger(count) && (count as number) >= 0;
  return [tick, seq].every(isCount) && [world, hash, signature].every((text) => typeof text === "string");
}

/** The text that the world's Ed25519 key signs. */
export function checkpointMessage({ world, tick, seq, hash }: Omit<Checkpoint, "signature">): string {
  return `agora-checkpoint\n${world}\n${tick}\n${seq}\n${hash}\n`;
}

/** A record is signed if it closes a tick or says whose world this is. */
export function needsSignature(closes: boolean, open: readonly LogEvent[]): boolean {
  return closes || open.some((event) => event.writes.some(([table]) => table === "world"));
}

function fromHex(hex: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}

function importKey(hex: string) {
  return { hex, key: crypto.subtle.importKey("raw", fromHex(hex), "Ed25519", false, ["verify"]) };
}

/** One key signs every tick of a log. */
let imported: ReturnType<typeof importKey> | undefined;

export async function isSignedBy(publicKey: string, checkpoint: Checkpoint): Promise<boolean> {
  if (!/^[0-9a-f]{64}$/.test(publicKey)) return false;
  if (imported?.hex !== publicKey) imported = importKey(publicKey);
  const key = await imported.key;
  const message = new TextEncoder().encode(checkpointMessage(checkpoint));
  return crypto.subtle.verify("Ed25519", key, fromHex(checkpoint.signature), message);
}
