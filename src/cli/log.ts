import { setImmediate, setTimeout } from "node:timers/promises";
import { Command, Option } from "commander";
import { clip } from "../law/quote.ts";
import { eventPages } from "../library/events.ts";
import { checkEventTypes, EVENT_TYPES } from "../referee/event-types.ts";
import { queryEvents } from "../store/event-log.ts";
import type { Head } from "../store/indexer.ts";
import type { Store } from "../store/store.ts";
import { EVENT_CLASSES, type EventLine, type EventQuery, type PublicEvent } from "../view/public.ts";
import { readWorld } from "../world/folder.ts";
import { folderArgument, jsonOption, listOf, wholeNumber } from "./options.ts";
import { complain, examples, safe, send } from "./output.ts";
import { interrupted } from "./signals.ts";

const POLL_MS = 200;
const DATA_SHOWN = 400;

type Filter = Pick<EventQuery, "types" | "class" | "actor" | "entity" | "proposal" | "record">;
type Flags = Omit<Filter, "types"> & {
  readonly type?: string[];
  readonly after: number;
  readonly tail?: number;
  readonly follow?: boolean;
  readonly json?: boolean;
};

/** The store shows the world as it was on opening. This sees what the writer has committed since, too. */
function liveView({ db, open }: Store, { actor, entity, ...filter }: Filter) {
  const newest = () => (db.meta.get("head") as Head).cursor;
  const [actorId, entityId] = [open.idFor(actor), open.idFor(entity)];
  const events = (query: EventQuery) =>
    queryEvents(db, newest(), open.law.space, { ...query, ...filter, actor: actorId, entity: entityId });
  return { newest, events };
}

/** The cursor after which `count` events match. */
function startOfTail(view: ReturnType<typeof liveView>, count: number): number {
  if (count === 0) return view.newest();
  let left = count;
  for (const { events } of eventPages(view, { descending: true })) {
    const first = events[left - 1];
    if (first) return first.id - 1;
    left -= events.length;
  }
  return 0;
}

function describe({ open }: Store, { json }: EventLine): string {
  const { id, tick, type, actor, data }: PublicEvent = JSON.parse(json);
  const name = open.tables.identities.get(actor)?.name;
  const text = JSON.stringify(data);
  const shown = clip(text, DATA_SHOWN);
  return `${String(id).padStart(6)}  tick ${tick}  ${type}  ${name ? `"${name}"` : actor}  ${shown}`;
}

/** Without this, a young world would look as if nobody had spoken or acted in it. */
function tellOfSealed({ open }: Store, { types, class: only, record }: Filter): void {
  const { tick, horizon, ended } = open.clock;
  if (ended || record || only === "governance" || types?.every((type) => type in EVENT_TYPES.governance))
    return;
  complain(
    `Acts and speech from tick ${(horizon ?? -1) + 1} on are still sealed. It is tick ${tick}, and feed_lag is ${open.law.params.feed_lag}.`,
  );
}

async function printLog(store: Store, { type, after, tail, follow, json, ...filter }: Flags): Promise<void> {
  const { actor } = filter;
  if (actor !== undefined && !/^(arbiter|steward|.*:.*)$/.test(actor) && !store.open.identity(actor))
    throw new Error(`Nobody in this world is called "${actor}".`);
  const misspelt = checkEventTypes(type);
  if (misspelt) throw new Error(misspelt);
  const wanted = { ...filter, types: type };
  const view = liveView(store, wanted);
  let cursor = Math.max(after, tail === undefined ? 0 : startOfTail(view, tail));
  let stopped = false;
  if (follow) {
    void interrupted().then(() => (stopped = true));
    tellOfSealed(store, wanted);
  }
  do {
    for (const { events, next } of eventPages(view, { cursor })) {
      await send(events.map((line) => `${safe(json ? line.json : describe(store, line))}\n`).join(""));
      cursor = next;
      await setImmediate();
      if (stopped) return;
    }
    if (follow) await setTimeout(POLL_MS);
  } while (follow);
  tellOfSealed(store, wanted);
}

// Filters belong to one question, so no variable sets them.
export const logCommand = new Command("log")
  .description("Print a world's public events, in the order in which they became public.")
  .addArgument(folderArgument())
  .addOption(new Option("--type <types>", "only these types").argParser(listOf(String)))
  .addOption(new Option("--class <class>", "only this class").choices(EVENT_CLASSES))
  .addOption(new Option("--actor <who>", "only this identity's, by id or name; or arbiter, or steward"))
  .addOption(new Option("--entity <id>", "only those that changed this entity"))
  .addOption(new Option("--proposal <n>", "only those about this proposal").argParser(wholeNumber(1)))
  .addOption(new Option("--record", "only the Record, which leaves out routine events"))
  .addOption(new Option("--after <id>", "start after this event").default(0).argParser(wholeNumber(0)))
  .addOption(new Option("-n, --tail <count>", "start this many from the end").argParser(wholeNumber(0)))
  .addOption(new Option("-f, --follow", "keep printing events as they become public"))
  .addOption(jsonOption())
  .addHelpText(
    "after",
    examples("agora log --record --tail 20 --follow", "agora log ./lab --type speech --actor Ada --json"),
  )
  .action((dir: string, flags: Flags) => readWorld(dir, (store) => printLog(store, flags)));
