/** The Arbiter's prose, rendered from the registry's templates. Whatever an inhabitant wrote goes in quoted. */
import type { Law } from "../law/law.ts";
import { clip, quote } from "../law/quote.ts";
import { type Anchor, anchorAt, anchorId, distance, showCell } from "../law/space.ts";
import { AGENT, type Value, type Vec } from "../law/values.ts";
import { own } from "../log/json.ts";
import type { OpenState } from "../referee/open-state.ts";
import type { Warden } from "../referee/wardens.ts";
import { type Listed, renownedName } from "./entities.ts";

const THINGS_NARRATED = 5;
const LINE_LENGTH = 300;

/** An enum's values are law, as the template is. One like this cannot end a sentence or a line, so it needs no quotes. */
const PLAIN_WORDS = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} _-]*$/u;

const PLACEHOLDER = /\{([a-z][a-z0-9_]*)\}/;

/** A law's templates by path, each split so that its placeholders' names are the odd parts. */
const templates = new WeakMap<Law, Map<string, readonly string[] | null>>();

/** One pass, so that a value that looks like a placeholder stays as it is. Null if there is no such template. */
function render(law: Law, path: string, value: (name: string) => string | undefined): string | null {
  const known = templates.get(law) ?? new Map<string, readonly string[] | null>();
  if (!known.has(path)) templates.set(law, known.set(path, law.text(path)?.split(PLACEHOLDER) ?? null));
  const parts = known.get(path);
  if (!parts) return null;
  return parts.reduce((text, part, index) => text + (index % 2 === 0 ? part : (value(part) ?? `{${part}}`)));
}

export function say(law: Law, key: string, values: Record<string, string | number> = {}): string {
  return render(law, `narrate.${key}`, (name) => own(values, name)?.toString()) ?? "";
}

function agentPhrase(state: OpenState, id: string): string {
  const name = renownedName(state, id);
  return name ? say(state.law, "renowned", { id, name: quote(name) }) : say(state.law, "stranger", { id });
}

function valuePhrase(state: OpenState, value: Value, isRef: boolean): string {
  if (value === null) return "nobody";
  if (typeof value === "object") return showCell(value);
  if (typeof value !== "string") return String(value);
  if (!isRef) return quote(clip(value, LINE_LENGTH / 2));
  return state.tables.identities.has(value) ? agentPhrase(state, value) : value;
}

/** By its type's template, `text.types.<type>`, if it has one. */
export function describeEntity(
  state: OpenState,
  { id, type, position, owner, fields }: Omit<Listed, "distance">,
) {
  const { law } = state;
  const values: Record<string, Value> = { id, type, position, owner: owner ?? null, ...fields };
  const phrase = (name: string) => {
    const value = own(values, name);
    const field = law.types.get(type)?.fields.get(name);
    if (typeof value === "string" && field?.enum?.includes(value) && PLAIN_WORDS.test(value)) return value;
    const isRef = name === "id" || name === "type" || name === "owner" || field?.type === "ref";
    return value === undefined ? "(veiled)" : valuePhrase(state, value, isRef);
  };
  const described = render(law, `types.${type}`, phrase);
  if (type === AGENT) return agentPhrase(state, id) + (described === null ? "" : `, ${described}`);
  return `${described ?? `a ${type}`} (${id})`;
}

/** For a reader who asked after this very thing. */
export function withDescription(state: OpenState, listed: Listed): Listed & { readonly description: string } {
  return { ...listed, description: clip(describeEntity(state, listed), 2 * LINE_LENGTH) };
}

export function showAnchor(law: Law, anchor: Anchor) {
  const { designation } = anchor;
  const [name, lore] = [law.text(`anchors.${designation}.name`), law.text(`anchors.${designation}.lore`)];
  return { id: anchorId(anchor), designation, class: anchor.class, centre: anchor.centre, name, lore };
}

function anchorPhrase(law: Law, anchor: Anchor): string {
  const name = law.text(`anchors.${anchor.designation}.name`);
  return name === null ? `unnamed (${anchorId(anchor)})` : `${quote(name)} (${anchorId(anchor)})`;
}

function bearings(law: Law, cell: Vec): string {
  const { space } = law;
  const inside = anchorAt(space, cell);
  if (inside) return say(law, `anchor.${inside.class}`, { anchor: anchorPhrase(law, inside) });
  const away = (anchor: Anchor) => distance(space, cell, anchor.centre);
  const nearest = space.anchors.reduce((best, anchor) => (away(anchor) < away(best) ? anchor : best));
  const position = showCell(nearest.centre);
  return say(law, "nearest_anchor", {
    class: nearest.class,
    anchor: anchorPhrase(law, nearest),
    position,
    distance: away(nearest),
  });
}

export type Scene = {
  readonly opening: string;
  readonly cell: Vec;
  /** Nearest first. `total` counts those that are not listed too. */
  readonly things: readonly Listed[];
  readonly total: number;
  readonly warden?: Warden & { readonly distance: number };
};

export function narrate(state: OpenState, { opening, cell, things, total, warden }: Scene): string {
  const { law, clock } = state;
  const told = things.slice(0, THINGS_NARRATED);
  const lines = [opening, bearings(law, cell)];
  if (clock.halt !== null)
    lines.push(say(law, "halted", { reason: quote(clip(clock.halt, LINE_LENGTH / 2)) }));
  for (const listed of told) {
    const values = {
      thing: describeEntity(state, listed),
      distance: listed.distance ?? 0,
      position: listed.position ? showCell(listed.position) : "",
    };
    const key = listed.position === null ? "placeless" : listed.distance === 0 ? "here" : "nearby";
    lines.push(say(law, key, values));
  }
  if (total === 0) lines.push(say(law, "alone"));
  else if (total > told.length) lines.push(say(law, "more", { count: total - told.length }));
  if (warden) lines.push(say(law, "warden", { id: warden.id, distance: warden.distance }));
  return lines
    .filter(Boolean)
    .map((line) => clip(line, LINE_LENGTH))
    .join("\n");
}

/** What a Warden knows: its axis, and the vote that would move it. */
export function wardenReply(law: Law, { axis }: Warden) {
  const { size } = law.space.axes[axis];
  const tier = law.entries.get(`space.axes.${axis}`)?.tier ?? 1;
  const patch = { kind: "space.op", op: "resize", axis, size: size + law.params.warden_spacing };
  return {
    axis,
    size,
    tier,
    patch,
    text: say(law, "warden_reply", { axis, size, tier, patch: JSON.stringify(patch) }),
  };
}
