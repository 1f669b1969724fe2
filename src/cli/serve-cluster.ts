/** `agora serve --postgres`. It is loaded only then, and the driver with it. */
import { joinCluster } from "../cluster/join.ts";
import { ClusterNode, type NodeOptions } from "../cluster/node.ts";
import type { Store } from "../store/store.ts";
import { withProgress } from "./output.ts";
import { interrupted } from "./signals.ts";

type Flags = NodeOptions & { readonly postgres: string; readonly genesis?: string };

const EVERY_ADDRESS = /^(0\.0\.0\.0|[0:]+)$/;

export async function serveNode(
  dir: string,
  flags: Flags,
  announce: (url: string, store: Store) => void,
): Promise<void> {
  const { postgres, genesis, host, advertiseUrl } = flags;
  // A guess would send inhabitants' tokens to whatever listens at the wrong address.
  if (advertiseUrl === undefined && EVERY_ADDRESS.test(host))
    throw new Error(
      `With --host ${host}, say where the other nodes reach this one: --advertise-url http://<address>:<port>`,
    );
  const replica = await withProgress("Catching up", (progress) =>
    joinCluster(dir, postgres, { genesis, progress }),
  );
  const { store, journal } = replica;
  try {
    await new ClusterNode(replica, flags).serve(interrupted(), (url) => announce(url, store));
  } finally {
    journal.db.close();
    await store.close();
  }
}
