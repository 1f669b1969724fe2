/** The golden world's folder: damaged, rebuilt, and met by other releases. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  watch,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { asBinary } from "lmdb";
import { expect, onTestFinished, test } from "vitest";
import { Chain } from "../../src/log/chain.ts";
import { blake3 } from "../../src/log/hash.ts";
import { decodeRecords, LogError } from "../../src/log/record.ts";
import { Remote } from "../../src/log/remote.ts";
import { EPOCH } from "../../src/referee/origin.ts";
import { commit, FORMAT, openDatabase } from "../../src/store/database.ts";
import { LostSegment } from "../../src/store/segment-files.ts";
import { Vault } from "../../src/store/vault.ts";
import { Mirror } from "../../src/verify/mirror.ts";
import { verifyFolder, verifyUrl } from "../../src/verify/verify.ts";
import { backUp } from "../../src/world/backup.ts";
import { shipped } from "../../src/world/files.ts";
import { openWorld, readWorld } from "../../src/world/folder.ts";
import { forkWorld } from "../../src/world/fork.ts";
import { rebuild } from "../../src/world/rebuild.ts";
import { EXPECTED, restoreGolden } from "../golden/folder.ts";
import { servedView } from "../public/served.ts";
import { AGORA, agora, launch } from "../support/command.ts";
import { scratchFolder } from "../support/world.ts";

const { report } = JSON.parse(readFileSync(EXPECTED, "utf8"));
const SEGMENT = "segments/00000000.jsonl.gz";
const DERIVED = ["meta", "ticks", "rows", "cubes", "events", "sealed", "terms", "mail", "aired"];

async function golden() {
  const dir = scratchFolder();
  await restoreGolden(dir);
  return dir;
}

async function tamper(dir, change) {
  const db = openDatabase(dir, "write");
  await commit(db, () => change(db));
  await db.root.close();
}

function filesIn(dir, pattern = /./) {
  const names = readdirSync(dir, { recursive: true }).filter(
    (name) => pattern.test(name) && statSync(join(dir, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, blake3(readFileSync(join(dir, name)))]));
}

/** All that a folder tells anybody, through every table. */
function contentsOf(dir) {
  return readWorld(dir, (store) => {
    const { public: view, head, vault, mailbox, open, db } = store;
    const ticks = Array.from({ length: head.openTick + 1 }, (_, tick) => tick);
    const events = (query) => view.events({ limit: 10_000, ...query }).events;
    const people = [...open.tables.identities.keys()];
    return {
      head,
      vault: [...vault.entries()],
      records: [...db.records.getKeys()],
      segments: view.segments(-1, 10),
      state: store.loadState().tables,
      ticks: ticks.map((tick) => [view.tick(tick), [...store.history.rows("entities", tick)]]),
      events: [events({}), ...people.map((actor) => events({ actor }))],
      near: view.entitiesNear({ x: 32, y: 32, z: 32 }, 32, open.clock.horizon),
      mail: people.map((id) => ticks.flatMap((tick) => mailbox.letters(id, tick).map(({ read }) => read()))),
    };
  });
}

test.each([
  ["gone", (table) => table.clearSync()],
  ["garbage", (table) => [...table.getKeys()].map((key) => table.putSync(key, "\0{"))],
])(
  "derived tables that are %s are rebuilt from the log, beside the same vault and segments",
  async (_, damage) => {
    const dir = await golden();
    const [before, segments] = [await contentsOf(dir), filesIn(dir, /gz$/)];
    await tamper(dir, (db) => DERIVED.map((name) => damage(db[name])));
    await expect(openWorld(dir)).rejects.toThrow("`agora rebuild` works them out again");
    expect(await verifyFolder(dir, { foldOnly: true })).toMatchObject({ hash: report.hash });
    expect(await rebuild(dir)).toMatchObject({ records: report.records, hash: report.hash, tick: 136 });
    expect(await contentsOf(dir)).toEqual(before);
    expect(filesIn(dir, /gz$/)).toEqual(segments);
    const world = await openWorld(dir);
    expect(world.closeTick().ok).toBe(true);
    await expect(rebuild(dir)).rejects.toThrow("already open for writing");
    await world.close();
  },
);

const setKey = (key, value) => (db) => new Vault(db).write([[key, value]]);

test.each([
  [
    "another signing key",
    setKey("signing-seed", "1".repeat(64)),
    "the signing key whose public key is in the log",
  ],
  ["no signing key", setKey("signing-seed", null), "the signing key whose public key is in the log"],
  [
    "another tick secret",
    setKey("tick-secret", "1".repeat(64)),
    "the tick secret that the log has committed to",
  ],
  ["no tick secret", setKey("tick-secret", null), "the tick secret that the log has committed to"],
])("a vault with %s is refused by name, and the log is left as it was", async (_, damage, lacking) => {
  const dir = await golden();
  await tamper(dir, damage);
  await expect(openWorld(dir)).rejects.toThrow(`The vault in ${dir} is damaged: it lacks ${lacking}.`);
  expect(await readWorld(dir, ({ head }) => head.hash)).toBe(report.hash);
});

