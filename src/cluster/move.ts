/**
 * Moving a world into PostgreSQL and out again. The place that it leaves is always closed before the
 * other opens, so a move that is cut short leaves no writer rather than two, and can be run again.
 */
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { FolderError } from "../store/database.ts";
import { type Batch, Store } from "../store/store.ts";
import type { VaultChange } from "../store/vault.ts";
import { type Report, verifyFolder } from "../verify/verify.ts";
import { CUSTODY, custodyOf, type Position } from "../world/custody.ts";
import { checkEpoch, type Progress, STEWARD_FILE } from "../world/folder.ts";
import { checkFitToPublish, checkKeys } from "../world/keys.ts";
import { holdsKeys, SIGNING_SEED } from "../world/world.ts";
import { Connection } from "./connection.ts";
import { START, toEntry } from "./entry.ts";
import { Journal, type Status } from "./journal.ts";
import { migrate, versionOf } from "./migrations.ts";
import { checkEntries, checkNotMoved, openNodeFolder, Replica, withCustody } from "./replica.ts";

const NOTHING: Batch = { records: [], vault: [] };
const CHANGES_PER_BATCH = 10_000;
const RUN_CHARACTERS = 1024 * 1024;
/** In the vault of a folder that a world is moving out to: what the database's `moved_to` will say. */
const DESTINATION = "destination";

/** Lends a session that may wait on a move or a migration for as long as it takes. */
export async function withJournal<Result>(
  url: string,
  work: (journal: Journal) => Promise<Result>,
): Promise<Result> {
  const db = new Connection({ url, name: "agora", patient: true });
  return work(new Journal(db)).finally(() => db.close());
}

/** While `work` runs, no node can append, claim the lease or found a world. */
function exclusively<Result>(journal: Journal, work: () => Promise<Result>): Promise<Result> {
  return journal.db.transaction(async () => {
    await journal.db.query({ text: "SELECT FROM agora.cluster FOR UPDATE" });
    return work();
  });
}

/** The signing key comes last, so that a folder which holds it holds a whole world. */
async function* contentsOf({ vault, archive }: Store): AsyncGenerator<Batch> {
  for await (const run of archive.runsFrom(0, RUN_CHARACTERS))
    yield { records: run.map((record) => ({ record })), vault: [] };
  const changes = [...vault.entries()].filter(([key]) => ![CUSTODY, DESTINATION, SIGNING_SEED].includes(key));
  changes.push([SIGNING_SEED, vault.get(SIGNING_SEED) as string]);
  for (let at = 0; at < changes.length; at += CHANGES_PER_BATCH)
    yield { records: [], vault: changes.slice(at, at + CHANGES_PER_BATCH) };
}

async function copyIn({ db }: Journal, store: Store): Promise<Position> {
  let [at, seq] = [START, -1];
  for await (const contents of contentsOf(store)) {
    const { batch, lastSeq, mark, records, vault } = toEntry(at, seq, contents);
    await db.query({
      text: "INSERT INTO agora.batches (batch, term, last_seq, mark, records, vault) VALUES ($1, 0, $2, $3, $4, $5)",
      values: [batch, lastSeq, mark, records, vault],
    });
    [at, seq] = [{ batch, mark }, lastSeq];
  }
  const path = join(store.db.dir, STEWARD_FILE);
  const token = existsSync(path) ? readFileSync(path, "utf8").trim() : null;
  await db.query({ text: "UPDATE agora.cluster SET steward_token = $1", values: [token] });
  return at;
}

/** Copies a store into a journal that is empty, reads it all back, and hands the store over. False if it is not empty. */
export function fillJournal(journal: Journal, store: Store): Promise<boolean> {
  return exclusively(journal, async () => {
    const { cluster, batch } = await journal.status(START);
    if (batch !== -1) return false;
    const last = await copyIn(journal, store);
    for (let at = START; at.mark !== last.mark; ) at = checkEntries(journal, at, await journal.page(at));
    await store.append(withCustody(NOTHING, cluster, last));
    return true;
  });
}

