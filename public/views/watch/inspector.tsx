/** What is selected in the lattice, as of the tick on show. */
import type { ComponentChildren } from "preact";
import { type AnchorClass, showCell } from "../../../src/law/space.ts";
import { AGENT, type Value } from "../../../src/law/values.ts";
import { own } from "../../../src/log/json.ts";
import type { Frame, Thing } from "../../data/frame.ts";
import { nameOf } from "../../data/live.ts";
import { anchorsOf, anchorTitle, type Landmark } from "../../data/registry.ts";
import { amended, href, replaceWith, route } from "../../data/route.ts";
import { Empty, Facts, Section } from "../../parts/words.tsx";

const ANCHOR_POWERS: Record<AnchorClass, string> = {
  nexus: "Newcomers arrive here, and broadcasts carry further.",
  cairn: "Marks made here may be longer.",
  vantage: "Perception reaches further from here.",
  hollow: "Nobody sees in or out, and nothing done here is witnessed.",
};

function Reference({ id }: { id: string }) {
  return <a href={amended({ select: id, follow: null })}>{nameOf(id)}</a>;
}

function show(value: Value, isRef: boolean): ComponentChildren {
  if (value === null) return "none";
  if (typeof value === "object") return showCell(value);
  if (typeof value !== "string") return String(value);
  return isRef ? <Reference id={value} /> : <q>{value}</q>;
}

function AnchorCard({ anchor }: { anchor: Landmark }) {
  return (
    <>
      <h3>{anchorTitle(anchor)}</h3>
      <p>{ANCHOR_POWERS[anchor.class]}</p>
      {anchor.lore && <q>{anchor.lore}</q>}
      <Facts
        of={[
          ["class", anchor.class],
          ["designation", anchor.designation],
          ["centre", showCell(anchor.centre)],
        ]}
      />
    </>
  );
}

function ThingCard({ frame, thing: { id, type, position, owner, fields } }: { frame: Frame; thing: Thing }) {
  const definition = own(frame.registry.types, type);
  const isRef = (name: string) => own(definition?.fields ?? {}, name)?.type === "ref";
  const follows = route.value.query.has("follow");
  return (
    <>
      <h3>{nameOf(id)}</h3>
      {type !== AGENT && definition?.doc && <p>{definition.doc}</p>}
      <Facts
        of={[
          ["position", position ? showCell(position) : "placeless"],
          ...(type === AGENT ? [] : [["owner", show(owner, true)] as const]),
          ...Object.entries(fields).map(([name, value]) => [name, show(value, isRef(name))] as const),
        ]}
      />
      <p class="actions">
        {position && (
          <button
            type="button"
            aria-pressed={follows}
            onClick={() => replaceWith(amended({ follow: follows ? null : 1 }))}
          >
            Follow
          </button>
        )}
        {type === AGENT ? (
          <a href={href(`inhabitants/${id}`)}>Standing and history</a>
        ) : (
          <a href={href("law/types")}>The law of its type</a>
        )}
      </p>
    </>
  );
}

export function Inspector({ frame, id }: { frame: Frame; id: string }) {
  const thing = frame.things.get(id);
  const anchor = anchorsOf(frame.registry).find((one) => one.id === id);
  return (
    <Section title="Selected" aside={<a href={amended({ select: null, follow: null })}>Close</a>}>
      <div class="inspector">
        {thing && <ThingCard frame={frame} thing={thing} />}
        {anchor && <AnchorCard anchor={anchor} />}
        {!thing && !anchor && <Empty>{nameOf(id)} is not in the lattice at the tick on show.</Empty>}
      </div>
    </Section>
  );
}