test.each([
  ["credential/", (text) => text.replace("agent:", "agent;")],
  ["account/", (text) => text.slice(0, -3)],
  ["signing-seed", () => "null"],
])(
  "a damaged row under %s is named by whoever needs it, a backup and verify, and a fork gets past it",
  async (start, damage) => {
    const dir = await golden();
    let key: string;
    await tamper(dir, ({ vault }) => {
      const textOf = (each) => String(vault.getBinary(each));
      key = [...vault.getKeys({ start })].find((each) => damage(textOf(each)) !== textOf(each));
      vault.putSync(key, asBinary(Buffer.from(damage(textOf(key)))));
    });
    const fault = `is damaged: its row "${key}" cannot be read.`;
    const use = async () => {
      const world = await openWorld(dir);
      onTestFinished(() => world.close());
      world.store.vault.get(key);
    };
    await expect(use()).rejects.toThrow(fault);
    await expect(backUp(dir, scratchFolder())).rejects.toThrow(fault);
    await expect(verifyFolder(dir, { foldOnly: true })).rejects.toThrow(fault);
    const fork = await readWorld(dir, (store) =>
      forkWorld(store, scratchFolder(), { at: 1, credentials: false, access: "scratch" }),
    );
    expect(fork.parent.tick).toBe(1);
  },
);

test("a rebuild that is killed changes nothing, and the next one clears up after it", async () => {
  const dir = await golden();
  const before = filesIn(dir, /^world\.mdb$/);
  const watcher = watch(dir, (_change, name) => name.startsWith(".agora-") && child.kill("SIGKILL"));
  onTestFinished(() => watcher.close());
  const child = spawn(process.execPath, [AGORA, "rebuild", dir]);
  expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
  expect(filesIn(dir, /^world\.mdb$/)).toEqual(before);
  expect((await agora(["rebuild", dir])).stdout).toBe(
    `Rebuilt ${dir} from ${report.records} records: tick 136.\n`,
  );
  expect(readdirSync(dir).filter((name) => name.startsWith("."))).toEqual([]);
});

test("a mirror is rebuilt too, and a segment that was due but never written is packed on the way", async () => {
  const dir = scratchFolder();
  await readWorld(await golden(), async (store) => {
    const site = await servedView(store.public);
    const mirror = await Mirror.open(dir, new Remote(site.url));
    writeFileSync(join(dir, "segments"), "in the way");
    await mirror.catchUp();
    await mirror.store.close();
    rmSync(join(dir, "segments"));
    expect(await rebuild(dir)).toMatchObject({ records: report.records, hash: report.hash });
    await site.close();
  });
  expect(Object.keys(filesIn(dir, /gz$/))).toEqual([SEGMENT]);
  expect(await verifyFolder(dir, { foldOnly: true })).toMatchObject({ hash: report.hash });
});

test("a rebuild refuses a log that has lost its last record", async () => {
  const dir = await golden();
  await tamper(dir, (db) => db.records.removeSync(report.records - 1));
  await expect(rebuild(dir)).rejects.toThrow(`record ${report.records - 1}: it is missing`);
});

test.each([
  ["is missing", (path) => rmSync(path)],
  ["is damaged", (path) => writeFileSync(path, gzipSync(gunzipSync(readFileSync(path)).subarray(1)))],
])(
  "a segment that %s is named by all who need it, and served again once it is put back",
  async (fault, damage) => {
    const dir = await golden();
    const good = readFileSync(join(dir, SEGMENT));
    damage(join(dir, SEGMENT));
    const named = new RegExp(`${SEGMENT} \\(records 0 to \\d+\\) ${fault}`);
    for (const command of [verifyFolder, rebuild, () => backUp(dir, scratchFolder())])
      await expect(command(dir)).rejects.toThrow(named);

    await readWorld(dir, async (store) => {
      const site = await servedView(store.public);
      for (const path of ["/segments/0", "/log?after=-1"]) {
        const response = await site.get(path);
        expect([response.status, response.headers.get("cache-control"), await response.json()]).toEqual([
          503,
          "no-store",
          { ok: false, code: "segment_lost", reason: expect.stringMatching(named) },
        ]);
      }
      await expect(verifyUrl(site.url)).rejects.toThrow(named);
      const mirror = await Mirror.open(scratchFolder(), new Remote(site.url));
      await expect(mirror.catchUp()).rejects.toThrow(named);
      await mirror.store.close();
      writeFileSync(join(dir, SEGMENT), good);
      expect(await verifyUrl(site.url, { foldOnly: true })).toMatchObject({ hash: report.hash });
      await site.close();
    });
  },
);

