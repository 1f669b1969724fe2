import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../src/library/index.ts";
import { Remote, verifyRemote } from "../../src/log/index.ts";
import { verifyFolder, verifyUrl } from "../../src/verify/verify.ts";
import { edited, rechain } from "../log/forge.ts";
import { served } from "../public/served.ts";
import { recordsOf, storied } from "../public/storied.ts";
import { agora } from "../support/command.ts";
import { scratchFolder } from "../support/world.ts";
import { liar } from "./liar.ts";

/** The true tale, and the means to tell others: its operator has the key. */
async function truth() {
  const { world, site } = await storied();
  const records = await recordsOf(world);
  const seed = world.world.store.vault.get("signing-seed");
  const seqOf = (part, text) => records.findIndex((record) => record[part].includes(text));
  const resigned = (...edit) => rechain(edited(records, ...edit), seed);
  return {
    site,
    records,
    seqOf,
    resigned,
    tale: { records, horizon: 132, state: await site.json("/state") },
  };
}

function saved(value, text = JSON.stringify(value)) {
  const path = join(scratchFolder(), "saved.json");
  writeFileSync(path, text);
  return path;
}

test("verify attests a served world, auditing it up to the horizon, and a later log holds that attestation", async () => {
  const { world, site } = await storied();
  const records = await recordsOf(world);
  const [state, checkpoint] = [await site.json("/state"), await site.json("/checkpoint")];
  const first = await agora(["verify", `${site.url}/`, "--json"]);
  expect(JSON.parse(first.stdout)).toMatchObject({
    ok: true,
    world: world.state.world.id,
    publicKey: world.state.world.publicKey,
    records: records.length,
    audited: records.filter(({ tick }) => tick <= 132).length,
    events: state.cursor,
    hash: records.at(-1).hash,
    horizon: 132,
    stateHash: state.stateHash,
    checkpoint,
  });

  await world.tick(5);
  const later = await agora(["verify", site.url, "--checkpoint", saved(null, `\ufeff${first.stdout}\r\n`)]);
  expect([later.code, later.stderr]).toEqual([0, ""]);
  expect(later.stdout).toContain(
    `Nothing was rewritten up to the saved checkpoint, at record ${checkpoint.seq}.`,
  );
  expect(await verifyUrl(site.url, { foldOnly: true })).toMatchObject({
    records: records.length + 5,
    audited: 0,
  });
});

test("a world verifies though it releases ticks between every two requests", async () => {
  const { world, site } = await storied();
  const { stateHash } = await site.json("/state");
  const remote = new Remote(site.url);
  const json = remote.json.bind(remote);
  remote.json = (path) => json(path).finally(() => world.tick(2));
  expect(await verifyRemote(remote)).toMatchObject({ horizon: 132, stateHash });
  expect(world.state.clock.horizon).toBe(136);
});

test("against a server that lies, verify exits with 1 and names the record", async () => {
  const { site, records, seqOf, resigned, tale } = await truth();
  const [ballot, mined, last] = [
    seqOf("open", "ballot.cast"),
    seqOf("sealed", '"ore":4'),
    records.length - 1,
  ];
  const checkpoint = await site.json("/checkpoint");
  const richer = JSON.parse(JSON.stringify(tale.state).replace(/"currency":\d+/, '"currency":9999'));
  const rewritten = { records: resigned(ballot, "sealed", '"salt":"', '"salt":"0') };
  const lies = [
    [
      { records: edited(records, ballot, "open", '"for"', '"against"') },
      ballot,
      "its bytes do not give its hash",
    ],
    [
      { records: records.toSpliced(ballot, 1) },
      ballot,
      `it is missing: record ${ballot + 1} is in its place`,
    ],
    [rewritten, checkpoint.seq, "the history was rewritten", "--checkpoint", saved(checkpoint)],
    [{ state: richer }, last, "the log up to it does not give the rows in /state"],
    [
      { records: resigned(mined, "sealed", '"ore":1', '"ore":2') },
      mined,
      "of its sealed part is not what the law gives",
    ],
  ];
  for (const [lie, record, fault, ...flags] of lies) {
    const { code, stdout, stderr } = await agora([
      "verify",
      await liar({ ...tale, ...lie }),
      "--json",
      ...flags,
    ]);
    expect([code, JSON.parse(stdout)], fault).toMatchObject([
      1,
      { ok: false, record, fault: expect.stringContaining(fault) },
    ]);
    expect(stderr).toMatch(new RegExp(`^agora: record ${record}: [^\n]+\n$`));
  }
  // Only a checkpoint from before can tell a lawful rewrite from the truth.
  expect(await verifyUrl(await liar({ ...tale, ...rewritten }))).toMatchObject({ records: last + 1 });
});

