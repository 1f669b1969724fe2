/** A registry in the middle of being amended. Dropping it is the rollback. */
import { compareText, type JsonObject } from "../log/json.ts";
import type { Change, Circumstances, Entries, Entry, Tier } from "./law.ts";
import type { Site } from "./site.ts";

export class Draft {
  readonly entries: Map<string, Entry>;
  /** Where in the bill each entry was defined. */
  readonly sites = new Map<string, Site>();
  /** The laws that it puts out of force (false), or back in (true). */
  readonly force = new Map<number, boolean>();
  /** The laws that it was asked to revert. */
  readonly targets = new Map<number, Site>();
  tier: Tier = 2;

  constructor(
    readonly base: Entries,
    readonly version: number,
    /** Null at genesis. */
    readonly author: number | null,
    readonly circumstances: Circumstances,
  ) {
    this.entries = new Map(base);
  }

  inForce(proposalId: number): boolean {
    return this.force.get(proposalId) ?? this.circumstances.enactment(proposalId)?.inForce ?? false;
  }

  /** A bill takes the strictest tier that any part of it needs. */
  needs(tier: Entry["tier"] | undefined): void {
    if (tier !== undefined && tier < 2) this.tier = 1;
  }

  /** Writes a row in this bill's name. A row that it replaces hands on its tier. */
  write(path: string, row: JsonObject, tierIfNew: Entry["tier"]): Entry {
    const { tier = tierIfNew, tierAmendedBy }: Partial<Entry> = this.entries.get(path) ?? {};
    const moved = tierAmendedBy === undefined ? {} : { tierAmendedBy };
    const entry = { ...row, tier, amendedBy: this.author, since: this.version, ...moved };
    this.entries.set(path, entry);
    return entry;
  }

  /** Writes what a patch says. A second patch for one path would silently void the first. */
  define(path: string, row: JsonObject, site: Site): void {
    const earlier = this.sites.get(path);
    if (earlier) site.report(`\`${path}\` is already set at ${earlier.path}.`, "Keep one of the two.");
    this.sites.set(path, site);
    this.needs(this.write(path, row, 2).tier);
  }

  /** In order of path. */
  diff(): Change[] {
    const changes: Change[] = [];
    for (const path of new Set([...this.base.keys(), ...this.entries.keys()])) {
      const before = this.base.get(path) ?? null;
      const after = this.entries.get(path) ?? null;
      if (before !== after && JSON.stringify(before) !== JSON.stringify(after))
        changes.push({ path, before, after });
    }
    return changes.sort((a, b) => compareText(a.path, b.path));
  }
}
