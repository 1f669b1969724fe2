/** What stood where at one released tick, with the steps and the speech that led up to it. */
import { sameCell } from "../../src/law/space.ts";
import { AGENT, type Entity, type Vec } from "../../src/law/values.ts";
import type { PublicEvent } from "../../src/view/public.ts";
import { getEvents, getMap, getRules } from "./api.ts";
import type { Registry } from "./registry.ts";

export const TRAIL_TICKS = 12;
export const SPEECH = "speech";
const UTTERANCES_KEPT = 8;
const ACTS_RECALLED = 200;

export type Thing = Pick<Entity, "id" | "type" | "position" | "owner" | "fields">;
type Step = { readonly tick: number; readonly cell: Vec };

export type Utterance = Pick<PublicEvent, "id" | "tick" | "actor"> & {
  readonly text: string;
  readonly mode: string;
  readonly target?: string;
};

/** The live frame's collections change in place, since there may be a great many things. */
export type Frame = {
  /** Null until the first tick is released. */
  readonly tick: number | null;
  readonly registry: Registry;
  readonly things: Map<string, Thing>;
  /** One step for each tick in which a body moved, oldest first. */
  readonly trails: Map<string, Step[]>;
  /** Newest first. */
  readonly speech: Utterance[];
};

export function utteranceOf({ id, tick, actor, data }: PublicEvent): Utterance {
  return { id, tick, actor, ...(data as Pick<Utterance, "text" | "mode" | "target">) };
}

function extendTrail({ trails }: Frame, id: string, step: Step, start: Vec | null | undefined): void {
  const steps = trails.get(id) ?? (start ? [{ tick: step.tick - 1, cell: start }] : []);
  if (sameCell(steps.at(-1)?.cell ?? null, step.cell)) return;
  trails.set(id, [...steps.filter(({ tick }) => tick < step.tick).slice(-TRAIL_TICKS), step]);
}

/** Takes in a released event. One that the frame's things already reflect adds only to trails and speech. */
export function absorb(frame: Frame, event: PublicEvent, isReflected = false): void {
  const { things, speech } = frame;
  if (event.type === SPEECH && speech.unshift(utteranceOf(event)) > UTTERANCES_KEPT) speech.pop();
  for (const [table, id, row] of event.writes) {
    if (table !== "entities") continue;
    const thing = row as Thing | null;
    if (thing?.type === AGENT && thing.position) {
      const start = isReflected ? null : things.get(id)?.position;
      extendTrail(frame, id, { tick: event.tick, cell: thing.position }, start);
    }
    if (isReflected) continue;
    if (thing === null) things.delete(id);
    else things.set(id, thing);
  }
}

type Moment = {
  readonly registry: Registry;
  readonly entities: readonly Thing[];
  readonly spatialTick: number | null;
  readonly spatialCursor: number;
};

export async function frameOf({ registry, entities, spatialTick, spatialCursor }: Moment): Promise<Frame> {
  const things = new Map(entities.map((thing) => [thing.id, thing]));
  const frame: Frame = { tick: spatialTick, registry, things, trails: new Map(), speech: [] };
  const recall = (types: string, limit: number) => getEvents({ types, limit, before: spatialCursor + 1 });
  const pages = await Promise.all([recall("intent.done", ACTS_RECALLED), recall(SPEECH, UTTERANCES_KEPT)]);
  for (const { events } of pages) for (const event of events.toReversed()) absorb(frame, event, true);
  return frame;
}

/** A released tick, under the law and the names of its own time. */
export async function loadFrame(tick: number): Promise<Frame> {
  const [pages, { registry }] = await Promise.all([getMap(tick), getRules(tick)]);
  const entities = pages.flatMap((page) => [...page.bodies, ...page.marks, ...page.entities]);
  return frameOf({ ...pages[0], registry, entities });
}
