/** Where things stood when a released tick closed. */
import Type, { type Static, type TObject } from "typebox";
import { ANCHOR_REACH } from "../../law/space.ts";
import { AGENT, type Entity } from "../../law/values.ts";
import { whole } from "../../mcp/scalars.ts";
import { conform } from "../../referee/conform.ts";
import { giveWay } from "../../store/give-way.ts";
import { showAnchor } from "../../view/narration.ts";
import type { PublicView } from "../../view/public.ts";
import { filedRuns } from "../../view/snapshot.ts";
import { drawMap } from "./map-drawing.ts";
import { limit, PAGE_CHARACTERS, route, when } from "./route.ts";
import type { Answer } from "./shapes.ts";

const MAP_CHARACTERS = 8 * PAGE_CHARACTERS;

const input = {
  z: Type.Optional(whole("One slice. The default is all of them.", 0, 4095)),
  t: Type.Optional(whole("A tick. The default, and the latest, is the horizon.")),
  after: Type.Optional(
    Type.String({ description: "The `next` of the page before.", pattern: "^[ -~]{1,256}$" }),
  ),
  limit: limit(20_000, 20_000),
};

type Input = Static<TObject<typeof input>>;

async function entitiesAt(view: PublicView, tick: number | null, { z, after, limit }: Input) {
  const found: Entity[] = [];
  if (tick === null) return { found, more: false };
  const law = view.lawAt(tick);
  let characters = 0;
  for (const run of filedRuns(view, "entities", tick, after)) {
    for (const [, json] of run) {
      const entity = conform(JSON.parse(json), law);
      if (entity === null || (z !== undefined && entity.position?.z !== z)) continue;
      if (found.length === limit || characters >= MAP_CHARACTERS) return { found, more: true };
      found.push(entity);
      characters += json.length;
    }
    await giveWay();
  }
  return { found, more: false };
}

async function map(view: PublicView, input: Input): Promise<Answer<"map">> {
  const { state } = view;
  const { law } = state;
  const { axes, anchors } = law.space;
  const { z, t = Number.POSITIVE_INFINITY } = input;
  const markType = law.text("observe.mark");
  const now = when(view);
  const spatialTick = now.horizon === null ? null : Math.min(t, now.horizon);
  const { found, more } = await entitiesAt(view, spatialTick, input);
  return {
    ...now,
    spatialTick,
    spatialCursor: view.spatialCursor(spatialTick),
    z: z ?? null,
    size: { x: axes.x.size, y: axes.y.size, z: axes.z.size },
    anchors: anchors
      .filter(({ centre }) => z === undefined || Math.abs(centre.z - z) <= ANCHOR_REACH)
      .map((anchor) => showAnchor(law, anchor)),
    bodies: found
      .filter(({ type }) => type === AGENT)
      .map((body) => ({ ...body, name: state.identity(body.id)?.name ?? null })),
    marks: found.filter(({ type }) => type === markType),
    entities: found.filter(({ type }) => type !== AGENT && type !== markType),
    next: found.at(-1)?.id ?? null,
    more,
  };
}

export const mapRoutes = [
  route({
    urls: ["/map"],
    sliced: true,
    summary: "The anchors now, and all else as of a released tick",
    shape: "map",
    input,
    answer: ({ view }, given) => map(view, given),
  }),
  route({
    urls: ["/map.svg"],
    sliced: true,
    summary: "The map as a picture, seen along z",
    media: "image/svg+xml",
    input,
    answer: async ({ view, reply }, given) =>
      reply.type("image/svg+xml; charset=utf-8").send(drawMap(await map(view, given))),
  }),
];
