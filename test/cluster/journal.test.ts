/** The fence and the lease, statement by statement. */
import { expect, onTestFinished, test } from "vitest";
import { Connection } from "../../src/cluster/connection.ts";
import { START, toBatch, toEntry } from "../../src/cluster/entry.ts";
import { Journal } from "../../src/cluster/journal.ts";
import { migrate } from "../../src/cluster/migrations.ts";
import { sql } from "./postgres.ts";
import { eventually, usePostgres } from "./support.ts";

const postgres = usePostgres();

const entryAfter = (previous, value) => toEntry(previous, -1, { records: [], vault: [["key", value]] });

function journalAt(url, name) {
  const db = new Connection({ url, name, patient: true });
  onTestFinished(() => db.close());
  return new Journal(db);
}

/** Two nodes, of which the first holds a lease that lasts until `expire`. */
async function rivals(encoding = undefined) {
  const url = await postgres.createDatabase(encoding);
  const [old, heir] = [journalAt(url, "old"), journalAt(url, "heir")];
  await Promise.all([migrate(old.db), migrate(heir.db)]);
  const first = entryAfter(START, 0);
  await sql(url, "INSERT INTO agora.batches VALUES (0, 0, -1, $1, '', $2)", [first.mark, first.vault]);
  const { cluster } = await old.status(START);
  const tenure = await old.claim(cluster, "old");
  await sql(url, "UPDATE agora.cluster SET expires_at = 'infinity'");
  const expire = () => sql(url, "UPDATE agora.cluster SET expires_at = now()");
  const claim = () => heir.claim(cluster, "heir");
  const untilBlocked = () =>
    eventually(async () => expect(await sql(url, "SELECT FROM pg_locks WHERE NOT granted")).toHaveLength(1));
  return { url, old, heir, first, tenure, expire, claim, untilBlocked };
}

test("a lease that has run out can neither append nor be renewed, whether or not it has been taken", async () => {
  const { old, heir, first, tenure, expire, claim } = await rivals();
  const tries = async () => [await old.append(tenure, first, entryAfter(first, 1)), await old.renew(tenure)];
  expect(await claim()).toBe(undefined);
  await expire();
  expect(await tries()).toEqual([false, false]);
  expect(await claim()).toEqual({ term: 2, holder: "heir" });
  expect(await tries()).toEqual([false, false]);
  await old.release();
  expect(await heir.status(first)).toMatchObject({ batch: 0, url: "heir" });
});

test("an append that is tried again is stored once, and none can replace a batch or leave a gap", async () => {
  const { old, first, tenure } = await rivals();
  const [second, rival] = [entryAfter(first, 1), entryAfter(first, 2)];
  expect(await old.append(tenure, second, entryAfter(second, 3))).toBe(false);
  expect(await old.append(tenure, first, second)).toBe(true);
  expect(await old.append(tenure, first, second)).toBe(true);
  expect(await old.append(tenure, first, rival)).toBe(false);
  expect(await old.append(tenure, rival, entryAfter(rival, 3))).toBe(false);
  expect(await old.page(first)).toEqual([second]);
});

test("a claim waits for an append that is committing, so the new leader sees it", async () => {
  const { old, heir, first, tenure, expire, claim, untilBlocked } = await rivals();
  await old.db.query({ text: "BEGIN" });
  expect(await old.append(tenure, first, entryAfter(first, 1))).toBe(true);
  await expire();
  const claimed = claim().then(() => heir.status(first));
  await untilBlocked();
  await old.db.query({ text: "COMMIT" });
  expect(await claimed).toMatchObject({ term: 2, batch: 1 });
});

test("an append that began under a good lease is fenced out by a claim that commits first", async () => {
  const { old, heir, first, tenure, claim, untilBlocked } = await rivals();
  await heir.db.query({ text: "BEGIN; UPDATE agora.cluster SET expires_at = '-infinity'" });
  await claim();
  const appended = old.append(tenure, first, entryAfter(first, 1));
  await untilBlocked();
  await heir.db.query({ text: "COMMIT" });
  expect([await appended, await heir.page(first)]).toEqual([false, []]);
});

test("commits are synchronous even where the database's default says not", async () => {
  const url = await postgres.createDatabase();
  await sql(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET synchronous_commit = off`);
  const text = "SHOW synchronous_commit";
  expect(await sql(url, text)).toEqual([{ synchronous_commit: "off" }]);
  expect(await journalAt(url, "node").db.query({ text })).toEqual([{ synchronous_commit: "on" }]);
});

test("any text survives in UTF8 or SQL_ASCII, and a database that could not hold it is refused", async () => {
  const said = "\u0000 \ud800 \ufeff é 世界 🏛 \\ '";
  for (const encoding of ["UTF8", "SQL_ASCII"]) {
    const { old, first, tenure } = await rivals(encoding);
    await old.append(tenure, first, entryAfter(first, said));
    expect(toBatch(await old.page(first), 0).vault).toEqual([["key", said]]);
  }
  const { db } = journalAt(await postgres.createDatabase("LATIN1"), "node");
  await expect(migrate(db)).rejects.toThrow("is encoded in LATIN1");
});
