/** The table of patch kinds, and reading a bill against it. */
import Type, { type TProperties, type TSchema } from "typebox";
import { isObject, type Json } from "../../log/json.ts";
import { LIMITS } from "../limits.ts";
import { readJson } from "../read-json.ts";
import { Closed, choose, conform } from "../shape.ts";
import type { Site } from "../site.ts";
import { actionDefine } from "./action-define.ts";
import { defineTrigger } from "./define-trigger.ts";
import { paramSet } from "./param-set.ts";
import type { PatchKind } from "./patch.ts";
import { revert } from "./revert.ts";
import { defineType, extendType } from "./schema.ts";
import { SPACE_OPS } from "./space-op.ts";
import { textSet } from "./text-set.ts";
import { tierMove } from "./tier-move.ts";

/** A bill applies stage by stage, and within one as written, so its patches may refer to each other. */
export const STAGES = ["revert", "declare", "amend", "move"] as const;

export type Form = PatchKind & { readonly stage: (typeof STAGES)[number]; readonly schema: TSchema };

function form(tags: Record<string, string>, stage: Form["stage"], kind: PatchKind): Form {
  const constants: TProperties = Object.fromEntries(
    Object.entries(tags).map(([key, tag]) => [key, Type.Enum([tag])]),
  );
  return { ...kind, stage, schema: Closed({ ...constants, ...kind.keys }, kind.doc) };
}

const SPACE_OP = "space.op";

const KINDS: Readonly<Record<string, readonly [Form["stage"], PatchKind]>> = {
  "param.set": ["amend", paramSet],
  "text.set": ["amend", textSet],
  "schema.define_type": ["declare", defineType],
  "schema.extend_type": ["amend", extendType],
  "action.define": ["amend", actionDefine],
  "rule.define_trigger": ["amend", defineTrigger],
  "tier.move": ["move", tierMove],
  revert: ["revert", revert],
};

export const PATCH_FORMS: Readonly<Record<string, Form>> = Object.fromEntries(
  Object.entries(KINDS).map(([kind, [stage, row]]) => [kind, form({ kind }, stage, row)]),
);

export const SPACE_FORMS: Readonly<Record<string, Form>> = Object.fromEntries(
  Object.entries(SPACE_OPS).map(([op, row]) => [op, form({ kind: SPACE_OP, op }, "declare", row)]),
);

const BY_KIND = { ...PATCH_FORMS, [SPACE_OP]: SPACE_OP } as const;

export type ReadPatch = { readonly form: Form; readonly patch: Record<string, unknown>; readonly site: Site };

function readPatch(source: Json, site: Site): ReadPatch | undefined {
  const chosen = choose<Form | typeof SPACE_OP>(BY_KIND, "kind", source, site);
  const form = chosen === SPACE_OP ? choose(SPACE_FORMS, "op", source, site) : chosen;
  const fitting = form && conform(form.schema, source, site);
  if (!form || !isObject(fitting)) return undefined;
  const { kind, op, ...patch } = fitting;
  return { form, patch, site };
}

/** The patches that are whole enough to try, as copies that share nothing with the caller's value. */
export function readBill(value: unknown, site: Site): ReadPatch[] {
  const bill = readJson(value, "bill", site);
  if (bill === undefined) return [];
  if (!Array.isArray(bill)) return [readPatch(bill, site) ?? []].flat();
  if (bill.length < 1 || bill.length > LIMITS.billPatches) {
    return site.report(`A bill has 1 to ${LIMITS.billPatches} patches, not ${bill.length}.`) ?? [];
  }
  return bill.flatMap((source, index) => readPatch(source, site.at(index)) ?? []);
}
