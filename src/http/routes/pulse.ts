/** How the world is now, and how it has been. */
import { Gauge, Registry } from "prom-client";
import Type from "typebox";
import { excerpt } from "../../law/quote.ts";
import { ONLY } from "../../log/tables.ts";
import { whole } from "../../mcp/scalars.ts";
import type { Clock } from "../../referee/rows.ts";
import { weightOf } from "../../referee/weight.ts";
import type { EventLine, PublicView, TickInfo } from "../../view/public.ts";
import { limit, refuse, route, type Visit, when, words } from "./route.ts";
import type { Answer } from "./shapes.ts";

const WEIGHED_MOST = 16;

function pulse({ view, site, request }: Visit): Answer<"pulse"> {
  const { state, seq, packedSeq, cursor } = view;
  const { clock, law } = state;
  const mcp = request.server.hasRoute({ method: "POST", url: "/mcp" });
  return {
    ...when(view),
    world: state.world.id,
    name: law.text("world_name"),
    version: clock.version,
    identities: state.population,
    present: state.present.size,
    docketDepth: state.proposalsByStatus.get("docketed").size,
    provisional: state.belowQuorum,
    halted: clock.halt !== null,
    haltReason: clock.halt,
    ended: clock.ended,
    closedAt: clock.at,
    mcp,
    tickMs: mcp ? (site.tickMs ?? law.params.tick_seconds * 1000) : null,
    feedLag: law.params.feed_lag,
    seq,
    packedSeq,
    cursor,
  };
}

/** Only what the pulse says: memory, disk or time spent would tell how much is happening under seal. */
const GAUGES: Readonly<Record<string, readonly [help: string, read: (now: Answer<"pulse">) => number]>> = {
  tick: ["The tick that is open.", (now) => now.tick],
  horizon: ["The newest released tick, or -1.", (now) => now.horizon ?? -1],
  identities: ["Named identities.", (now) => now.identities],
  present: ["Identities present in this tick.", (now) => now.present],
  docket_depth: ["Proposals open to a vote.", (now) => now.docketDepth],
  halted: ["1 during a halt.", (now) => Number(now.halted)],
  ended: ["1 once the world has been closed.", (now) => Number(now.ended)],
  packed_records: ["Records that are in segments.", (now) => now.packedSeq + 1],
  registry_version: ["The version of the law.", (now) => now.version],
  records: ["Records in the log.", (now) => now.seq + 1],
  public_events: ["Events that are public.", (now) => now.cursor],
  last_close_timestamp_seconds: ["When the last tick closed.", (now) => now.closedAt / 1000],
};

function prometheus(now: Answer<"pulse">): Registry {
  const registry = new Registry();
  for (const [name, [help, read]] of Object.entries(GAUGES))
    new Gauge({ name: `agora_${name}`, help, registers: [registry] }).set(read(now));
  return registry;
}

function closeOf(view: PublicView, tick: number, ids: readonly string[]): Answer<"ticks">["ticks"][number] {
  const { at, horizon, cursor, checkpoint } = view.tick(tick) as TickInfo;
  const [closing] = view.events({ cursor: cursor - 1, limit: 1 }).events;
  const { population, present } = JSON.parse((closing as EventLine).json).data;
  const clock: Clock = JSON.parse(view.row("clock", ONLY, tick) as string);
  const weigh = (id: string) => {
    const row = view.row("identities", id, tick);
    return [id, row ? weightOf({ clock, law: view.lawAt(tick) }, JSON.parse(row)) : 0];
  };
  const weights = Object.fromEntries(ids.map(weigh));
  return {
    tick,
    at,
    horizon,
    seq: checkpoint.seq,
    cursor,
    version: clock.version,
    population,
    present,
    weights,
  };
}

/** At most `count` whole numbers, evenly spread, that end with `to`. */
function spread(from: number, to: number, count: number): number[] {
  const length = Math.max(0, Math.min(count, to - from + 1));
  const stride = (to - from) / Math.max(1, length - 1);
  return Array.from({ length }, (_, index) => to - Math.round((length - 1 - index) * stride));
}

export const pulseRoutes = [
  route({
    urls: ["/health"],
    summary: "Whether the server answers",
    shape: "health",
    answer: ({ view, site }) => ({
      ok: true,
      tick: view.state.clock.tick,
      diskFull: site.isDiskFull?.() || undefined,
      ...site.nodeHealth?.(),
    }),
  }),
  route({
    urls: ["/pulse"],
    summary: "The world at a glance",
    shape: "pulse",
    answer: pulse,
  }),
  route({
    urls: ["/metrics"],
    summary: "The pulse, as Prometheus text if `Accept` asks for that",
    shape: "pulse",
    media: "text/plain",
    async answer(visit) {
      const { request, reply } = visit;
      reply.header("vary", "accept");
      const first = /application\/json|text\/plain|openmetrics-text/.exec(request.headers.accept ?? "")?.[0];
      if (first === undefined || first === "application/json") return pulse(visit);
      const registry = prometheus(pulse(visit));
      return reply.type(registry.contentType).send(await registry.metrics());
    },
  }),
  route({
    urls: ["/ticks"],
    summary: "Closed ticks, evenly sampled, for charts",
    shape: "ticks",
    input: {
      from: Type.Optional(whole("The first tick. The default is 0.")),
      to: Type.Optional(whole("The last tick. The default is the last that closed.")),
      limit: limit(200, 500),
      identities: Type.Optional(words(`Up to ${WEIGHED_MOST} ids or names, with commas, to weigh.`, 1024)),
    },
    answer({ view, reply }, { from = 0, to = Number.POSITIVE_INFINITY, limit, identities }) {
      const { state } = view;
      const asked = identities?.split(",") ?? [];
      if (asked.length > WEIGHED_MOST) return refuse(reply, 400, `identities takes at most ${WEIGHED_MOST}.`);
      const unknown = asked.find((given) => !state.identity(given));
      if (unknown !== undefined) return refuse(reply, 404, `There is no identity ${excerpt(unknown)}.`);
      const ids = asked.map((given) => state.identity(given)?.id as string);
      const ticks = spread(from, Math.min(to, state.clock.tick - 1), limit);
      return { ...when(view), ticks: ticks.map((tick) => closeOf(view, tick, ids)) };
    },
  }),
];
