/** What an inhabitant perceives. Everything that shows or withholds sealed data asks here. */
import type { EntityType, Law } from "../law/law.ts";
import { ANCHOR_REACH, type Anchor, anchorAt, distance, type Space } from "../law/space.ts";
import { AGENT, type Entity, type Vec } from "../law/values.ts";
import { compareText, own } from "../log/json.ts";
import type { Slot, Visitor } from "./entity-index.ts";
import type { State } from "./state.ts";

export const EVERYONE = "*";

export type Sight = {
  readonly law: Law;
  readonly self: string;
  readonly cell: Vec;
  readonly radius: number;
  /** The hollow that shuts it in, if any. */
  readonly inside: Anchor | undefined;
  /** The hollows within range that it cannot see into. */
  readonly blind: readonly Anchor[];
};

function radiusFrom({ params }: Law, anchor: Anchor | undefined): number {
  return params.perception_radius * (anchor?.class === "vantage" ? params.vantage_perception_factor : 1);
}

export function hollowAt(space: Space, cell: Vec): Anchor | undefined {
  const anchor = anchorAt(space, cell);
  return anchor?.class === "hollow" ? anchor : undefined;
}

export function sightFrom(law: Law, self: string, cell: Vec): Sight {
  const { space } = law;
  const anchor = anchorAt(space, cell);
  const radius = radiusFrom(law, anchor);
  if (anchor?.class === "hollow") return { law, self, cell, radius, inside: anchor, blind: [] };
  const blind = space.anchors.filter(
    (other) => other.class === "hollow" && distance(space, cell, other.centre) <= radius + ANCHOR_REACH,
  );
  return { law, self, cell, radius, inside: undefined, blind };
}

export function sightOf(state: State, self: string): Sight {
  return sightFrom(state.law, self, state.body(self).position);
}

/** Whether it sees every cell within some distance of `cell`. */
export function sees(sight: Sight, cell: Vec, within = 0): boolean {
  const { space } = sight.law;
  if (distance(space, sight.cell, cell) + within > sight.radius) return false;
  if (sight.inside) return distance(space, sight.inside.centre, cell) + within <= ANCHOR_REACH;
  return sight.blind.every((hollow) => distance(space, hollow.centre, cell) > ANCHOR_REACH + within);
}

/** The fields that name a party to a private entity, beside its owner. */
function partyFields({ fields }: EntityType): string[] {
  return [...fields].flatMap(([name, { to, visibility }]) =>
    to === AGENT && visibility !== "veiled" ? name : [],
  );
}

export function perceives(sight: Sight, entity: Entity): boolean {
  if (entity.owner === sight.self) return true;
  if (entity.position !== null) return sees(sight, entity.position);
  const type = sight.law.types.get(entity.type);
  return type?.private !== true || partyFields(type).some((field) => entity.fields[field] === sight.self);
}

/** The placeless entities that an inhabitant perceives: its private ones, and then the public, each by id. */
export function placelessFor({ law, entities }: State, self: string): Entity[] {
  const concerning = new Set<Slot>();
  for (const type of law.types.values()) {
    if (!type.private) continue;
    for (const field of ["owner", ...partyFields(type)])
      for (const slot of entities.holding(type.name, field, self))
        if (slot.row.position === null) concerning.add(slot);
  }
  if (concerning.size + entities.placeless.size === 0) return [];
  return [concerning, entities.placeless].flatMap((slots) =>
    Array.from(slots, ({ row }) => row).sort((a, b) => compareText(a.id, b.id)),
  );
}

export function isVeiledFrom(law: Law, viewer: string, entity: Entity, field: string): boolean {
  if (entity.owner === viewer) return false;
  if (law.types.get(entity.type)?.fields.get(field)?.visibility !== "veiled") return false;
  const audience = own(entity.revealed ?? {}, field) ?? [];
  return !audience.includes(viewer) && !audience.includes(EVERYONE);
}

/** Visits the other entities of a type that are in sight, in no order. */
export function inSight({ entities }: State, sight: Sight, type: string, visit: Visitor): void {
  const clear = sight.inside === undefined && sight.blind.length === 0;
  entities.near(type, sight.cell, sight.radius, (slot, away) => {
    if ((away > 0 || slot.row.id !== sight.self) && (clear || sees(sight, slot))) visit(slot, away);
  });
}
