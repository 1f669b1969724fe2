/** The inputs that say whose world this is: its genesis, a fork of it, and a change of referee. */
import type { Entry } from "../law/law.ts";
import { ONLY } from "../log/tables.ts";
import type { Draft } from "./draft.ts";
import { type Refusal, refuse } from "./refusal.ts";
import { release } from "./release.ts";
import { ARBITER, type Parent } from "./rows.ts";

/** Rises with any release that changes what `step` does. A release audits only its own epoch. */
export const EPOCH = 1;

type Founding = {
  readonly world: string;
  readonly publicKey: string;
  readonly commitment: string;
  readonly at: number;
};

export type GenesisInput = Founding & {
  readonly kind: "genesis";
  /** The whole first registry, so that no file can change a world once it exists. */
  readonly registry: readonly (readonly [path: string, entry: Entry])[];
};
export type ForkInput = Founding & { readonly kind: "fork"; readonly parent: Parent };
export type EpochInput = { readonly kind: "epoch"; readonly epoch: number };

const head = { actor: ARBITER, rule: "constitution.log" };

export function genesis(draft: Draft, { world: id, publicKey, commitment, at, registry }: GenesisInput) {
  const { state } = draft;
  if (state.tables.world.size > 0) return refuse("already_begun", "This world has a genesis.");
  for (const [path, entry] of registry) draft.put("registry", path, entry);
  draft.put("clock", ONLY, {
    tick: 0,
    at,
    commitment,
    horizon: null,
    lags: [],
    version: 0,
    triggeredVersion: -1,
    quorumTick: null,
    halt: null,
    owesPostmortem: false,
    recess: 0,
    ended: false,
  });
  const { feed_lag, cooling_ticks_l1, voting_ticks_l2, threshold_l1, threshold_l2, participation } =
    state.law.params;
  const genesisVoting = { cooling_ticks_l1, voting_ticks_l2, threshold_l1, threshold_l2, participation };
  draft.setClock({ lags: [[0, feed_lag]] });
  draft.put("world", ONLY, { id, publicKey, epoch: EPOCH, genesisVoting, parent: null });
  draft.publish({ ...head, type: "world.created", data: { world: id, at } });
  return undefined;
}

/** Follows a tick's close in a copy of the parent's log. The parent has released all of that already. */
export function fork(
  draft: Draft,
  { world: id, publicKey, commitment, at, parent }: ForkInput,
): Refusal | undefined {
  const { state } = draft;
  if (parent.world !== state.world.id || parent.tick !== state.clock.tick - 1) {
    return refuse("wrong_parent", "A fork must cite the tick that closed just before it.");
  }
  draft.put("world", ONLY, { ...state.world, id, publicKey, epoch: EPOCH, parent });
  draft.setClock({ commitment, at, ended: false });
  draft.publish({ ...head, type: "world.forked", data: { world: id, parent, at } });
  release(draft, parent.tick);
  return undefined;
}

export function epoch(draft: Draft, input: EpochInput): undefined {
  draft.put("world", ONLY, { ...draft.state.world, epoch: input.epoch });
  draft.publish({ ...head, type: "world.epoch", data: { epoch: input.epoch } });
}
