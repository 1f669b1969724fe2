/** Getting a folder ready to be served as a node. */
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { checkGenesis, openWorld, type Progress } from "../world/folder.ts";
import { checkVault } from "../world/keys.ts";
import { removeTemporary, temporaryFolder } from "../world/staging.ts";
import { holdsKeys } from "../world/world.ts";
import { Connection, DatabaseFault } from "./connection.ts";
import { Journal } from "./journal.ts";
import { migrate } from "./migrations.ts";
import { fillJournal, withJournal } from "./move.ts";
import { checkNotMoved, NoRoom, openNodeFolder, Replica } from "./replica.ts";

type JoinOptions = { readonly genesis?: string; readonly progress?: Progress };

/** Makes a world and moves it in. Of several nodes that do this at once, one succeeds, and all join that world. */
async function found({ store, journal }: Replica, genesis: string | undefined): Promise<void> {
  const scratch = temporaryFolder(store.db.dir);
  try {
    const world = await openWorld(join(scratch, "world"), { genesis, create: true, access: "scratch" });
    await fillJournal(journal, world.store).finally(() => world.close());
  } finally {
    removeTemporary(scratch);
  }
}

async function fill(replica: Replica, { genesis, progress }: JoinOptions): Promise<void> {
  await migrate(replica.journal.db);
  if ((await replica.compare()).batch === -1) await found(replica, genesis);
  const status = await replica.compare();
  checkNotMoved(replica.journal, status);
  await replica.catchUp(status, progress);
  await replica.fetchStewardToken();
}

/** A folder that has served before starts even while the database is down or its disk is full, for the sake of public reads. */
export async function joinCluster(dir: string, url: string, options: JoinOptions): Promise<Replica> {
  const journal = new Journal(new Connection({ url, name: `agora ${randomUUID()}` }));
  const store = await openNodeFolder(dir);
  try {
    const hasServed = holdsKeys(store.vault);
    await withJournal(url, (patient) => fill(new Replica(store, patient), options)).catch((error) => {
      const isPassing = error instanceof NoRoom || (error instanceof DatabaseFault && error.isPassing);
      if (!(hasServed && isPassing)) throw error;
    });
    checkVault(store);
    if (options.genesis !== undefined) await checkGenesis(store, options.genesis);
    return new Replica(store, journal);
  } catch (error) {
    await store.close();
    throw error;
  }
}
