import { createPublicKey, verify } from "node:crypto";
import { Fault, isObject, type LogEvent, type LogRecord } from "./records.ts";
import { apply, hash, noRows, type Row, stateHash, type Tables, tablesOf } from "./state.ts";

export type PublicEvent = LogEvent & {
  id: number;
  seq: number;
  tick: number;
  class: "governance" | "spatial";
};

export type Verified = {
  seq: number;
  hash: string;
  horizon: number | null;
  events: PublicEvent[];
  tables: Tables;
  stateHash: string;
};

export const emptyFold = () => ({
  records: [] as LogRecord[],
  /** How many records, from the first, have had their sealed events made public. */
  released: 0,
  closedTicks: 0,
  horizon: -1,
  worldIds: new Set<unknown>(),
  rows: noRows(),
  events: [] as PublicEvent[],
});

export type Fold = ReturnType<typeof emptyFold>;

const now = (fold: Fold, table: string): Row | undefined => fold.rows.get(table)?.get("now");

function publish(fold: Fold, event: LogEvent, { seq, tick }: LogRecord, kind: PublicEvent["class"]): void {
  fold.events.push({ ...event, id: fold.events.length + 1, seq, tick, class: kind });
  apply(fold.rows, event.writes);
}

function release(fold: Fold, { from, through }: Row, seq: number): void {
  if (from !== fold.horizon + 1) throw new Fault(seq, `the release is not from tick ${fold.horizon + 1}`);
  if (typeof through !== "number" || !Number.isInteger(through) || through < from)
    throw new Fault(seq, "the release covers no tick");
  if (through >= fold.closedTicks) throw new Fault(seq, `it releases tick ${through}, which has not closed`);
  fold.horizon = through;
  for (
    let next = fold.records[fold.released];
    next && next.tick <= through;
    next = fold.records[++fold.released]
  )
    for (const event of next.sealed?.events ?? []) publish(fold, event, next, "spatial");
}

function checkSignature(record: LogRecord, world: Row): void {
  const { seq, tick, signature } = record;
  const writesWorld = record.open.some((event) => event.writes.some(([table]) => table === "world"));
  const due = seq === 0 || record.closes || writesWorld;
  if (signature === undefined) {
    if (due) throw new Fault(seq, "it is not signed");
    return;
  }
  if (!due) throw new Fault(seq, "it has a signature where none belongs");
  const { id, publicKey } = world;
  if (typeof id !== "string" || typeof publicKey !== "string" || !/^[0-9a-f]{64}$/.test(publicKey))
    throw new Fault(seq, "the world has no id or no public key");
  const x = Buffer.from(publicKey, "hex").toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  const message = `agora-checkpoint\n${id}\n${tick}\n${seq}\n${record.hash}\n`;
  if (!verify(null, Buffer.from(message), key, Buffer.from(signature, "hex")))
    throw new Fault(seq, "the signature is not the world's");
}

function checkKey(fold: Fold, seq: number, before: Row, after: Row, previous: string): void {
  if (after.id === before.id && after.publicKey === before.publicKey) return;
  if (fold.worldIds.has(after.id)) throw new Fault(seq, "a fork needs an id that this log has not had");
  const { parent } = after;
  if (!isObject(parent) || parent.world !== before.id || parent.hash !== previous)
    throw new Fault(seq, "the fork does not cite its parent");
}

function checkEvents({ seq, open, sealed }: LogRecord): void {
  for (const event of [...open, ...(sealed?.events ?? [])]) {
    if (["id", "seq", "tick", "class"].some((name) => name in event))
      throw new Fault(seq, "an event numbers itself");
    if (event.writes.some(([table, key, row]) => table === "entities" && row && row.id !== key))
      throw new Fault(seq, "an entity's key is not its id");
  }
}

function checkCommitment({ seq, closes, sealed }: LogRecord, clock: Row | undefined): void {
  if (!closes || !sealed) return;
  const { secret } = sealed.input;
  if (typeof secret !== "string" || hash(secret) !== clock?.commitment)
    throw new Fault(seq, "the secret is not the one that was committed to");
}

/** Checks 1 to 7, but for those that `readRecords` makes on a record alone. */
export function add(fold: Fold, record: LogRecord): void {
  const { seq } = record;
  const previous = fold.records.at(-1)?.hash ?? "0".repeat(64);
  if (record.tick !== fold.closedTicks) throw new Fault(seq, `it should be in tick ${fold.closedTicks}`);
  if (hash(previous + record.link) !== record.hash) throw new Fault(seq, "its hash does not match");
  checkEvents(record);
  checkCommitment(record, now(fold, "clock"));

  const before = now(fold, "world");
  const commitment = now(fold, "clock")?.commitment;
  fold.records.push(record);
  if (record.closes) fold.closedTicks++;
  for (const event of record.open) {
    publish(fold, event, record, "governance");
    if (event.type === "tick.released") release(fold, event.data, seq);
  }

  const after = now(fold, "world") ?? {};
  checkSignature(record, after);
  if (before) checkKey(fold, seq, before, after, previous);
  if (!record.closes && after.id === before?.id && now(fold, "clock")?.commitment !== commitment)
    throw new Fault(seq, "it changes the commitment");
  fold.worldIds.add(after.id);
}

export function checkNoneWithheld(records: LogRecord[], horizon: number): void {
  const withheld = records.find(({ tick, sealed }) => tick <= horizon && !sealed);
  if (withheld) throw new Fault(withheld.seq, "its sealed part is withheld");
}

export function checkNoneEarly(records: LogRecord[], horizon: number): void {
  const early = records.findLast(({ tick, sealed }) => tick > horizon && sealed);
  if (early) throw new Fault(early.seq, "its sealed part is shown before its release");
}

export function resultOf({ records, horizon, events, rows }: Fold): Verified {
  const last = records.at(-1);
  if (!last) throw new Fault(0, "it is missing");
  return {
    seq: last.seq,
    hash: last.hash,
    horizon: horizon < 0 ? null : horizon,
    events,
    tables: tablesOf(rows),
    stateHash: stateHash(rows),
  };
}
