/** One session with PostgreSQL. It is opened on demand, and dropped at any fault or long silence. */
import { Socket } from "node:net";
import pg from "pg";
import { FolderError } from "../store/database.ts";

/** The database refused, or did not answer. Whether a statement took effect is unknown. */
export class DatabaseFault extends FolderError {
  constructor(
    message: string,
    /** Set if the server itself refused. */
    readonly sqlState?: string,
  ) {
    super(message);
  }

  /** It is down, starting, stopping or full, as opposed to wrongly named or configured. */
  get isPassing(): boolean {
    return this.sqlState === undefined || /^(08|53|57)/.test(this.sqlState);
  }
}

export type Session = {
  readonly url: string;
  /** Shown in pg_stat_activity. */
  readonly name: string;
  /** Waits for locks and answers without limit, as a move must. */
  readonly patient?: boolean;
};

const SILENCE_MS = 3000;
const PATIENT_CONNECT_MS = 10_000;
const LOCK_WAIT_MS = 1000;
/** The server is silent while it stores or fetches a large batch. This is the slowest that it may do so. */
const BYTES_PER_MS = 2000;

/** The guarantees rest on these, so they are not left to the server's defaults. */
const SETTINGS = `
  SELECT set_config('application_name', $1, false),
    set_config('lock_timeout', $2, false),
    set_config('client_encoding', 'UTF8', false),
    set_config('default_transaction_isolation', 'read committed', false),
    CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', false) END`;

const TYPES = new pg.TypeOverrides();
TYPES.setTypeParser(pg.types.builtins.INT8, Number);

/** The URL without its user, password and settings. No message may quote any more of it. */
function describeUrl(text: string): string {
  const url = URL.parse(text);
  // An unescaped / ? or # in a password would have a part of it taken for the host or the database.
  if (url && /^postgres(ql)?:$/.test(url.protocol) && !(url.pathname + url.search + url.hash).includes("@"))
    return `${url.protocol}//${url.host}${url.pathname}`;
  throw new FolderError(
    "--postgres must be a URL such as postgres://user:password@host:5432/database. Percent-encode any / ? # or @ in the user or password.",
  );
}

export class Connection {
  readonly place: string;
  private open: { readonly client: pg.Client; readonly socket: Socket } | null = null;
  private inTransaction = false;

  constructor(readonly session: Session) {
    this.place = describeUrl(session.url);
  }

  /** One at a time. A statement with a `name` is planned only once. */
  async query<Row extends pg.QueryResultRow>(statement: pg.QueryConfig, bytes = 0): Promise<Row[]> {
    try {
      const { client, socket } = this.open ?? (await this.connect());
      if (!this.session.patient) socket.setTimeout(SILENCE_MS + bytes / BYTES_PER_MS);
      const { rows } = await client.query<Row>(statement);
      socket.setTimeout(0);
      return rows;
    } catch (error) {
      this.close();
      const { message, code } = error as NodeJS.ErrnoException;
      const sqlState = error instanceof pg.DatabaseError ? code : undefined;
      throw new DatabaseFault(`PostgreSQL at ${this.place}: ${message || code}.`, sqlState);
    }
  }

  /** If `work` throws, the session is dropped, which rolls it back. */
  async transaction<Result>(work: () => Promise<Result>): Promise<Result> {
    await this.query({ text: "BEGIN" });
    this.inTransaction = true;
    try {
      const result = await work();
      await this.query({ text: "COMMIT" });
      return result;
    } catch (error) {
      this.close();
      throw error;
    } finally {
      this.inTransaction = false;
    }
  }

  close(): void {
    const { open } = this;
    this.open = null;
    // This says goodbye if the session is idle. A peer that has vanished is not waited for.
    void open?.client.end();
    open?.socket.unref();
  }

  private async connect() {
    const { url, name, patient } = this.session;
    const socket = new Socket().setTimeout(patient ? PATIENT_CONNECT_MS : SILENCE_MS);
    socket.on("timeout", () => socket.destroy(new Error("it does not answer")));
    const client = new pg.Client({
      connectionString: url,
      stream: () => socket,
      types: TYPES,
      keepAlive: true,
    });
    // A session that is lost while idle is replaced unnoticed, but never in the middle of a transaction.
    client.on("error", () => {
      if (this.open?.client === client && !this.inTransaction) this.close();
    });
    const open = { client, socket };
    this.open = open;
    await client.connect();
    await client.query(SETTINGS, [name, patient ? 0 : LOCK_WAIT_MS]);
    socket.setTimeout(0);
    return open;
  }
}
