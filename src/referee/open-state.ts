/** The open tables and their indexes. The public view holds one of these, and so can hold nothing sealed. */
import { compileLaw } from "../law/compile.ts";
import type { Circumstances, Law, ProposalStatus } from "../law/law.ts";
import type { JsonObject } from "../log/json.ts";
import type { Write } from "../log/record.ts";
import { ONLY, OPEN_TABLES, type OpenTable, type Table } from "../log/tables.ts";
import { Groups } from "./groups.ts";
import type { Ballot, Clock, Identity, Proposal, Rows, Tally, WorldRow } from "./rows.ts";

export type Tables<Names extends Table> = { readonly [Name in Names]: Map<string, Rows[Name]> };

/** For each table, how to move its indexes from one row to the next. */
type Indexers = {
  readonly [Name in Table]?: (key: string, before: Rows[Name] | undefined, after: Rows[Name] | null) => void;
};

export function emptyTables<Names extends Table>(names: readonly Names[]): Tables<Names> {
  return Object.fromEntries(names.map((name) => [name, new Map()])) as Tables<Names>;
}

export function ballotKey(proposalId: number, identityId: string): string {
  return `${proposalId}/${identityId}`;
}

/** All that it takes to work out what has decayed. */
export type When = Pick<OpenState, "law" | "clock">;

const NO_BALLOTS: Tally = { for: 0, against: 0, abstain: 0 };

export class OpenState {
  readonly tables: Tables<OpenTable> = emptyTables(OPEN_TABLES);
  /** Identities by the tick of their last presence. */
  readonly lastPresent = new Groups<number, string>();
  readonly proposalsByStatus = new Groups<ProposalStatus, Proposal>();
  readonly ballotsByProposal = new Groups<number, Ballot>();
  private readonly names = new Map<string, string>();
  private readonly tallies = new Map<number, Tally>();
  private readonly inOrder = new Map<ProposalStatus, readonly Proposal[]>();
  private compiled: Law | null = null;
  /** The last that was compiled. What has not changed since need not be compiled again. */
  protected standing: Law | null = null;

  protected indexers: Indexers = {
    registry: () => {
      this.compiled = null;
    },
    clock: (_key, before, after) => {
      if (before?.version !== after?.version) this.compiled = null;
    },
    identities: (id, before, after) => {
      if (before) this.lastPresent.delete(before.lastPresent, id);
      if (after) this.lastPresent.add(after.lastPresent, id);
      if (before?.name === after?.name) return;
      if (before?.name) this.names.delete(before.name.toLowerCase());
      if (after?.name) this.names.set(after.name.toLowerCase(), id);
    },
    proposals: (_key, before, after) => {
      this.inOrder.clear();
      if (before) this.proposalsByStatus.delete(before.status, before);
      if (after) this.proposalsByStatus.add(after.status, after);
    },
    ballots: (_key, before, after) => {
      if (before) this.count(before, -1);
      if (after) this.count(after, 1);
    },
  };

  get world(): WorldRow {
    return this.tables.world.get(ONLY) as WorldRow;
  }

  get clock(): Clock {
    return this.tables.clock.get(ONLY) as Clock;
  }

  get law(): Law {
    if (this.compiled === null) {
      this.compiled = compileLaw(new Map(this.tables.registry), this.clock.version, this.standing);
      this.standing = this.compiled;
    }
    return this.compiled;
  }

  /** Named identities. */
  get population(): number {
    return this.names.size;
  }

  get present(): ReadonlySet<string> {
    return this.lastPresent.get(this.clock.tick);
  }

  get belowQuorum(): boolean {
    return this.population < this.law.params.quorum_floor;
  }

  identity(idOrName: string): Identity | undefined {
    const { identities } = this.tables;
    return identities.get(idOrName) ?? identities.get(this.names.get(idOrName.trim().toLowerCase()) ?? "");
  }

  /** A filter takes an inhabitant's name for its id. Anything else stays as it was given. */
  idFor(given: string | undefined): string | undefined {
    return given && (this.identity(given)?.id ?? given);
  }

  proposal(id: number): Proposal | undefined {
    return this.tables.proposals.get(String(id));
  }

  /** In order of id. */
  proposalsThatAre(status: ProposalStatus): readonly Proposal[] {
    const sorted =
      this.inOrder.get(status) ?? [...this.proposalsByStatus.get(status)].sort((a, b) => a.id - b.id);
    this.inOrder.set(status, sorted);
    return sorted;
  }

  tally(proposalId: number): Tally {
    return this.tallies.get(proposalId) ?? NO_BALLOTS;
  }

  /** What a patch is checked against, as the given proposal or as the next one. */
  circumstances(proposalId = this.tables.proposals.size + 1): Circumstances {
    return {
      proposalId,
      population: this.population,
      identity: (idOrName) => this.identity(idOrName)?.id,
      enactment: (id) => this.proposal(id),
    };
  }

  /** The only way in which state changes. Returns the row that was there. */
  write([table, key, row]: Write): JsonObject | undefined {
    const rows = this.tables[table as OpenTable] as Map<string, JsonObject>;
    const before = rows.get(key);
    if (row === null) rows.delete(key);
    else rows.set(key, row);
    this.indexers[table as Table]?.(key, before as never, row as never);
    return before;
  }

  private count(ballot: Ballot, sign: 1 | -1): void {
    const { proposalId, position, weight } = ballot;
    const tally = this.tally(proposalId);
    this.tallies.set(proposalId, { ...tally, [position]: tally[position] + sign * weight });
    if (sign > 0) this.ballotsByProposal.add(proposalId, ballot);
    else this.ballotsByProposal.delete(proposalId, ballot);
  }
}
