/** Logs made without a referee, and logs made to lie. */
import { checkpointMessage, needsSignature } from "../../src/log/checkpoint.ts";
import { blake3 } from "../../src/log/hash.ts";
import { chainHash, encodeRecord, eventsOf, NO_HASH } from "../../src/log/record.ts";
import { signerFrom } from "../../src/world/signer.ts";

/** Gives records the seals, hashes and signatures that their parts call for. `seeds` are the keys at hand. */
export function rechain(records, ...seeds) {
  const signers = seeds.map(signerFrom);
  let hash = NO_HASH;
  let world = null;
  return records.map((record) => {
    const { seq, tick, closes, open, sealed } = record;
    const events = eventsOf(open);
    world = events.flatMap(({ writes }) => writes).findLast(([table]) => table === "world")?.[2] ?? world;
    const seal = sealed === null ? record.seal : blake3(sealed);
    hash = chainHash(hash, open, seal);
    const signer = signers.find(({ publicKey }) => publicKey === world.publicKey) ?? signers[0];
    const message = checkpointMessage({ world: world.id, tick, seq, hash });
    return { ...record, seal, hash, signature: needsSignature(closes, events) ? signer.sign(message) : null };
  });
}

/** The records with one text replaced in one part of one of them. */
export function edited(records, seq, part, from, to) {
  const text = records[seq][part].replace(from, to);
  if (text === records[seq][part]) throw new Error(`record ${seq} has no ${from} in its ${part} part`);
  return records.with(seq, { ...records[seq], [part]: text });
}

/** As a server with that horizon sends them. */
export function encoded(records, horizon) {
  return records
    .map((record) => encodeRecord(record.tick <= horizon ? record : { ...record, sealed: null }))
    .join("");
}
