/** The registry in its two forms: rows as the log stores them, and `Law` as the referee runs it. */
import type { JsonObject } from "../log/json.ts";
import type { Host } from "./host.ts";
import type { Params } from "./params.ts";
import type { Space } from "./space.ts";
import type { Ref, Value } from "./values.ts";

export type Tier = 1 | 2;

/**
 * One row of the open `registry` table. Its key is its path:
 *
 * | Path | The row also holds |
 * |---|---|
 * | `params.<name>` | `value`, `min`, `max`, `doc` |
 * | `text.<path>` | `value`, and for narration the `placeholders` that it may use |
 * | `types.<name>` | `solid`, `doc`, and `private` if it is |
 * | `types.<name>.fields.<field>` | the field as it was declared |
 * | `verbs.<name>` | the verb as it was defined |
 * | `triggers.<id>` | the trigger as it was defined, and its `order` |
 * | `space.seed` | `value` |
 * | `space.axes.<axis>` | `size`, `wrap`, and `wrapAmendedBy` once that is amended |
 * | `space.anchors.<designation>` | `class`, `centre` |
 *
 * A row whose tier was moved also holds `tierAmendedBy`, so that text and tier revert separately.
 */
export type Entry = JsonObject & {
  /** The tier of a patch that replaces it. Layer 0 cannot be amended. */
  readonly tier: 0 | Tier;
  /** The proposal whose text this is, or null for genesis. */
  readonly amendedBy: number | null;
  /** The registry version that brought it in. */
  readonly since: number;
};

export type Entries = ReadonlyMap<string, Entry>;

export type Change = { readonly path: string; readonly before: Entry | null; readonly after: Entry | null };

export type Problem = { readonly path: string; readonly message: string; readonly hint?: string };

/** A field of a type, or a param of a verb. */
export type Field = {
  readonly type: "int" | "bool" | "string" | "vec" | "ref";
  readonly doc?: string;
  readonly min?: number;
  readonly max?: number;
  readonly maxLength?: number;
  readonly enum?: readonly string[];
  /** The type that a ref points to. Without it, any entity. */
  readonly to?: string;
  /** A verb's param is optional if it has one. */
  readonly default?: Value;
  readonly visibility?: "open" | "veiled";
};

export type StoredField = Field & { readonly initial: Value; readonly since: number };

export type EntityType = {
  readonly name: string;
  readonly solid: boolean;
  /** A placeless one is perceived only by its parties. */
  readonly private: boolean;
  readonly since: number;
  /** In order of name. Built-in fields (`id`, `position`, an agent's `name` or `tenure`) are not here. */
  readonly fields: ReadonlyMap<string, StoredField>;
};

export type Args = { readonly [param: string]: Value };

export type Verb = {
  readonly name: string;
  readonly doc: string;
  readonly cost: number;
  /** In order of name. */
  readonly params: ReadonlyMap<string, Field>;
  readonly standing: { readonly fame: number; readonly notoriety: number };
  /** `args` has every param, each fitting its declaration. Throws a `Failure` if it cannot be done. */
  run(host: Host, self: string, args: Args): void;
};

export type Hook = "enact" | "tick" | "arrive" | "act" | "change" | "speak" | "channel";

/** What a hook binds. `subject` is one of the entities of a tick trigger's `each`. */
export type Bindings = {
  readonly subject?: string;
  readonly self?: string;
  readonly verb?: string;
  readonly origin?: Value;
  readonly args?: Args;
  readonly before?: Ref | null;
  readonly after?: Ref | null;
  readonly by?: string | null;
  readonly text?: string;
  readonly channel?: string;
  /** Why the run before this one failed. With it, a trigger runs its `otherwise`. */
  readonly reason?: string;
};

export type Trigger = {
  readonly id: string;
  readonly since: number;
  /** A tick trigger runs when the tick is a multiple of this. */
  readonly every: number;
  /** The verbs of an `act` trigger, or the types of a `change` guard. Null is all of them. */
  readonly only: ReadonlySet<string> | null;
  /** The entities of a tick trigger's `each`, in order, or null if it has no `each`. */
  readonly subjects: ((host: Host) => string[]) | null;
  /** Whether it has an `otherwise`. */
  readonly recovers: boolean;
  /** False if its `if` did not hold. Throws a `Failure` to fail, or to veto. */
  run(host: Host, bindings: Bindings): boolean;
};

export type Law = {
  readonly version: number;
  readonly entries: Entries;
  readonly params: Params;
  readonly space: Space;
  /** Includes `agent`. Anchors are not stored, so `anchor` is not here. */
  readonly types: ReadonlyMap<string, EntityType>;
  /** In order of name. */
  readonly verbs: ReadonlyMap<string, Verb>;
  /** In the order in which they were enacted. */
  readonly triggers: Readonly<Record<Hook, readonly Trigger[]>>;
  /** The text at `text.<path>`, or null. */
  text(path: string): string | null;
};

export type ProposalStatus = "docketed" | "provisional" | "applied" | "failed" | "reverted";

/** What a revert needs to know of a proposal. */
export type Enactment = {
  readonly status: ProposalStatus;
  readonly tier: Tier;
  /** A provisional law stays in force while it is docketed for ratification. */
  readonly inForce: boolean;
  /** What it did to the registry, or null if it never applied. */
  readonly diff: readonly Change[] | null;
  /** The proposals that it put out of force, and those that it brought back by reverting their revert. */
  readonly reverts: readonly number[];
  readonly restores: readonly number[];
};

/** The open state that a patch is checked against. */
export type Circumstances = {
  /** The id that this proposal has, or would get. */
  readonly proposalId: number;
  readonly population: number;
  /** An identity's id, from its id or its name. */
  identity(idOrName: string): string | undefined;
  enactment(proposalId: number): Enactment | undefined;
};

export type Amendment = Pick<Enactment, "tier" | "reverts" | "restores"> & {
  readonly ok: true;
  readonly diff: readonly Change[];
  /** One plain-text passage for each patch. */
  readonly rendering: readonly string[];
  /** True if it holds only `revert` and `param.set` patches, and defines no param. */
  readonly isRepair: boolean;
  /** The law that it would produce, one version on. */
  readonly law: Law;
};

export type Rejection = { readonly ok: false; readonly problems: readonly Problem[] };
