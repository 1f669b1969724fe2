import type { Attestation } from "../../src/log/index.ts";

/** What the worker tells the page. */
export type Report =
  | { readonly kind: "folding"; readonly done: number; readonly total: number }
  | { readonly kind: "sound"; readonly attestation: Attestation }
  | { readonly kind: "broken"; readonly seq: number; readonly fault: string }
  /** It could not be checked, which says nothing against the log. */
  | { readonly kind: "unable"; readonly reason: string };
