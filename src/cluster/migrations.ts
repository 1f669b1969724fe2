/** The tables, in the schema `agora`. A released migration is never edited: add another. */
import { FolderError } from "../store/database.ts";
import type { Connection } from "./connection.ts";

const MIGRATIONS: readonly string[] = [
  `CREATE TABLE agora.cluster (
     id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
     -- As a key, it lets an append's FOR KEY SHARE hold off a new leader without holding up a renewal.
     term bigint NOT NULL UNIQUE DEFAULT 0,
     holder text,
     url text,
     expires_at timestamptz NOT NULL DEFAULT '-infinity',
     policy jsonb,
     steward_token text,
     moved_to text
   );
   CREATE UNIQUE INDEX one_cluster ON agora.cluster ((true));
   INSERT INTO agora.cluster DEFAULT VALUES;
   CREATE TABLE agora.batches (
     batch bigint PRIMARY KEY,
     term bigint NOT NULL,
     last_seq bigint NOT NULL,
     mark text NOT NULL,
     records text NOT NULL,
     vault text NOT NULL
   );
   DO $$ BEGIN
     ALTER TABLE agora.batches ALTER records SET COMPRESSION lz4, ALTER vault SET COMPRESSION lz4;
   EXCEPTION WHEN feature_not_supported THEN NULL;
   END $$`,
];

const SERVER_LEAST = 14;

export function checkVersion({ place }: Connection, version: number): void {
  if (version <= MIGRATIONS.length) return;
  throw new FolderError(
    `The tables in ${place} are at version ${version}, and this release knows version ${MIGRATIONS.length}. Upgrade Agora.`,
  );
}

/** Zero for a database that Agora has never used. */
export async function versionOf(db: Connection): Promise<number> {
  const [table] = await db.query({
    text: "SELECT FROM pg_tables WHERE schemaname = 'agora' AND tablename = 'migrations'",
  });
  if (table === undefined) return 0;
  const [row] = await db.query<{ version: number }>({
    text: "SELECT max(version) AS version FROM agora.migrations",
  });
  return row?.version ?? 0;
}

async function prepare(db: Connection): Promise<void> {
  const [found] = await db.query<{ major: number; encoding: string; hasSchema: boolean }>({
    text: `SELECT current_setting('server_version_num')::int / 10000 AS major,
             current_setting('server_encoding') AS encoding,
             EXISTS (SELECT FROM pg_namespace WHERE nspname = 'agora') AS "hasSchema"`,
  });
  if (found && found.major < SERVER_LEAST)
    throw new FolderError(`${db.place} is PostgreSQL ${found.major}. Agora needs ${SERVER_LEAST} or later.`);
  // Any other encoding would refuse some of what inhabitants say. SQL_ASCII stores bytes as they come.
  if (found && !["UTF8", "SQL_ASCII"].includes(found.encoding))
    throw new FolderError(
      `${db.place} is encoded in ${found.encoding}. Create a database with ENCODING 'UTF8'.`,
    );
  // IF NOT EXISTS would need the right to create schemas, even where an administrator has made this one.
  if (!found?.hasSchema) await db.query({ text: "CREATE SCHEMA agora" });
  await db.query({
    text: "CREATE TABLE agora.migrations (version int PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())",
  });
}

/** Any number of nodes may do this at once. */
export async function migrate(db: Connection): Promise<void> {
  if ((await versionOf(db)) === MIGRATIONS.length) return;
  await db.transaction(async () => {
    await db.query({ text: "SELECT pg_advisory_xact_lock(hashtext('agora.migrations'))" });
    const version = await versionOf(db);
    checkVersion(db, version);
    if (version === 0) await prepare(db);
    for (const [index, text] of MIGRATIONS.entries()) {
      if (index < version) continue;
      await db.query({ text });
      await db.query({ text: "INSERT INTO agora.migrations VALUES ($1)", values: [index + 1] });
    }
  });
}
