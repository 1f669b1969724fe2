/** Folds and audits a log, in a folder or behind a URL. */
import { type Attestation, attest, type Checks, foldRuns, verifyRemote } from "../log/attestation.ts";
import { Chain } from "../log/chain.ts";
import type { JsonObject } from "../log/json.ts";
import { Remote } from "../log/remote.ts";
import type { Tables } from "../log/state-hash.ts";
import { OPEN_TABLES } from "../log/tables.ts";
import { OpenState } from "../referee/open-state.ts";
import { EPOCH } from "../referee/origin.ts";
import { Archive } from "../store/archive.ts";
import { checkFormat, openDatabase } from "../store/database.ts";
import { Vault } from "../store/vault.ts";
import { documentOf } from "../view/registry.ts";
import { byArrival, listIdentity } from "../view/snapshot.ts";
import { lastSeqKnown } from "../world/rebuild.ts";
import { Auditor } from "./auditor.ts";

type VerifyOptions = Omit<Checks, "onUnsealed"> & { readonly foldOnly?: boolean };

export type Report = Attestation & {
  /** The referee that audited. */
  readonly epoch: number;
  /** Records that the law gave again. */
  readonly audited: number;
  /** Records that were only folded, because another epoch's referee wrote them. */
  readonly otherEpochs: number;
};

async function reported(
  options: VerifyOptions,
  verify: (checks: Checks) => Promise<Attestation>,
): Promise<Report> {
  const auditor = new Auditor();
  const attestation = await verify(
    options.foldOnly ? options : { ...options, onUnsealed: (record) => auditor.add(record) },
  );
  return { ...attestation, epoch: EPOCH, audited: auditor.audited, otherEpochs: auditor.folded };
}

/** Reads the log and the vault, never the derived tables, and may run beside the writer. */
export async function verifyFolder(dir: string, options: VerifyOptions = {}): Promise<Report> {
  checkFormat(dir);
  const db = openDatabase(dir, "read");
  try {
    return await reported(options, async (checks) => {
      const chain = new Chain();
      await foldRuns(chain, new Archive(db).runsFrom(0), lastSeqKnown(db), checks);
      chain.checkNoneWithheld();
      new Vault(db).check();
      return attest(chain, null);
    });
  } finally {
    await db.root.close();
  }
}

/** The parts of `/state` that are worked out from its rows. Another epoch may work them out otherwise. */
function readableParts(tables: Tables): JsonObject {
  const state = new OpenState();
  for (const table of OPEN_TABLES)
    for (const [key, row] of tables.get(table) ?? []) state.write([table, key, row]);
  if (state.world.epoch !== EPOCH) return {};
  const identities = byArrival(state.tables.identities.values()).map((row) => listIdentity(state, row));
  return { version: state.clock.version, registry: documentOf(state.law), identities };
}

export function verifyUrl(url: string, options: VerifyOptions = {}): Promise<Report> {
  const derive = options.foldOnly ? undefined : readableParts;
  return reported(options, (checks) => verifyRemote(new Remote(url), checks, derive));
}
