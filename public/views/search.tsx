import { AGENT } from "../../src/law/values.ts";
import { getEnactments } from "../data/api.ts";
import { law, liveFrame, names, world } from "../data/live.ts";
import { useLoaded } from "../data/loading.ts";
import { anchorsOf, anchorTitle } from "../data/registry.ts";
import { href, route } from "../data/route.ts";
import { titleOf } from "../parts/motion.tsx";
import { Empty, Heading, Section } from "../parts/words.tsx";

const SHOWN = 12;

type Find = { readonly title: string; readonly detail: string; readonly address: string };

function* inhabitants(): Iterable<Find> {
  for (const [id, title] of names.value)
    yield { title, detail: id, address: href("", { select: id, follow: 1 }) };
}

function places(): Find[] {
  return anchorsOf(law()).map((anchor) => ({
    title: anchorTitle(anchor),
    detail: `${anchor.class} ${anchor.designation}`,
    address: href("", { select: anchor.id }),
  }));
}

function* things(): Iterable<Find> {
  for (const { id, type, fields } of liveFrame().things.values()) {
    const words = Object.entries(fields).flatMap(([name, value]) => {
      if (typeof value === "string") return value;
      return typeof value === "number" ? `${name} ${value}` : [];
    });
    if (type !== AGENT) yield { title: id, detail: words.join(" · "), address: href("", { select: id }) };
  }
}

function clauses(): Find[] {
  return (["verbs", "triggers", "types", "params"] as const).flatMap((section) =>
    Object.entries<{ doc?: string }>(law()[section]).map(([name, { doc = "" }]) => {
      return { title: `${section}.${name}`, detail: doc, address: href(`law/${section}`) };
    }),
  );
}

function matching(candidates: Iterable<Find>, words: readonly string[]): Find[] {
  const found: Find[] = [];
  for (const find of candidates) {
    const text = `${find.title} ${find.detail}`.toLowerCase();
    if (words.every((word) => text.includes(word)) && found.push(find) > SHOWN) break;
  }
  return found;
}

export function Search() {
  const words = route.value.query.get("q")?.toLowerCase().match(/\S+/g) ?? [];
  const { value: enacted = [] } = useLoaded("enactments", getEnactments, world().version);
  const enactments = enacted.map((one) => ({
    title: titleOf(one),
    detail: `version ${one.version}`,
    address: href(`proposals/${one.proposalId}`),
  }));
  const sources = {
    Inhabitants: inhabitants(),
    Places: places(),
    Things: things(),
    Enactments: enactments,
    Law: clauses(),
  };
  const groups = Object.entries(words.length === 0 ? {} : sources)
    .map(([title, candidates]) => ({ title, finds: matching(candidates as Iterable<Find>, words) }))
    .filter(({ finds }) => finds.length > 0);
  return (
    <div class="column">
      <Heading title="Search">Inhabitants, places, things and what is written on them, and the law.</Heading>
      {words.length > 0 && groups.length === 0 && <Empty>Nothing that is public matches.</Empty>}
      {groups.map(({ title, finds }) => (
        <Section key={title} title={title} aside={finds.length > SHOWN && `The first ${SHOWN}`}>
          <ul>
            {finds.slice(0, SHOWN).map((find) => (
              <li class="find" key={find.address + find.title}>
                <a href={find.address}>{find.title}</a> <bdi>{find.detail}</bdi>
              </li>
            ))}
          </ul>
        </Section>
      ))}
    </div>
  );
}
