import { existsSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { Argument, Command, Option } from "commander";
import type { Entity } from "../law/values.ts";
import { eventPages, sealedEvents } from "../library/events.ts";
import { compareText, type JsonObject } from "../log/json.ts";
import type { Store } from "../store/store.ts";
import { showIdentity } from "../view/identities.ts";
import { readWorld } from "../world/folder.ts";
import { removeTemporary, temporaryFolder } from "../world/staging.ts";
import { csvRow } from "./csv.ts";
import { folderArgument, option } from "./options.ts";
import { type Advance, examples, safe, send, withProgress } from "./output.ts";
import { exitWhenInterrupted } from "./signals.ts";

type Flags = { format?: "jsonl" | "csv"; out?: string; sealed?: boolean };
type Runs = Iterable<readonly JsonObject[]> | AsyncIterable<readonly JsonObject[]>;
type Subject = { readonly columns: string; runs(store: Store, sealed: boolean): Runs };

async function* events(store: Store, sealed: boolean): AsyncGenerator<JsonObject[]> {
  for (const page of eventPages(store.public, {})) yield page.events.map(({ json }) => JSON.parse(json));
  if (sealed) yield* sealedEvents(store);
}

function proposals({ open: state }: Store): JsonObject[] {
  const all = [...state.tables.proposals.values()].sort((a, b) => a.id - b.id);
  return all.map(({ id, terms, rendering, ...proposal }) => ({
    proposalId: id,
    ...proposal,
    proposerName: state.identity(proposal.proposer)?.name ?? null,
    resolutionTick: terms?.resolutionTick ?? null,
    eligibleWeight: terms?.eligibleWeight ?? null,
    ...state.tally(id),
    rendering: rendering.join("\n\n"),
  }));
}

function ballots({ open: state }: Store): JsonObject[] {
  return [...state.tables.ballots.values()]
    .sort((a, b) => a.proposalId - b.proposalId || compareText(a.identityId, b.identityId))
    .map((ballot) => ({ ...ballot, name: state.identity(ballot.identityId)?.name ?? null }));
}

/** Bodies are sealed, so they are shown as of the horizon unless the operator asks for more. */
function identities(store: Store, sealed: boolean): JsonObject[] {
  const { open: state, head } = store;
  const live = sealed && head.sealedSeq === head.seq ? store.loadState() : undefined;
  const asOf = live ? state.clock.tick : state.clock.horizon;
  const bodyOf = (id: string): Entity | undefined => {
    if (live) return live.entities.get(id);
    const json = asOf === null ? undefined : store.public.row("entities", id, asOf);
    return json === undefined ? undefined : JSON.parse(json);
  };
  const last = Number.MAX_SAFE_INTEGER;
  return [...state.tables.identities.values()]
    .sort((a, b) => (a.arrival ?? last) - (b.arrival ?? last) || compareText(a.id, b.id))
    .map((identity) => {
      const { position = null, fields } = bodyOf(identity.id) ?? {};
      return { ...showIdentity(state, identity), asOf, position, currency: fields?.currency ?? null };
    });
}

const SUBJECTS = {
  events: { columns: "id seq tick class type actor rule data", runs: events },
  proposals: {
    columns:
      "proposalId proposer proposerName title status tier provisional proposedTick resolutionTick resolvedTick for against abstain eligibleWeight reason rationale rendering patch",
    runs: (store) => [proposals(store)],
  },
  ballots: { columns: "proposalId identityId name position weight tick", runs: (store) => [ballots(store)] },
  identities: {
    columns:
      "identityId name founder arrivedTick lastPresent tenure weight fame notoriety epithets asOf position currency",
    runs: (store, sealed) => [identities(store, sealed)],
  },
} satisfies Record<string, Subject>;

async function* render(store: Store, subject: Subject, flags: Flags, advance?: Advance) {
  const { out, sealed = false, format = out?.toLowerCase().endsWith(".csv") ? "csv" : "jsonl" } = flags;
  const columns = subject.columns.split(" ");
  const line = (row: JsonObject) =>
    format === "csv" ? csvRow(columns.map((column) => row[column])) : `${safe(JSON.stringify(row))}\n`;
  if (format === "csv") yield `${columns.join(",")}\r\n`;
  let rows = 0;
  for await (const run of subject.runs(store, sealed)) {
    yield run.map(line).join("");
    rows += run.length;
    advance?.(rows);
    // LMDB lets go of its read transaction between turns, and the writer can then reuse old pages.
    await setImmediate();
  }
}

/** The file appears whole or not at all, and never in place of another. */
async function save(path: string, mode: number, chunks: AsyncIterable<string>): Promise<void> {
  const folder = dirname(path);
  if (existsSync(path)) throw new Error(`${path} exists. Remove it, or choose another name.`);
  if (!existsSync(folder)) throw new Error(`There is no folder ${folder}.`);
  exitWhenInterrupted();
  const staging = temporaryFolder(folder);
  try {
    await writeFile(join(staging, "rows"), chunks, { mode });
    await rename(join(staging, "rows"), path);
  } finally {
    removeTemporary(staging);
  }
}

async function exportFrom(store: Store, subject: Subject, flags: Flags): Promise<void> {
  const job = async (advance?: Advance) => {
    const chunks = render(store, subject, flags, advance);
    if (flags.out !== undefined) return save(flags.out, flags.sealed ? 0o600 : 0o666, chunks);
    for await (const chunk of chunks) await send(chunk);
  };
  // Rows on a terminal are their own progress.
  await (flags.out === undefined && process.stdout.isTTY ? job() : withProgress("Exporting", job));
}

export const exportCommand = new Command("export")
  .description("Write out a world's released data, as JSON Lines or CSV.")
  .addArgument(new Argument("<what>", "the table").choices(Object.keys(SUBJECTS)))
  .addArgument(folderArgument())
  .addOption(
    option("--format <format>", "(default: jsonl, or csv for a .csv file)").choices(["jsonl", "csv"]),
  )
  .addOption(new Option("-o, --out <file>", "a new file, in place of stdout"))
  // No variable sets this: a leak must be asked for each time.
  .addOption(new Option("--sealed", "add what is not released yet"))
  .addHelpText(
    "after",
    examples("agora export events > events.jsonl", "agora export ballots ./lab --out ballots.csv"),
  )
  .action((what: keyof typeof SUBJECTS, dir: string, flags: Flags) =>
    readWorld(dir, (store) => exportFrom(store, SUBJECTS[what], flags)),
  );
