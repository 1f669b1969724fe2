/** A real PostgreSQL in a scratch folder, on loopback. The benchmark uses it too. */
import { execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";

function findPrograms() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [
    ...versions.map((version) => join(DEBIAN, version, "bin")),
    ...(process.env.PATH ?? "").split(delimiter),
  ];
  const found = folders.find((folder) => existsSync(join(folder, "initdb")));
  if (!found)
    throw new Error(`PostgreSQL's initdb is neither under ${DEBIAN} nor on PATH. Install postgresql.`);
  return found;
}

/** PostgreSQL refuses to run as root. */
function unprivileged() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export async function sql(url: string, text: string, values: unknown[] = []) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

export async function startPostgres() {
  const programs = findPrograms();
  const user = unprivileged();
  const dir = mkdtempSync(join(tmpdir(), "agora-postgres-"));
  if (user) chownSync(dir, user.uid, user.gid);
  const options = { cwd: dir, env: { PATH: process.env.PATH, LC_ALL: "C" }, ...user };
  const password = randomBytes(12).toString("hex");
  writeFileSync(join(dir, "password"), password);
  const init = [
    "-D",
    "data",
    "-U",
    "admin",
    "--pwfile=password",
    "-A",
    "scram-sha-256",
    "-E",
    "UTF8",
    "--no-sync",
  ];
  await promisify(execFile)(join(programs, "initdb"), init, options);

  const port = await freePort();
  const urlOf = (role: string, database: string) =>
    `postgres://${role}:${password}@127.0.0.1:${port}/${database}`;
  const admin = (text: string) => sql(urlOf("admin", "postgres"), text);
  let server: ReturnType<typeof spawn>;
  let exited: Promise<unknown>;
  let databases = 0;

  async function start() {
    const flags = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", ""];
    server = spawn(join(programs, "postgres"), flags, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    exited = once(server, "exit");
    let log = "";
    await new Promise((resolve, reject) => {
      server.stderr?.on("data", (chunk) => {
        log += chunk;
        if (log.includes("ready to accept connections")) resolve(undefined);
      });
      exited.then(() => reject(new Error(`PostgreSQL ended: ${log}`)), reject);
    });
  }

  /** An immediate shutdown, which the next start must recover from as from a crash. */
  async function crash() {
    server.kill("SIGQUIT");
    await exited;
  }

  await start();
  await admin(`CREATE ROLE agora LOGIN PASSWORD '${password}'`);
  return {
    password,
    start,
    crash,
    /** The URL of an empty database, for an owner with no other rights. */
    async createDatabase(encoding = "UTF8") {
      const name = `world_${++databases}`;
      await admin(`CREATE DATABASE ${name} OWNER agora TEMPLATE template0 ENCODING '${encoding}'`);
      return urlOf("agora", name);
    },
    async remove() {
      await crash();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
