/** The demo's script. It is data, because `src/` may name no verb or type that inhabitants could vote for. */
import type { Json, JsonObject } from "../../log/json.ts";
import { readJsonFile, shipped } from "../../world/files.ts";
import type { GenesisSpec } from "../../world/genesis.ts";

export type Motion = {
  /** Later cues cite its proposal's number as `$<as>`. */
  readonly as?: string;
  readonly title: string;
  readonly rationale: string;
  /** The bill is `patch`, or else a shipped statute, with other `values` at some of its paths. */
  readonly patch?: Json;
  readonly statute?: string;
  readonly values?: Readonly<Record<string, number>>;
  /** All the rest of the cast vote for it. */
  readonly against?: readonly string[];
  readonly abstain?: readonly string[];
};

/** The nearest thing of a type that is somebody else's. The act cites it as `$it`. */
export type Quarry = { readonly type: string; readonly within?: number };

/** Each of `who` takes a different item of `say` and of `go`, and a repeat moves on to the next. */
export type Cue = {
  /** In beats, which are the ticks that the cast has played. */
  readonly at: number;
  readonly every?: number;
  readonly who: readonly string[];
  readonly say?: readonly string[];
  /** Anchors, as `$<class><n>`, counted outward from where the cast arrives. */
  readonly go?: readonly string[];
  readonly propose?: Motion;
  readonly act?: JsonObject;
  readonly seek?: Quarry;
};

export type Gait = { readonly verb: string; readonly param: string; readonly stride: number };

export type Play = {
  readonly genesis: GenesisSpec;
  /** It ends every name, so that nobody takes a script for a model. */
  readonly label: string;
  /** Who arrives in each of the first beats. */
  readonly arrivals: readonly (readonly string[])[];
  readonly walk: Gait;
  readonly cues: readonly Cue[];
};

export function readPlay(): Play {
  return readJsonFile(shipped("demo/play.json")) as unknown as Play;
}

export function billOf({ patch, statute, values = {} }: Motion): Json {
  if (patch !== undefined) return patch;
  const bill = readJsonFile(shipped(`registry/statutes/${statute}.json`)) as readonly JsonObject[];
  return bill.map((item) => ({ ...item, value: values[String(item.path)] ?? item.value }));
}

/** How many times a cue has come round before this beat, or null if it is not due in it. */
export function roundAt({ at, every }: Cue, beat: number): number | null {
  if (every === undefined) return beat === at ? 0 : null;
  return beat >= at && (beat - at) % every === 0 ? (beat - at) / every : null;
}

/** Replaces each `$name`. A text that is nothing else becomes the value itself, so a number stays one. */
export function filledIn<Value>(template: Value, bindings: ReadonlyMap<string, string | number>): Value {
  return JSON.parse(JSON.stringify(template), (_key, value) => {
    if (typeof value !== "string") return value;
    return bindings.get(value) ?? value.replace(/\$\w+/g, (name) => String(bindings.get(name) ?? name));
  });
}
