/** Names while law is checked, and the slots that hold their values while it runs. */
import type { Catalog } from "../catalog.ts";
import type { Host } from "../host.ts";
import type { Args, Field } from "../law.ts";
import type { Site } from "../site.ts";
import type { Entity, Value } from "../values.ts";
import type { Type } from "./types.ts";

/** A value, or an entity frozen as it was. */
export type Datum = Value | Entity;

export type Frame = { readonly host: Host; readonly args: Args; readonly slots: Datum[] };

export type Run<Result = Datum> = (frame: Frame) => Result;

/** What checking one verb or trigger finds out about it as a whole. */
export type Unit = { slots: number; mints: boolean; readonly paramsRead: Set<string> };

export type Scope = {
  readonly catalog: Catalog;
  readonly unit: Unit;
  readonly args: ReadonlyMap<string, Field> | null;
  readonly names: ReadonlyMap<string, { readonly slot: number; readonly type: Type }>;
};

export const CANDIDATE = "it";
const GLOBALS = ["args", "params", "space", "tick"];

export function openScope(catalog: Catalog, args: Scope["args"]): Scope {
  return { catalog, args, unit: { slots: 0, mints: false, paramsRead: new Set() }, names: new Map() };
}

export function openFrame({ unit }: Scope, host: Host, args: Args): Frame {
  return { host, args, slots: new Array<Datum>(unit.slots).fill(null) };
}

/** Slots only count upward, so a name bound earlier always has a lower one. */
export function newSlot({ unit }: Scope): number {
  return unit.slots++;
}

/** Only `it` may be bound again: hiding any other name is more likely a slip than meant. */
export function bind(scope: Scope, name: string, slot: number, type: Type, site: Site): Scope {
  if (GLOBALS.includes(name) || (name !== CANDIDATE && scope.names.has(name))) {
    site.report(`\`${name}\` already means something here.`, "Choose another name.");
  }
  return { ...scope, names: new Map(scope.names).set(name, { slot, type }) };
}

export function namesInScope(scope: Scope): string[] {
  return [...GLOBALS.filter((name) => name !== "args" || scope.args), ...scope.names.keys()];
}