async function importInto(journal: Journal, store: Store, onProgress?: Progress): Promise<Report> {
  const [dir, place] = [store.db.dir, journal.db.place];
  checkKeys(store);
  checkEpoch(store);
  checkFitToPublish(store);
  await migrate(journal.db);
  const custody = custodyOf(store);
  const status = await journal.status(custody ?? START);
  if (custody && custody.cluster !== status.cluster)
    throw new FolderError(
      `${dir} belongs to another database than ${place}. Export the world from that one first.`,
    );
  const isDone = custody?.mark === status.mark;
  const occupied = new FolderError(
    status.movedTo === null
      ? `${place} already holds a world. Choose an empty database.`
      : `${place} holds a world that was moved out. Choose an empty database, or run: DROP SCHEMA agora CASCADE`,
  );
  if (status.batch !== -1 && (!isDone || status.movedTo !== null)) throw occupied;
  const report = await verifyFolder(dir, { onProgress });
  if (!isDone && !(await fillJournal(journal, store))) throw occupied;
  return report;
}

/** Afterwards `dir` is a node's folder. */
export function importWorld(dir: string, url: string, onProgress?: Progress): Promise<Report> {
  return withJournal(url, async (journal) => {
    const store = await Store.open(dir, "write");
    return importInto(journal, store, onProgress).finally(() => store.close());
  });
}

function keep(store: Store, ...vault: VaultChange[]): Promise<void> {
  return store.append({ records: [], vault });
}

function setFree(store: Store): Promise<void> {
  return keep(store, [CUSTODY, null], [DESTINATION, null]);
}

function checkCanLeave({ store, journal }: Replica, status: Status): void {
  if (status.movedTo !== store.vault.get(DESTINATION)) checkNotMoved(journal, status);
  if (status.url === null) return;
  throw new FolderError(
    `The world in ${journal.db.place} is being served at ${status.url}. Stop every node first.`,
  );
}

async function exportTo(replica: Replica, onProgress?: Progress): Promise<Report> {
  const { store, journal } = replica;
  const { dir } = store.db;
  const report = await exclusively(journal, async () => {
    const status = await replica.compare();
    checkCanLeave(replica, status);
    await replica.catchUp(status, onProgress);
    await replica.fetchStewardToken();
    const verified = await verifyFolder(dir, { onProgress });
    // The nonce tells this folder from any other that is ever given its name.
    const destination = status.movedTo ?? `${resolve(dir)} on ${hostname()} (move ${randomUUID()})`;
    await keep(store, [DESTINATION, destination]);
    await journal.db.query({
      text: "UPDATE agora.cluster SET moved_to = $1, term = term + 1",
      values: [destination],
    });
    return verified;
  });
  await setFree(store);
  return report;
}

/** `dir` is empty, new, or a stopped node's. Afterwards it is a world of its own, and the database refuses nodes. */
export function exportWorld(url: string, dir: string, onProgress?: Progress): Promise<Report> {
  return withJournal(url, async (journal) => {
    if ((await versionOf(journal.db)) === 0 || (await journal.status(START)).batch === -1)
      throw new FolderError(`${journal.db.place} holds no world.`);
    const store = await openNodeFolder(dir);
    return exportTo(new Replica(store, journal), onProgress).finally(() => store.close());
  });
}

/** Makes a node's folder a world of its own without asking the database. Only the operator can know that it is lost. */
export async function salvageWorld(dir: string, onProgress?: Progress): Promise<Report> {
  const store = await Store.open(dir, "write");
  try {
    if (custodyOf(store) === undefined) throw new FolderError(`${dir} is not a node's folder.`);
    if (!holdsKeys(store.vault))
      throw new FolderError(`${dir} never finished joining, and holds no whole world.`);
    const report = await verifyFolder(dir, { onProgress });
    await setFree(store);
    return report;
  } finally {
    await store.close();
  }
}
