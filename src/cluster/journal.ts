/** What nodes ask of PostgreSQL. Each is one statement, so that no node holds a lock between round trips. */
import type { QueryConfig } from "pg";
import type { Position } from "../world/custody.ts";
import { type Connection, DatabaseFault } from "./connection.ts";
import type { Entry } from "./entry.ts";
import type { Policy } from "./policy.ts";

/** On the database's clock. */
export const LEASE_MS = 5000;

/** A node's hold on the lease. `holder` is the name of its sessions. */
export type Tenure = { readonly term: number; readonly holder: string };

export type Status = {
  readonly cluster: string;
  readonly version: number;
  readonly term: number;
  readonly holder: string | null;
  /** Where the leader is reached. Null if the lease has run out. */
  readonly url: string | null;
  readonly movedTo: string | null;
  /** The newest batch and record, or -1. */
  readonly batch: number;
  readonly seq: number;
  /** Of the batch that was asked about, if the journal has it. */
  readonly mark: string | null;
  /** The size of the records in the batch after that one. */
  readonly nextBytes: number;
};

const PAGE_BATCHES = 1000;
const PAGE_BYTES = 4 * 1024 * 1024;
const LOCK_NOT_AVAILABLE = "55P03";

const HELD = "term = $1 AND holder = $2 AND expires_at > clock_timestamp()";
const EXPIRY = `clock_timestamp() + interval '${LEASE_MS} ms'`;

const STATEMENTS = {
  status: `
    SELECT id AS cluster, term, holder, moved_to AS "movedTo",
      CASE WHEN expires_at > clock_timestamp() THEN url END AS url,
      coalesce(head.batch, -1) AS batch, coalesce(head.last_seq, -1) AS seq,
      (SELECT max(version) FROM agora.migrations) AS version,
      (SELECT mark FROM agora.batches WHERE batch = $1) AS mark,
      coalesce((SELECT octet_length(records) FROM agora.batches WHERE batch = $1 + 1), 0) AS "nextBytes"
    FROM agora.cluster
    LEFT JOIN (SELECT batch, last_seq FROM agora.batches ORDER BY batch DESC LIMIT 1) head ON true`,
  page: `
    SELECT batch, mark, last_seq AS "lastSeq", records, vault FROM (
      SELECT *, sum(octet_length(records) + octet_length(vault))
        OVER (ORDER BY batch ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
      FROM agora.batches WHERE batch > $1 AND batch <= $1 + ${PAGE_BATCHES}
    ) page WHERE coalesce(bytes_before, 0) < ${PAGE_BYTES} ORDER BY batch`,
  // The lock makes a claim wait for this commit, or this statement see the claim's new term.
  append: `
    INSERT INTO agora.batches (batch, term, last_seq, mark, records, vault)
    SELECT $3, term, $4, $5, $6, $7 FROM agora.cluster
    WHERE ${HELD} AND $8 = (SELECT mark FROM agora.batches WHERE batch = $3::bigint - 1)
    FOR KEY SHARE OF cluster
    ON CONFLICT (batch) DO NOTHING RETURNING batch`,
  claim: `
    UPDATE agora.cluster SET term = term + 1, holder = $2, url = $3, expires_at = ${EXPIRY}
    WHERE id = $1 AND expires_at <= clock_timestamp() AND moved_to IS NULL RETURNING term`,
  renew: `UPDATE agora.cluster SET expires_at = ${EXPIRY} WHERE ${HELD} RETURNING term`,
  release: "UPDATE agora.cluster SET expires_at = '-infinity' WHERE holder = $1",
  // A leader that was cut off between a statement and its commit would hold the lease's row until TCP gave up.
  evict: `
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity, agora.cluster
    WHERE application_name = holder AND backend_xid IS NOT NULL AND wait_event = 'ClientRead'`,
  adopt: `
    UPDATE agora.cluster SET policy = $1
    WHERE policy = $1 OR expires_at <= clock_timestamp() RETURNING term`,
  policy: "SELECT policy FROM agora.cluster",
  steward: "SELECT steward_token AS token FROM agora.cluster",
};

function statement(name: keyof typeof STATEMENTS, ...values: unknown[]): QueryConfig {
  return { name, text: STATEMENTS[name], values };
}

export class Journal {
  constructor(readonly db: Connection) {}

  async status(at: Position): Promise<Status> {
    return (await this.db.query<Status>(statement("status", at.batch)))[0] as Status;
  }

  /** The entries after a position: at least one if there is any, and otherwise a bounded page. */
  page(after: Position, expectedBytes = 0): Promise<Entry[]> {
    return this.db.query<Entry>(statement("page", after.batch), expectedBytes);
  }

  /** True if the entry is committed, now or by an earlier try. False if it has been fenced out. */
  async append({ term, holder }: Tenure, previous: Position, entry: Entry): Promise<boolean> {
    const { batch, lastSeq, mark, records, vault } = entry;
    const append = statement("append", term, holder, batch, lastSeq, mark, records, vault, previous.mark);
    const [added] = await this.write(append, records.length + vault.length);
    return added !== undefined || (await this.status(entry)).mark === mark;
  }

  /** Takes the lease if it has run out. */
  async claim(cluster: string, url: string): Promise<Tenure | undefined> {
    const holder = this.db.session.name;
    const [won] = await this.write(statement("claim", cluster, holder, url));
    return won && { term: won.term, holder };
  }

  /** False if the lease has run out, whether or not another node has taken it. */
  async renew({ term, holder }: Tenure): Promise<boolean> {
    return (await this.write(statement("renew", term, holder))).length > 0;
  }

  async release(): Promise<void> {
    await this.write(statement("release", this.db.session.name));
  }

  /** False if a node leads under another. So a policy holds for a whole term. */
  async adopt(policy: Policy): Promise<boolean> {
    return (await this.write(statement("adopt", JSON.stringify(policy)))).length > 0;
  }

  async policy(): Promise<Policy> {
    return (await this.db.query<{ policy: Policy }>(statement("policy")))[0]?.policy as Policy;
  }

  async stewardToken(): Promise<string | null> {
    return (await this.db.query<{ token: string | null }>(statement("steward")))[0]?.token ?? null;
  }

  private async write(query: QueryConfig, bytes = 0) {
    try {
      return await this.db.query<{ term: number }>(query, bytes);
    } catch (error) {
      if (error instanceof DatabaseFault && error.sqlState === LOCK_NOT_AVAILABLE)
        await this.db.query(statement("evict"));
      throw error;
    }
  }
}
