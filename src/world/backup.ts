/** A copy of a folder as it stood at one commit, taken beside its writer. */
import { chmodSync, copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkFormat, DATABASE_FILE, openDatabase } from "../store/database.ts";
import { readSegment, SEGMENTS_FOLDER, segmentFile } from "../store/segment-files.ts";
import { claimFolder, type Progress, readWorld, STEWARD_FILE } from "./folder.ts";
import { buildFolder } from "./staging.ts";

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

    return readWorld(staging, async ({ public: view, head, open, vault }) => {
      vault.check();
      const segments = view.segments(-1, Number.POSITIVE_INFINITY);
      mkdirSync(join(staging, SEGMENTS_FOLDER));
      for (const segment of segments) {
        writeFileSync(join(staging, segmentFile(segment.number)), await readSegment(dir, segment));
        progress?.(segment.number + 1, segments.length);
      }
      const { seq, hash } = head;
      return { world: open.world.id, tick: open.clock.tick, seq, hash, segments: segments.length };
    });
  };
  return buildFolder(to, fill).finally(() => db.root.close());
}
