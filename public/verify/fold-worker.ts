/** Folds the world's whole log as soon as it starts, off the page's thread. */
import { LogError, Remote, verifyRemote } from "../../src/log/index.ts";
import type { Report } from "./report.ts";

const tell = (report: Report) => postMessage(report);

try {
  // This script is served from assets/, one step below the API.
  const remote = new Remote(new URL("..", location.href).href);
  const onProgress = (done: number, total: number) => tell({ kind: "folding", done, total });
  tell({ kind: "sound", attestation: await verifyRemote(remote, { onProgress }) });
} catch (error) {
  if (error instanceof LogError) tell({ kind: "broken", seq: error.seq, fault: error.fault });
  else tell({ kind: "unable", reason: (error as Error).message });
}
