/** The world as it is now: one state, then the feed from there on, taken up again wherever it broke off. */
import { batch, signal } from "@preact/signals";
import type { TickFrame } from "../../src/http/routes/shapes.ts";
import { isRecordItem, type PublicEvent } from "../../src/view/public.ts";
import { getPulse, getRules, getState, type Pulse } from "./api.ts";
import { absorb, type Frame, frameOf, SPEECH } from "./frame.ts";

/** Events come in bursts, and the views catch up no more often than this. */
const SETTLE_MS = 200;
const RETRY_MS = { least: 500, most: 8000 };
/** A connection can die without a word. After this much silence, the pulse says whether it has. */
const SILENCE_MS = 15_000;
const OFFICES: Readonly<Record<string, string>> = { steward: "The Steward", arbiter: "The Arbiter" };

const pulse = signal<Pulse | null>(null);
const frame = signal<Frame | null>(null);

export const isReady = signal(false);
export const connection = signal<"connecting" | "live" | "lost">("connecting");
export const names = signal<ReadonlyMap<string, string>>(new Map());
/** The id of the newest event that bears on each. A view loads again when the one that it shows moves. */
export const revisions = { docket: signal(0), record: signal(0), speech: signal(0) };

// Views are mounted only once `isReady`.
export const world = () => pulse.value as Pulse;
export const liveFrame = () => frame.value as Frame;
export const law = () => liveFrame().registry;
export const nameOf = (id: string) =>
  names.value.get(id) ?? (Object.hasOwn(OFFICES, id) ? OFFICES[id] : null) ?? id;

/** What the feed has brought and the views have not yet been told. */
const news = {
  world: "",
  cursor: 0,
  version: 0,
  docket: 0,
  record: 0,
  speech: 0,
  arrivals: new Map<string, string>(),
};

async function begin(): Promise<void> {
  const state = await getState();
  frame.value = await frameOf(state);
  names.value = new Map(state.identities.map(({ id, name }) => [id, name ?? id]));
  Object.assign(news, { world: state.world, cursor: state.cursor, version: state.version });
}

function hear(event: PublicEvent): void {
  const { id, type, actor, data } = event;
  news.cursor = id;
  if (event.class === "spatial") absorb(liveFrame(), event);
  if (type === SPEECH) news.speech = id;
  if (type === "identity.arrived") news.arrivals.set(actor, String(data.name));
  if (/^(proposal|ballot)\./.test(type)) news.docket = id;
  if (isRecordItem(event)) news.record = id;
}

async function catchUp(): Promise<void> {
  const now = await getPulse();
  // Another world has taken this address, and nothing on show is true of it.
  if (news.world !== now.world) return location.reload();
  const rules = now.version === news.version ? null : await getRules();
  batch(() => {
    pulse.value = now;
    if (rules) frame.value = { ...liveFrame(), registry: rules.registry };
    news.version = rules?.version ?? news.version;
    if (news.arrivals.size > 0) names.value = new Map([...names.value, ...news.arrivals]);
    news.arrivals.clear();
    for (const name of ["docket", "record", "speech"] as const) revisions[name].value = news[name];
    isReady.value = true;
  });
}

/** Resolves when the stream breaks. */
function listen(): Promise<void> {
  return new Promise((resolve) => {
    const feed = new EventSource(`feed?world=${news.world}&after=${news.cursor}`);
    let heardAt = performance.now();
    let isBehind = false;
    let isCatchingUp = false;
    let promised = 0;

    const timer = setInterval(() => {
      const isSilent = performance.now() - heardAt > SILENCE_MS;
      if (isCatchingUp || !(isBehind || isSilent)) return;
      if (isSilent && news.cursor < promised) return end();
      [heardAt, isBehind, isCatchingUp] = [performance.now(), false, true];
      catchUp().then(() => {
        [promised, isCatchingUp] = [world().cursor, false];
      }, end);
    }, SETTLE_MS);

    // The browser would try again by itself after a drop, but not after a proxy's 502. One way serves both.
    function end(): void {
      clearInterval(timer);
      feed.close();
      resolve();
    }
    feed.onerror = end;
    feed.onopen = () => {
      connection.value = "live";
    };
    feed.onmessage = ({ data }) => {
      [heardAt, isBehind] = [performance.now(), true];
      hear(JSON.parse(data));
    };
    feed.addEventListener("tick", ({ data }) => {
      const { horizon }: TickFrame = JSON.parse(data);
      if (horizon !== liveFrame().tick) frame.value = { ...liveFrame(), tick: horizon };
    });
  });
}

export async function followWorld(): Promise<never> {
  for (let waitMs = RETRY_MS.least; ; waitMs = Math.min(RETRY_MS.most, 2 * waitMs)) {
    try {
      if (frame.value === null) await begin();
      await catchUp();
      await listen();
    } catch {
      // Whatever the cause, the remedy is the same, and the masthead says that it is under way.
    }
    if (connection.value === "live") waitMs = RETRY_MS.least;
    connection.value = "lost";
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
}