/** Replaces a few bytes with others, or cuts off the end. */
const mutationsOf = (bytes) =>
  fc
    .tuple(
      fc.nat(bytes.length - 1),
      fc.constantFrom(0, 1, 1, 7, bytes.length),
      fc.uint8Array({ maxLength: 2 }),
    )
    .map(([at, cut, put]) => Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]))
    .filter((mutated) => !mutated.equals(bytes));

test("no change to a segment's file is read as good", async () => {
  const dir = await golden();
  await readWorld(dir, ({ archive }) =>
    fc.assert(
      fc.asyncProperty(mutationsOf(readFileSync(join(dir, SEGMENT))), async (bytes) => {
        writeFileSync(join(dir, SEGMENT), bytes);
        await expect(archive.runsFrom(0).next()).rejects.toBeInstanceOf(LostSegment);
      }),
      { seed: 9, numRuns: 100 },
    ),
  );
});

test("any change to the text in a segment is blamed on a record", async () => {
  const whole = gunzipSync(readFileSync(join(await golden(), SEGMENT)));
  const text = whole.subarray(
    whole.indexOf('\n{"hash":"') + 1,
    whole.indexOf('\n{"hash":"', whole.indexOf('{"seq":30,')) + 1,
  );
  const [genesis] = decodeRecords(String(whole), 0);
  async function read(bytes) {
    const chain = new Chain();
    await chain.add([genesis]);
    await chain.add(decodeRecords(String(bytes), 1));
    if (chain.at.seq < 30) throw new LogError(chain.at.seq + 1, "it is missing");
  }
  await read(text);
  await fc.assert(
    fc.asyncProperty(mutationsOf(text), async (bytes) => {
      await expect(read(bytes)).rejects.toBeInstanceOf(LogError);
    }),
    { seed: 9, numRuns: 200 },
  );
});

test.each([
  ["in its header", () => 100],
  ["half way", (size) => size / 2],
])("a database that is cut short %s is refused by name", async (_, lengthOf) => {
  const path = join(await golden(), "world.mdb");
  truncateSync(path, lengthOf(statSync(path).size));
  expect(await agora(["verify", join(path, "..")])).toMatchObject({
    code: 1,
    stderr: `agora: ${path} is cut short. Restore the folder from a backup.\n`,
  });
});

test("a folder in a newer format is refused, with every byte as it was", async () => {
  const dir = await golden();
  writeFileSync(join(dir, "format.json"), JSON.stringify({ format: FORMAT + 1 }));
  const before = filesIn(dir);
  const openers = [
    () => openWorld(dir, { create: true }),
    () => readWorld(dir, () => {}),
    () => verifyFolder(dir),
    () => rebuild(dir),
    () => backUp(dir, scratchFolder()),
    () => Mirror.open(dir, null),
  ];
  for (const open of openers) await expect(open()).rejects.toThrow(`is in format ${FORMAT + 1}`);
  expect(filesIn(dir)).toEqual(before);
});

/** The built command, as it would be after a change to the referee. */
function nextRelease() {
  const root = join(scratchFolder(), "release");
  mkdirSync(root);
  cpSync(shipped("dist"), join(root, "dist"), { recursive: true });
  for (const name of ["package.json", "node_modules", "registry", "genesis", "skills", "public"])
    symlinkSync(shipped(name), join(root, name));
  const origin = join(root, "dist/referee/origin.js");
  writeFileSync(origin, readFileSync(origin, "utf8").replace(`EPOCH = ${EPOCH};`, `EPOCH = ${EPOCH + 1};`));
  return join(root, "dist/cli/main.js");
}

test("a newer referee logs its epoch, audits only its own records, and locks the older one out", async () => {
  const [dir, main] = [await golden(), nextRelease()];
  const server = await launch(process.execPath, [main, "serve", dir, "--port", "0"]);
  expect((await (await fetch(`${server.url}/fold`)).json()).epoch).toBe(EPOCH + 1);
  expect(await server.stop()).toBe(0);
  const newer = (...args) => String(execFileSync(process.execPath, [main, ...args]));
  newer("close", dir, "--yes");

  const records = report.records + 2;
  expect(JSON.parse(newer("verify", dir, "--json"))).toMatchObject({
    records,
    audited: 2,
    otherEpochs: report.records,
  });
  expect(await verifyFolder(dir, { checkpoint: report.checkpoint })).toMatchObject({
    records,
    otherEpochs: 2,
  });
  for (const open of [openWorld, rebuild])
    await expect(open(dir)).rejects.toThrow("was last run by a newer referee");
});
