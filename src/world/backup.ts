/** A copy of a folder as it stood at one commit, taken beside its writer. */
import { chmodSync, copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Archive, SEGMENTS_FOLDER, segmentFile } from "../store/archive.ts";
import { checkFormat, DATABASE_FILE, FolderError, openDatabase } from "../store/database.ts";
import { custodyOf } from "./custody.ts";
import { BACKUP_FILE, claimFolder, type Progress, readWorld, STEWARD_FILE } from "./folder.ts";
import { buildFolder } from "./staging.ts";
import { holdsKeys } from "./world.ts";

type Backup = {
  readonly world: string;
  readonly tick: number;
  readonly seq: number;
  readonly hash: string;
  readonly segments: number;
};

export async function backUp(dir: string, to: string, progress?: Progress): Promise<Backup> {
  checkFormat(dir);
  const db = openDatabase(dir, "read");
  const fill = async (staging: string) => {
    claimFolder(staging);
    // The database goes first: segments never change, so all that this copy lists is still there after it.
    await db.root.backup(join(staging, DATABASE_FILE), true);
    chmodSync(join(staging, DATABASE_FILE), 0o600);
    if (existsSync(join(dir, STEWARD_FILE)))
      copyFileSync(join(dir, STEWARD_FILE), join(staging, STEWARD_FILE));

    return readWorld(staging, async (store) => {
      const { public: view, head, open, vault } = store;
      vault.check();
      const segments = view.segments(-1, Number.POSITIVE_INFINITY);
      mkdirSync(join(staging, SEGMENTS_FOLDER));
      for (const segment of segments) {
        writeFileSync(
          join(staging, segmentFile(segment.number)),
          await new Archive(db).segmentBytes(segment),
        );
        progress?.(segment.number + 1, segments.length);
      }
      const { seq, hash } = head;
      const backup = { world: open.world.id, tick: open.clock.tick, seq, hash, segments: segments.length };
      // A mirror's or a node's copy only ever catches up with its source, so it needs no guard.
      if (holdsKeys(vault) && !custodyOf(store))
        writeFileSync(join(staging, BACKUP_FILE), `${JSON.stringify(backup)}\n`);
      return backup;
    });
  };
  return buildFolder(to, fill).finally(() => db.root.close());
}

/** Lets a backup be written to, as the world itself. Only the operator can know that the original never went on. */
export function restore(dir: string, confirm: (tick: number) => void): Promise<void> {
  return readWorld(dir, ({ open }) => {
    if (!existsSync(join(dir, BACKUP_FILE)))
      throw new FolderError(`${dir} is not a backup, or has been restored.`);
    confirm(open.clock.tick);
    rmSync(join(dir, BACKUP_FILE));
  });
}
