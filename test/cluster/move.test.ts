/** Moving a world in and out, and every folder and database that must be refused. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../src/library/index.ts";
import { agora, serve, start } from "../support/command.ts";
import { accepted, scratchFolder, testWorld } from "../support/world.ts";
import { sql } from "./postgres.ts";
import { clientOf, insist, speechIn, startNode, usePostgres, verified } from "./support.ts";

const postgres = usePostgres();

async function expectRefusal(args, cause) {
  const { code, stdout, stderr } = await agora(args);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect(stdout + stderr).not.toContain(postgres.password);
}

const asNode = (dir, database, ...flags) => ["serve", dir, "--port", "0", "--postgres", database, ...flags];
const move = (way, dir, database) => ["postgres", way, dir, "--postgres", database, "--json"];

async function moved(...args) {
  const { code, stdout, stderr } = await agora(move(...args));
  expect([code, stderr]).toEqual([0, ""]);
  return JSON.parse(stdout);
}

/** An embedded world with a segment, sealed ticks and an open tick. */
async function livedIn() {
  const dir = scratchFolder();
  const world = await createWorld({ dir, genesis: { params: { feed_lag: 3 } } });
  const ada = await world.register("Ada");
  await world.tick(135);
  await insist([world], ada, "before");
  await world.close();
  return { dir, ada };
}

/** Makes the database refuse whatever would commit a change to one of Agora's tables. */
async function failAtCommit(database, change, table) {
  await sql(
    database,
    `CREATE OR REPLACE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''power cut''; END';
     CREATE CONSTRAINT TRIGGER fail AFTER ${change} ON ${table} INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail()`,
  );
  return () => sql(database, `DROP TRIGGER fail ON ${table}`);
}

test("a world moves in and out whole, and only one place can write it at each step", async () => {
  const [{ dir, ada }, database] = [await livedIn(), await postgres.createDatabase()];
  const { world, records, hash } = await verified(dir);
  expect(await moved("import", dir, database)).toEqual({ dir, world, records, hash });
  await expectRefusal(["serve", dir, "--port", "0"], "its world lives in PostgreSQL");
  await expectRefusal(move("import", dir, await postgres.createDatabase()), "belongs to another database");

  const joined = await startNode(database, ["--tick-ms", "100"]);
  const former = await startNode(database, ["--tick-ms", "100"], dir);
  expect(await joined.get("/segments/0/hash")).toMatchObject({
    hash: (await former.get("/segments/0/hash")).hash,
  });
  for (const text of ["before", "during"]) await insist([former], ada, text);
  accepted(await former.call("observe", { sessionToken: ada.sessionToken, await: true }));
  const out = join(scratchFolder(), "out");
  await expectRefusal(move("export", out, database), "Stop every node first");

  // One node is overlooked. It finds out when it wakes.
  former.child.kill("SIGSTOP");
  await joined.stop();
  expect((await moved("export", out, database)).hash).toBe((await verified(joined.dir)).hash);
  former.child.kill("SIGCONT");
  expect([(await former.exited)[0], former.output()]).toEqual([
    1,
    expect.stringContaining(`moved out, to ${out}`),
  ]);
  await expectRefusal(asNode(scratchFolder(), database), "has been moved out");
  await expectRefusal(move("export", scratchFolder(), database), "has been moved out");
  await expectRefusal(move("import", out, database), "DROP SCHEMA agora CASCADE");

  const alone = clientOf((await serve(out, "--tick-ms", "100")).url);
  for (const text of ["during", "after"]) await insist([alone], ada, text);
  accepted(await alone.call("observe", { sessionToken: ada.sessionToken, await: true }));
  expect(await speechIn(out)).toEqual(["before", "during", "after"]);
  expect((await verified(out)).world).toBe(world);
  const token = (folder) => readFileSync(join(folder, "steward.token"), "utf8");
  expect(token(out)).toBe(token(dir));
});

