/** A new world that shares another's log up to the close of a tick. */
import { Chain } from "../log/chain.ts";
import { LogError } from "../log/record.ts";
import type { Parent } from "../referee/rows.ts";
import { FolderError } from "../store/database.ts";
import { Store } from "../store/store.ts";
import type { TickInfo } from "../view/public.ts";
import { accountsAsOf } from "./accounts.ts";
import { appointSteward, checkEpoch, claimFolder, type OpenOptions, type Progress } from "./folder.ts";
import { isInviteOnly, setInviteOnly } from "./invitations.ts";
import { isSeeded, markSeeded } from "./keys.ts";
import { buildFolder } from "./staging.ts";
import { World } from "./world.ts";

export type ForkOptions = Pick<OpenOptions, "sources" | "access"> & {
  /** The last tick that the two share. The default is the newest released one. */
  readonly at?: number;
  /** False leaves the inhabitants' behind. Whoever runs the fork is otherwise shown tokens that open the parent. */
  readonly credentials?: boolean;
  readonly progress?: Progress;
};

type Fork = { readonly world: string; readonly publicKey: string; readonly parent: Parent };

function pointOfDeparture(source: Store, at: number | undefined): Parent {
  const { horizon, tick: openTick } = source.open.clock;
  const tick = at ?? horizon ?? 0;
  if (!Number.isSafeInteger(tick) || tick < 0) throw new FolderError(`There is no tick ${tick}.`);
  if (horizon === null || tick > horizon) {
    const why = tick >= openTick ? "has not closed" : "is still sealed, and a fork would publish it";
    const newest = horizon === null ? "No tick is released yet" : `The newest released tick is ${horizon}`;
    throw new FolderError(`Tick ${tick} ${why}. ${newest}.`);
  }
  const { world, seq, hash } = (source.public.tick(tick) as TickInfo).checkpoint;
  return { world, tick, seq, hash };
}

/** The records are entered afresh, never the files copied, so no page holds a trace of what came later. */
async function copyLog(source: Store, copy: Store, last: number, progress?: Progress): Promise<void> {
  const chain = new Chain();
  for await (const run of source.archive.runsFrom(0)) {
    const shared = run.filter(({ seq }) => seq <= last);
    await chain.add(shared);
    await copy.append({ records: shared.map((record) => ({ record })), vault: [] });
    progress?.(chain.at.seq, last);
    if (chain.at.seq === last) return;
  }
  throw new LogError(chain.at.seq + 1, "it is missing");
}

function inherit(world: World, { vault }: Store, tick: number): void {
  for (const [key, value] of accountsAsOf(vault, tick)) world.keep(key, value);
  if (isSeeded(vault)) markSeeded(world);
}

/** Builds the fork's folder, and leaves it closed. */
export async function forkWorld(source: Store, dir: string, options: ForkOptions = {}): Promise<Fork> {
  const { at, credentials = true, progress, sources, access = "write" } = options;
  checkEpoch(source);
  const parent = pointOfDeparture(source, at);
  return buildFolder(dir, async (staging) => {
    claimFolder(staging);
    const store = await Store.open(staging, access);
    try {
      await copyLog(source, store, parent.seq, progress);
      const world = new World(store, { sources });
      const forked = world.submit({ kind: "fork", ...world.found(), parent });
      if (!forked.ok) throw new FolderError(forked.reason);
      if (sources?.isSeeded) markSeeded(world);
      setInviteOnly(world, isInviteOnly(source.vault));
      if (credentials) inherit(world, source, parent.tick);
      appointSteward(world);
      await world.durable();
      const { id, publicKey } = world.state.world;
      return { world: id, publicKey, parent };
    } finally {
      await store.close();
    }
  });
}
