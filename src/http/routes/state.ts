/** Whole states: live, past, and snapshots. Each gives way to the world between runs of rows. */
import { Readable } from "node:stream";
import { LRUCache } from "lru-cache";
import Type from "typebox";
import { stateHasher } from "../../log/state-hash.ts";
import { TABLES } from "../../log/tables.ts";
import { whole } from "../../mcp/scalars.ts";
import { giveWay } from "../../store/give-way.ts";
import type { PublicView, TickInfo } from "../../view/public.ts";
import { liveMoment, type Moment, pastMoment, stateText } from "../../view/snapshot.ts";
import { JSON_TYPE, limit, refuse, route, type Visit, when } from "./route.ts";

const CHUNK_CHARACTERS = 16 * 1024;

async function* chunks(moment: Moment): AsyncGenerator<string> {
  let chunk = "";
  for await (const piece of stateText(moment)) {
    chunk += piece;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = "";
    await giveWay();
  }
  yield chunk;
}

function sendState({ view, reply }: Visit, moment: Moment) {
  const { tick, seq, horizon } = moment.head;
  return reply
    .type(JSON_TYPE)
    .header("etag", `W/"${view.state.world.id}-${tick}-${seq}-${horizon}"`)
    .send(Readable.from(chunks(moment), { objectMode: false }));
}

/** By the hash of the record that closed the tick, which fixes the whole state. */
const hashes = new LRUCache<string, string, Moment>({
  max: 1024,
  ignoreFetchAbort: true,
  async fetchMethod(_key, _stale, { context: moment }) {
    const hasher = await stateHasher();
    for (const table of TABLES) {
      for (const run of moment.runs(table)) {
        hasher.add(table, run);
        await giveWay();
      }
    }
    return hasher.digest();
  },
});

/** The first tick that closed at `seq` or later. */
function closeFrom(view: PublicView, seq: number): TickInfo | undefined {
  let [low, high] = [0, view.state.clock.tick];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if ((view.tick(middle) as TickInfo).checkpoint.seq < seq) low = middle + 1;
    else high = middle;
  }
  return view.tick(low);
}

export const stateRoutes = [
  route({
    urls: ["/state", "/state/:tick"],
    sliced: true,
    summary: "All that is public, now or at the close of a tick",
    shape: "state",
    input: { tick: Type.Optional(whole("The default is the open tick, live.")) },
    answer(visit, { tick }) {
      const { view, reply } = visit;
      const now = when(view);
      if (tick === undefined || tick === now.tick) return sendState(visit, liveMoment(view));
      const closed = view.tick(tick);
      if (closed === undefined) return refuse(reply, 404, `Tick ${tick} has not begun: it is ${now.tick}.`);
      return sendState(visit, pastMoment(view, closed, now.horizon));
    },
  }),
  route({
    urls: ["/snapshots"],
    sliced: true,
    summary: "Snapshots, newest first. Every closed tick has one",
    shape: "snapshots",
    input: { after: Type.Optional(whole("The `next` of the page before.")), limit: limit(3, 10) },
    async answer({ view }, { after = Number.POSITIVE_INFINITY, limit }) {
      const now = when(view);
      const snapshots = [];
      let next = Math.min(after, now.tick);
      while (next > 0 && snapshots.length < limit) {
        const closed = view.tick(--next) as TickInfo;
        const moment = pastMoment(view, closed, closed.horizon);
        const stateHash = await hashes.forceFetch(closed.checkpoint.hash, { context: moment });
        snapshots.push({ ...moment.head, stateHash });
      }
      return { ...now, snapshots, next, more: next > 0 };
    },
  }),
  route({
    urls: ["/snapshots/:seq"],
    sliced: true,
    summary: "All that was public when a tick closed. It never changes",
    shape: "state",
    input: { seq: whole("The record that closed the tick.") },
    answer(visit, { seq }) {
      const closed = closeFrom(visit.view, seq);
      if (closed?.checkpoint.seq !== seq)
        return refuse(visit.reply, 404, `Record ${seq} closes no tick. /snapshots lists those that do.`);
      return sendState(visit, pastMoment(visit.view, closed, closed.horizon));
    },
  }),
];