test("subtler lies are caught too, in a segment as in /log", async () => {
  const { site, records, seqOf, resigned, tale } = await truth();
  const { state } = tale;
  const [ballot, last] = [seqOf("open", "ballot.cast"), records.length - 1];
  const firstOf = (tick) => records.findIndex((record) => record.tick === tick);
  const checkpoint = await site.json("/checkpoint");
  const stranger = "07".repeat(32);
  const [ada, ...others] = state.identities;
  const lies = [
    [
      { packed: 100, wire: (text) => text.replace("ballot.cast", "ballot\ncast") },
      ballot,
      "its bytes do not give its hash",
    ],
    [{ packed: 100, records: records.toSpliced(ballot, 1) }, ballot, "it is missing"],
    [{ packed: 100, segmentHash: "0".repeat(64) }, 0, "segment 0 is not what /segments lists"],
    [{ packed: 100, shows: 4 }, firstOf(5), "its sealed part is withheld"],
    [{ shows: 131 }, firstOf(132), "its sealed part is withheld"],
    [{ horizon: 131 }, firstOf(132), "its sealed part is withheld"],
    [{ shows: 133 }, firstOf(133), "shown before its release"],
    [{ horizon: 133 }, firstOf(133), "shown before its release"],
    [{ records: records.slice(0, -1) }, last, "it is missing"],
    [{ records: rechain(records, stranger) }, 0, "its signature is not this world's"],
    [
      { records: resigned(firstOf(20), "sealed", '"secret":"', '"secret":"0') },
      firstOf(20),
      "not the one that was committed to",
    ],
    [{ state: { ...state, horizon: 131, spatialTick: 131 } }, last, "the horizon in /state"],
    [{ state: { ...state, cursor: state.cursor - 1 } }, last, "the cursor in /state"],
    [{ state: { ...state, stateHash: "0".repeat(64) } }, last, "the stateHash in /state"],
    [
      { state: { ...state, entities: [{ ...state.entities[0], owner: null }, ...state.entities] } },
      last,
      "the rows in /state",
    ],
    [
      { state: { ...state, identities: [{ ...ada, weight: 99 }, ...others] } },
      last,
      "the identities in /state",
    ],
    [{ state: { ...state, registry: { ...state.registry, verbs: {} } } }, last, "the registry in /state"],
    [{}, last + 1, "the log ends before the saved checkpoint", { ...checkpoint, seq: last + 9 }],
    [{}, checkpoint.seq, "not signed by this log's key", { ...checkpoint, hash: "0".repeat(64) }],
  ];
  for (const [lie, seq, fault, checkpoint] of lies) {
    const verdict = await verifyUrl(await liar({ ...tale, ...lie }), { checkpoint }).catch((error) => error);
    expect([verdict.seq, verdict.fault], fault).toEqual([seq, expect.stringContaining(fault)]);
  }
  expect(await verifyUrl(await liar({ ...tale, packed: 100, busy: 1 }), { checkpoint })).toMatchObject({
    records: last + 1,
  });
});

test("a fork verifies as a world of its own, and does not pass for its parent", async () => {
  const parent = await createWorld({ genesis: { params: { feed_lag: 1 } }, seed: "parent" });
  await parent.tick();
  const { checkpoint } = parent.world.public;
  await parent.tick(3);
  const dir = join(scratchFolder(), "fork");
  const fork = await parent.fork({ dir });
  await fork.tick(2);
  const site = await served(fork);
  expect(await verifyUrl(site.url)).toMatchObject({
    world: fork.world.state.world.id,
    records: 7,
    audited: 6,
  });
  await expect(verifyUrl(site.url, { checkpoint })).rejects.toThrow(
    `record 4: it forks world ${checkpoint.world}`,
  );
  await site.close();
  await Promise.all([fork.close(), parent.close()]);
  await expect(verifyFolder(dir, { checkpoint })).rejects.toThrow("record 4: it forks world");
});

test("what is not a world, or not a checkpoint, is said to be so in one line", async () => {
  const { site, tale } = await truth();
  const notAWorld = await liar({ ...tale, state: [] });
  const empty = saved({});
  const failure = async (...args) => {
    const { code, stdout, stderr } = await agora(["verify", ...args]);
    expect([code, stdout]).toEqual([1, ""]);
    return stderr;
  };
  expect(await failure(notAWorld)).toBe(
    `agora: ${notAWorld}/state does not answer as an Agora world does.\n`,
  );
  expect(await failure(`${site.url}/mcp`)).toBe(
    `agora: Cannot read ${site.url}/mcp/state: it answered 404.\n`,
  );
  expect(await failure(site.url, "--checkpoint", empty)).toContain(`${empty} holds no checkpoint.`);
});
