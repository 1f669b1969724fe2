/** The registry as `/rules` serves it, and the few things that the page reads from it. */
import type { Entry } from "../../src/law/law.ts";
import { type Anchor, type Axis, type AxisName, anchorId } from "../../src/law/space.ts";
import type { Vec } from "../../src/law/values.ts";
import { own } from "../../src/log/json.ts";

type Named<Row> = Readonly<Record<string, Row>>;
type Documented = Entry & { readonly doc?: string };
type Naming = { readonly name: string | null; readonly lore: string | null };

export type Registry = {
  readonly params: Named<Documented & { readonly value: number }>;
  readonly verbs: Named<Documented>;
  readonly triggers: Named<Documented>;
  readonly types: Named<Documented & { readonly fields: Named<Documented> }>;
  readonly space: {
    readonly axes: Readonly<Record<AxisName, Entry & Axis>>;
    readonly anchors: Named<Entry & Omit<Anchor, "designation">>;
  };
  readonly text: {
    readonly world_name: string | null;
    readonly world_lore: string | null;
    readonly anchors: Named<Naming>;
    readonly observe: { readonly mark: string | null; readonly drift: string | null };
  };
};

export type Landmark = Anchor & Naming & { readonly id: string };

export function sizeOf({ space: { axes } }: Registry): Vec {
  return { x: axes.x.size, y: axes.y.size, z: axes.z.size };
}

export function anchorsOf({ space, text }: Registry): Landmark[] {
  return Object.entries(space.anchors).map(([designation, { class: kind, centre }]) => {
    const anchor = { designation, class: kind, centre };
    const naming = own(text.anchors, designation);
    return { ...anchor, id: anchorId(anchor), name: naming?.name ?? null, lore: naming?.lore ?? null };
  });
}

export function anchorTitle({ name, class: kind, designation }: Landmark): string {
  return name ?? `Unnamed ${kind} ${designation}`;
}