test("a move that fails as it commits leaves no second writer, and can be run again", async () => {
  const [{ dir }, database] = [await livedIn(), await postgres.createDatabase()];
  await (await startNode(database)).stop();
  await expectRefusal(move("import", dir, database), "already holds a world");
  await sql(database, "TRUNCATE agora.batches");
  const embedded = (folder) => ["serve", folder, "--port", "0"];

  const mendImport = await failAtCommit(database, "INSERT", "agora.batches");
  await expectRefusal(move("import", dir, database), "power cut");
  await expectRefusal(embedded(dir), "is a node's folder");
  await mendImport();
  const { hash } = await moved("import", dir, database);
  expect((await moved("import", dir, database)).hash).toBe(hash);

  const mendExport = await failAtCommit(database, "UPDATE", "agora.cluster");
  await expectRefusal(move("export", dir, database), "power cut");
  await expectRefusal(embedded(dir), "is a node's folder");
  await mendExport();
  expect((await moved("export", dir, database)).hash).toBe(hash);
  expect((await agora(["steward", "halt", "home again", dir])).code).toBe(0);
});

test("a folder of another world, or one that has diverged, is refused and left as it was", async () => {
  const [database, other] = [await postgres.createDatabase(), await postgres.createDatabase()];
  const node = await startNode(database);
  const ada = await node.arrive("Ada");
  await insist([node], ada, "acknowledged");
  await node.stop();
  const before = await verified(node.dir);
  await expectRefusal(asNode(node.dir, other), "belongs to another database");
  expect(await sql(other, "SELECT FROM agora.batches")).toEqual([]);
  await expectRefusal(asNode((await livedIn()).dir, database), "agora postgres import");
  const seeded = scratchFolder();
  await (await testWorld({ dir: seeded })).close();
  await expectRefusal(move("import", seeded, other), "was made from a seed");
  await expectRefusal(asNode(node.dir, database, "--genesis", "sandbox"), "began from another genesis");

  // The database is restored from an older backup, and then goes another way.
  await sql(database, "DELETE FROM agora.batches WHERE batch = (SELECT max(batch) FROM agora.batches)");
  await expectRefusal(asNode(node.dir, database), "has diverged");
  const usurper = await startNode(database, ["--advertise-url", "http://node.example:8787"]);
  expect(await sql(database, "SELECT url FROM agora.cluster")).toEqual([{ url: "http://node.example:8787" }]);
  for (const text of ["instead", "and more"]) await insist([usurper], ada, text);
  await usurper.stop();
  await expectRefusal(asNode(node.dir, database), "has diverged");
  expect(await verified(node.dir)).toEqual(before);

  await expectRefusal(["postgres", "salvage", node.dir], "add --yes");
  expect((await agora(["postgres", "salvage", node.dir, "--yes"])).code).toBe(0);
  await insist([clientOf((await serve(node.dir)).url)], ada, "saved");
  expect(await speechIn(node.dir)).toEqual(["acknowledged", "saved"]);

  await sql(database, "UPDATE agora.batches SET vault = '[]' WHERE batch = 1");
  await expectRefusal(asNode(scratchFolder(), database), "Batch 1 in");
  await sql(database, "INSERT INTO agora.migrations VALUES (99)");
  await expectRefusal(asNode(usurper.dir, database), "at version 99");
});

test("a mistake in the options is named, and the password is never repeated", async () => {
  const database = await postgres.createDatabase();
  const dir = scratchFolder();
  const { password } = postgres;
  await expectRefusal(
    asNode(dir, database.replace(password, `${password}x`)),
    "password authentication failed",
  );
  await expectRefusal(asNode(dir, database.replace(password, `1/${password}`)), "Percent-encode");
  await expectRefusal(asNode(dir, `host=127.0.0.1 password=${password}`), "must be a URL");
  await expectRefusal(asNode(dir, `${database}_typo`), '_typo" does not exist');
  await expectRefusal(["serve", dir, `--postgress=${database}`], "unknown option");
  await expectRefusal(["serve", database], "Give its URL as --postgres");
  await expectRefusal(asNode(dir, database, "--host", "0.0.0.0"), "--advertise-url");
  await expectRefusal(asNode(dir, database, "--read-only"), "cannot be used with");
  await expectRefusal(move("export", dir, database), "holds no world");
});

test("a world that is served without --postgres never loads the driver", async () => {
  const report = `import { createRequire } from "node:module"; process.on("exit", () => console.log("driver:", Object.keys(createRequire("/").cache).some((path) => path.includes("/node_modules/pg/"))))`;
  const env = { ...process.env, NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(report)}` };
  const loads = async (...flags) => {
    const server = await start(["serve", scratchFolder(), "--port", "0", ...flags], { env });
    await server.stop();
    return server.output().includes("driver: true");
  };
  expect([await loads(), await loads("--postgres", await postgres.createDatabase())]).toEqual([false, true]);
});
