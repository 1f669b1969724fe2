/** The law as it stands, section by section, and every version that led to it. */
import type { ComponentChildren } from "preact";
import type { Entry } from "../../src/law/law.ts";
import { AXES, showCell } from "../../src/law/space.ts";
import { isObject, type Json, own } from "../../src/log/json.ts";
import { law, world } from "../data/live.ts";
import { anchorsOf, anchorTitle, type Registry } from "../data/registry.ts";
import { href } from "../data/route.ts";
import { AnchorGlyph } from "../parts/glyph.tsx";
import { LawText, useRenderer } from "../parts/law-text.tsx";
import { Await, Empty, Heading, numeral, ProposalLink } from "../parts/words.tsx";
import { Versions } from "./versions.tsx";

function Source({ entry: { tier, amendedBy } }: { entry: Entry }) {
  return (
    <span class="byline">
      Layer {tier} · {amendedBy === null ? "genesis" : <ProposalLink id={amendedBy} />}
    </span>
  );
}

function Clause(props: { name: ComponentChildren; entry?: Entry; children: ComponentChildren }) {
  return (
    <article class="clause">
      <header>
        <h3>{props.name}</h3>
        {props.entry && <Source entry={props.entry} />}
      </header>
      <div>{props.children}</div>
    </article>
  );
}

/** What was voted comes before what the world began with. */
function newestFirst<Row extends Entry>(rows: Readonly<Record<string, Row>>) {
  return Object.entries(rows).sort(([, a], [, b]) => (b.amendedBy ?? 0) - (a.amendedBy ?? 0));
}

function Definitions({ section }: { section: "verbs" | "triggers" | "types" }) {
  const registry = law();
  return (
    <Await on={useRenderer()}>
      {({ renderEntry }) =>
        newestFirst<Entry>(registry[section]).map(([name, entry]) => {
          const path = `${section}.${name}`;
          const { fields, ...own } = entry;
          const members = Object.entries((fields ?? {}) as Record<string, Entry>);
          const lines = members.map(([field, row]) => `  ${renderEntry(`${path}.fields.${field}`, row)}`);
          return (
            <Clause key={name} name={name} entry={entry}>
              <LawText text={[renderEntry(path, own), ...lines].join("\n")} />
            </Clause>
          );
        })
      }
    </Await>
  );
}

function params({ params }: Registry) {
  return newestFirst(params).map(([name, param]) => (
    <Clause key={name} name={name} entry={param}>
      <p class="param">
        <b>{numeral(param.value)}</b>
        <span>
          <bdi>{param.doc}</bdi>{" "}
          <span class="byline">
            {numeral(Number(param.min))} to {numeral(Number(param.max))}
          </span>
        </span>
      </p>
    </Clause>
  ));
}

function space(registry: Registry) {
  const { axes, anchors } = registry.space;
  return [
    ...AXES.map((axis) => (
      <Clause key={axis} name={`The ${axis} axis`} entry={axes[axis]}>
        {numeral(axes[axis].size)} cells{axes[axis].wrap && ", wrapping round"}
      </Clause>
    )),
    ...anchorsOf(registry).map((anchor) => (
      <Clause key={anchor.id} name={anchor.designation} entry={anchors[anchor.designation]}>
        <AnchorGlyph kind={anchor.class} />{" "}
        <a href={href("", { select: anchor.id })}>{anchorTitle(anchor)}</a>, at {showCell(anchor.centre)}
      </Clause>
    )),
  ];
}

function* textsIn(branch: Json | undefined, path: string[]): Generator<[path: string, text: string]> {
  if (typeof branch === "string") yield [path.join("."), branch];
  else if (isObject(branch)) for (const key in branch) yield* textsIn(branch[key], [...path, key]);
}

function texts({ text: { world_name, world_lore, ...rest } }: Registry) {
  return Array.from(textsIn({ world_name, world_lore, ...rest }, []), ([path, text]) => (
    <Clause key={path} name={path}>
      <q>{text}</q>
    </Clause>
  ));
}

const SECTIONS: Readonly<Record<string, readonly [string, (registry: Registry) => ComponentChildren]>> = {
  verbs: ["Verbs", () => <Definitions section="verbs" />],
  triggers: ["Triggers", () => <Definitions section="triggers" />],
  types: ["Types", () => <Definitions section="types" />],
  params: ["Params", params],
  space: ["Space", space],
  text: ["Names and lore", texts],
  versions: ["Versions", () => <Versions />],
};

export function Law({ id }: { id: string }) {
  const section = id || "verbs";
  return (
    <>
      <Heading title="The law">
        Version {world().version}, as it stands. Layer 2 is the easier to amend, Layer 1 is the harder, and
        Layer 0 cannot be.
      </Heading>
      <nav class="tabs minor" aria-label="Sections of the law">
        {Object.entries(SECTIONS).map(([name, [label]]) => (
          <a key={name} href={href(`law/${name}`)} aria-current={name === section ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <h2 class="unseen">{own(SECTIONS, section)?.[0]}</h2>
      {own(SECTIONS, section)?.[1](law()) ?? <Empty>The law has no such section.</Empty>}
    </>
  );
}
