/** A folder whose world lives in PostgreSQL says so in its vault, and cannot be written on its own. */
import { FolderError } from "../store/database.ts";
import type { Store } from "../store/store.ts";

export const CUSTODY = "custody";

/** A batch of a journal: its place, and a hash of it and all before it. */
export type Position = { readonly batch: number; readonly mark: string };

/** Which database the folder is a view of, and how far it has read. */
export type Custody = Position & { readonly cluster: string };

export function custodyOf({ vault }: Store): Custody | undefined {
  return vault.get<Custody>(CUSTODY);
}

export function checkOwnCustody(store: Store): void {
  if (custodyOf(store) === undefined) return;
  throw new FolderError(
    `${store.db.dir} is a node's folder: its world lives in PostgreSQL. Serve it with --postgres, or move the world out with \`agora postgres export\`. If the database is lost for good, see \`agora postgres salvage\`.`,
  );
}
