/**
 * Carries compiled verbs and triggers from one law to the next, so that a free dry run costs what its
 * bill does and not what the registry does. Law can refer to something only by spelling its name, so a
 * definition in which no changed name appears would check and compile just as it did.
 */
import type { Entries, Entry, Law } from "./law.ts";

type Kept = {
  readonly entry: Entry | undefined;
  readonly words: ReadonlySet<string>;
  readonly compiled: unknown;
};

const KEPT = new WeakMap<Law, ReadonlyMap<string, Kept>>();
const WORD = /\w+/g;

/** The names of the params, types, fields and verbs that the checker would now see differently. */
function changedNames(before: Entries, after: Entries): string[] {
  const names = new Set<string>();
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const [was, is] = [before.get(path), after.get(path)];
    if (was === is) continue;
    const [section, name = "", , field] = path.split(".");
    // Of a param it sees only the lower bound, which `every` depends on.
    if (section === "params" ? was?.min === is?.min : section !== "types" && section !== "verbs") continue;
    names.add(name);
    if (field !== undefined) names.add(field);
  }
  return [...names];
}

export class Memo {
  private readonly kept = new Map<string, Kept>();
  private readonly earlier: ReadonlyMap<string, Kept> | undefined;
  private readonly changed: readonly string[];

  constructor(
    private readonly entries: Entries,
    standing: Law | null,
  ) {
    this.earlier = standing ? KEPT.get(standing) : undefined;
    this.changed = standing ? changedNames(standing.entries, entries) : [];
  }

  of<Compiled>(path: string, compile: () => Compiled): Compiled {
    const entry = this.entries.get(path);
    const old = this.earlier?.get(path);
    const holds = old && old.entry === entry && !this.changed.some((name) => old.words.has(name));
    const kept = holds
      ? old
      : { entry, words: new Set(JSON.stringify(entry).match(WORD)), compiled: compile() };
    this.kept.set(path, kept);
    return kept.compiled as Compiled;
  }

  keepFor(law: Law): void {
    KEPT.set(law, this.kept);
  }
}
