/** Verifying a served world from end to end, and what a verifier can then say of it. */
import type { Chain } from "./chain.ts";
import { type Checkpoint, isSignedBy } from "./checkpoint.ts";
import { Fold } from "./fold.ts";
import { isObject, type JsonObject } from "./json.ts";
import { LogError, type LogRecord } from "./record.ts";
import type { Remote } from "./remote.ts";
import { stateHash, type Tables } from "./state-hash.ts";

export type Attestation = {
  readonly world: string;
  readonly publicKey: string;
  readonly records: number;
  /** In the parts that were folded. */
  readonly events: number;
  /** Of the last record. */
  readonly hash: string;
  readonly horizon: number | null;
  /** Of the public state, if a server's was compared with it. */
  readonly stateHash: string | null;
  /** The newest signed head. Keep it, to check a later log against. */
  readonly checkpoint: Checkpoint;
};

export type Checks = {
  /** One saved earlier, which the log must still hold. */
  readonly checkpoint?: Checkpoint;
  readonly onProgress?: (done: number, total: number) => void;
  /** Called with each record whose sealed part was folded. */
  readonly onUnsealed?: (record: LogRecord & { readonly sealed: string }) => void;
};

export function attest({ at, events }: Chain, stateHash: string | null): Attestation {
  const { world, seq, hash, horizon, checkpoint } = at;
  return {
    world: String(world.id),
    publicKey: String(world.publicKey),
    records: seq + 1,
    events,
    hash,
    horizon: horizon < 0 ? null : horizon,
    stateHash,
    checkpoint: checkpoint as Checkpoint,
  };
}

async function compareSaved({ at }: Chain, record: LogRecord, saved: Checkpoint): Promise<void> {
  const isSigned = saved.world === at.world.id && (await isSignedBy(String(at.world.publicKey), saved));
  if (isSigned && record.hash === saved.hash) return;
  throw new LogError(
    saved.seq,
    isSigned
      ? `the history was rewritten: this world signed ${saved.hash} here, and its log now has ${record.hash}`
      : "the saved checkpoint was not signed by this log's key: the world was replaced, or the checkpoint is not its own",
  );
}

/** Folds runs of records under the checks. `each` may compare more, once a record has held. */
export async function foldRuns(
  chain: Chain,
  runs: AsyncIterable<Iterable<LogRecord>>,
  last: number,
  { checkpoint: saved, onProgress, onUnsealed }: Checks,
  each?: (record: LogRecord) => Promise<void> | undefined,
): Promise<void> {
  const { at } = chain;
  for await (const run of runs) {
    await chain.add(run, (record) => {
      const { seq, sealed } = record;
      if (sealed !== null && at.sealedSeq === seq) onUnsealed?.({ ...record, sealed });
      if (saved && seq > saved.seq && at.world.id !== saved.world)
        throw new LogError(seq, `it forks world ${saved.world} into another, ${at.world.id}`);
      return seq === saved?.seq
        ? compareSaved(chain, record, saved).then(() => each?.(record))
        : each?.(record);
    });
    onProgress?.(at.seq + 1, last + 1);
  }
  if (at.seq < last) throw new LogError(at.seq + 1, "it is missing");
  if (saved && at.seq < saved.seq)
    throw new LogError(
      at.seq + 1,
      `it is missing: the log ends before the saved checkpoint, at record ${saved.seq}`,
    );
}

/** The rows in a body of `/state`. */
function tablesIn({ entities, tables }: JsonObject): Tables {
  const rowsOf = (rows: unknown) => Object.entries(isObject(rows) ? rows : {}) as [string, JsonObject][];
  const all = new Map(rowsOf(tables).map(([table, rows]) => [table, new Map(rowsOf(rows))]));
  const listed: JsonObject[] = Array.isArray(entities) ? entities : [];
  const byId = new Map(listed.map((row) => [String(row?.id), row]));
  // A repeated id would hide a row from the hash.
  return all.set("entities", byId.size === listed.length ? byId : new Map([["", {}]]));
}

/** `derive` gives any further keys that `/state` must have, from the folded tables. */
export async function verifyRemote(
  remote: Remote,
  checks: Checks = {},
  derive?: (tables: Tables) => JsonObject,
): Promise<Attestation> {
  // The state comes first, because the log can be stopped at its moment and it cannot be asked for at the log's.
  const state = await remote.json("/state");
  const last = state.seq;
  if (typeof last !== "number" || !Number.isSafeInteger(last) || last < 0) throw remote.stranger("/state");
  const fold = new Fold();
  fold.sealedThrough = Number(state.horizon ?? -1);
  let attestation: Attestation | undefined;

  async function compareState(seq: number): Promise<void> {
    const hash = await stateHash(fold.tables);
    attestation = attest(fold, hash);
    const { horizon } = attestation;
    const mustBe = (expected: JsonObject) => {
      const wrong = Object.keys(expected).find(
        (key) => JSON.stringify(state[key]) !== JSON.stringify(expected[key]),
      );
      if (wrong) throw new LogError(seq, `the log up to it does not give the ${wrong} in /state`);
    };
    mustBe({ tick: fold.at.tick, horizon, spatialTick: horizon });
    fold.checkNoneWithheld();
    if ((await stateHash(tablesIn(state))) !== hash)
      throw new LogError(seq, "the log up to it does not give the rows in /state");
    mustBe({ cursor: fold.events, stateHash: hash, ...derive?.(fold.tables) });
  }

  await foldRuns(fold, remote.runs(), last, checks, ({ seq }) =>
    seq === last ? compareState(seq) : undefined,
  );
  fold.checkNoneLeaked();
  return attestation as Attestation;
}
