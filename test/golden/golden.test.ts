import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createWorld } from "../../src/library/index.ts";
import { EPOCH } from "../../src/referee/origin.ts";
import { verifyFolder, verifyUrl } from "../../src/verify/verify.ts";
import { readWorld } from "../../src/world/folder.ts";
import { served, servedView } from "../public/served.ts";
import { SECRET, WORDS } from "../public/story.ts";
import { scratchFolder } from "../support/world.ts";
import { EXPECTED, restoreGolden } from "./folder.ts";

const { report, sessionToken } = JSON.parse(readFileSync(EXPECTED, "utf8"));

async function golden() {
  const dir = scratchFolder();
  await restoreGolden(dir);
  return dir;
}

// If the audit fails here, the referee has changed what it does. Raise EPOCH, or before any release `npm run golden`.
test("the golden world folds to what it always did, and audits while its referee is this one", async () => {
  const dir = await golden();
  const { epoch, audited, records, hash, stateHash, events, checkpoint } = report;
  const counted = (count) =>
    epoch === EPOCH ? { audited: count, otherEpochs: 0 } : { audited: 0, otherEpochs: count };
  expect(await verifyFolder(dir, { checkpoint })).toMatchObject({ records, hash, ...counted(records) });
  await readWorld(dir, async (store) => {
    const site = await servedView(store.public);
    expect(await verifyUrl(site.url)).toMatchObject({
      records,
      hash,
      stateHash,
      events,
      ...counted(audited),
    });
    await site.close();
  });
});

test("the golden world opens, knows its inhabitants, and goes on to release its sealed tail", async () => {
  const local = await createWorld({ dir: await golden() });
  onTestFinished(() => local.close());
  const site = await served(local);
  const marks = async () => (await site.json("/map")).marks.map(({ fields }) => fields.text).sort();
  expect(await marks()).toEqual([WORDS]);
  expect(await local.call("whoami", { sessionToken })).toMatchObject({
    name: "Ada",
    tick: 136,
    fields: { ore: 0 },
  });

  await local.tick(4);
  expect(await marks()).toEqual([WORDS, SECRET]);
  const { resolved } = await site.json("/docket");
  expect(resolved.map(({ status }) => status)).toEqual([
    "failed",
    "failed",
    "applied",
    "reverted",
    "applied",
  ]);
  expect(await verifyUrl(site.url, { checkpoint: report.checkpoint })).toMatchObject({ horizon: 136 });
});
