/** `var`: a name, then steps through refs and into vecs. Every step is resolved before law runs. */
import { suggest } from "../hints.ts";
import { excerpt } from "../quote.ts";
import type { Site } from "../site.ts";
import { AXES, anchorAt, anchorId } from "../space.ts";
import { ANCHOR, idOf, type Ref, typeOfId, type Vec } from "../values.ts";
import { type Datum, type Frame, namesInScope, type Run, type Scope } from "./scope.ts";
import { fail, type Term } from "./term.ts";
import { describeType, INT, memberNames, refTo, type Type, typeOfField, typeOfMember } from "./types.ts";

export type Reading = Pick<Term, "type" | "run" | "size" | "reach">;
type Step = { readonly type: Type; read(from: Datum, frame: Frame): Datum };

const ANCHORS_PER_FUEL = 16;

/** Params and sizes are looked up as law runs, so that amending one recompiles nothing. */
function setting(run: Run): Reading {
  return { type: INT, run, size: 1, reach: -1 };
}

/** The roots that hold named things rather than a value. */
function namespace(root: string, { args, catalog, unit }: Scope) {
  if (root === "params") {
    const read = (name: string) => {
      const path = `params.${name}`;
      unit.paramsRead.add(name);
      return catalog.params.has(name)
        ? setting(({ host }) => host.law.entries.get(path)?.value as number)
        : undefined;
    };
    return { names: catalog.params.keys(), read };
  }
  if (root === "space") {
    const read = (name: string) => {
      const axis = AXES.find((known) => known === name);
      return axis && setting(({ host }) => host.law.space.axes[axis].size);
    };
    return { names: AXES, read };
  }
  if (root !== "args" || !args) return undefined;
  const read = (name: string): Reading | undefined => {
    const field = args.get(name);
    return (
      field && { type: typeOfField(field), run: (frame) => frame.args[name] ?? null, size: 1, reach: -1 }
    );
  };
  return { names: args.keys(), read };
}

/** Takes the first one or two of `steps`. */
function readRoot(steps: string[], scope: Scope, site: Site): Reading | undefined {
  const root = steps.shift() ?? "";
  if (root === "tick") return setting(({ host }) => host.tick);
  const bound = scope.names.get(root);
  if (bound) {
    const { slot, type } = bound;
    return { type, run: (frame) => frame.slots[slot] as Datum, size: 1, reach: slot };
  }
  const space = namespace(root, scope);
  if (space) {
    const name = steps.shift() ?? "";
    return space.read(name) ?? site.unknown("name", name, space.names, `${root}.`);
  }
  if (root === "args")
    return site.report(
      "There are no `args` here.",
      "A verb has them, and an `act` trigger with one verb in `verbs`.",
    );
  const home = ["args", "params"].find((name) => namespace(name, scope)?.read(root));
  if (home) return site.report(`Unknown name "${root}".`, `Did you mean \`${home}.${root}\`?`);
  return site.unknown("name", root, namesInScope(scope));
}

function stepInto(type: Type, name: string, { catalog }: Scope): Step | undefined {
  if (type.kind !== "vec" && type.kind !== "ref") return undefined;
  if (name === "anchor") {
    const read = (from: Datum, { host }: Frame) => {
      const cell = (type.kind === "vec" ? from : host.read(from as Ref, "position")) as Vec | null;
      host.burn(Math.ceil(host.law.space.anchors.length / ANCHORS_PER_FUEL));
      const anchor = cell && anchorAt(host.law.space, cell);
      return anchor ? anchorId(anchor) : null;
    };
    return { type: refTo(ANCHOR), read };
  }
  if (type.kind === "vec") {
    const axis = AXES.find((known) => known === name);
    return axis && { type: INT, read: (from) => (from as Vec)[axis] };
  }
  const member = typeOfMember(catalog, type, name);
  if (!member) return undefined;
  if (name === "id") return { type: member, read: (from) => idOf(from as Ref) };
  if (name === "type") return { type: member, read: (from) => typeOfId(idOf(from as Ref)) };
  return { type: member, read: (from, { host }) => host.read(from as Ref, name) };
}

export const NARROW_HINT =
  'Only fields that all its possible types have can be used. Narrow it with {"as": [entity, "type"]}.';

function hintForStep(type: Type, name: string, walked: string, scope: Scope): string | undefined {
  if (type.kind === "vec") return suggest(name, [...AXES, "anchor"], `${walked}.`);
  if (type.kind !== "ref") return undefined;
  return type.among?.length === 1
    ? suggest(name, memberNames(scope.catalog, type), `${walked}.`)
    : NARROW_HINT;
}

export function compilePath(path: string, scope: Scope, site: Site): Reading | undefined {
  const steps = path.split(".");
  let reading = readRoot(steps, scope, site);
  let walked = path.split(".", path.split(".").length - steps.length).join(".");
  for (const name of steps) {
    if (!reading || reading.type.kind === "unknown") return undefined;
    const step = stepInto(reading.type, name, scope);
    if (!step) {
      const message = `\`${walked}\` is ${describeType(reading.type)}, which has no field ${excerpt(name)}.`;
      return site.report(message, hintForStep(reading.type, name, walked, scope));
    }
    const from: Run = reading.run;
    const reason = `${walked} is null.`;
    const run: Run = (frame) => step.read(from(frame) ?? fail(reason), frame);
    reading = { type: step.type, run, size: reading.size + 1, reach: reading.reach };
    walked += `.${name}`;
  }
  return reading;
}
