/** What each route answers. One definition gives the type and the OpenAPI schema. */
import Type, { type Static, type TProperties, type TSchema } from "typebox";
import type { Change, ProposalStatus } from "../../law/law.ts";
import type { AnchorClass } from "../../law/space.ts";
import type { Entity } from "../../law/values.ts";
import type { Json, JsonObject } from "../../log/json.ts";
import type { Write } from "../../log/record.ts";
import { oneOf } from "../../mcp/scalars.ts";
import { STANDING_KINDS } from "../../referee/standing.ts";
import { EVENT_CLASSES, type PublicEvent } from "../../view/public.ts";

const int = (description?: string) => Type.Integer({ description });
const text = (description?: string) => Type.String({ description });
const flag = (description?: string) => Type.Boolean({ description });
const orNull = <Item extends TSchema>(item: Item) => Type.Union([item, Type.Null()]);
const list = <Item extends TSchema>(item: Item) => Type.Unsafe<readonly Static<Item>[]>(Type.Array(item));
const object = <Value = JsonObject>(description: string) =>
  Type.Unsafe<Value>({ type: "object", additionalProperties: true, description });

const tick = int("The tick that is open.");
const horizon = orNull(int("The newest released tick."));
const spatialTick = orNull(int("The tick whose close the entities are from."));
const spatialCursor = int("The last spatial event that the entities reflect, or 0.");
const paged = { next: int("Pass this back to go on."), more: flag("Whether there is more to read now.") };
const timed = <Properties extends TProperties>(properties: Properties) =>
  Type.Object({ tick, horizon, ...properties });

const Vec = Type.Object({ x: int(), y: int(), z: int() });
const Checkpoint = Type.Object({ world: text(), tick: int(), seq: int(), hash: text(), signature: text() });
const Diff = list(object<Change>("`path`, `before` and `after`."));
const Registry = object("The law, nested by path: params, text, types, verbs, triggers and space.");

const entity = {
  id: text(),
  type: text(),
  position: orNull(Vec),
  owner: orNull(text()),
  fields: object<Entity["fields"]>("By name."),
  version: int("The registry version at its last write."),
};

const Event = Type.Unsafe<PublicEvent>(
  Type.Object({
    id: int("Counts from 1, without gaps, in the order in which events became public."),
    seq: int("The record that holds it."),
    tick: int("The tick in which it happened."),
    class: oneOf(EVENT_CLASSES),
    type: text(),
    actor: text("An identity's id, `steward` or `arbiter`."),
    rule: text("What authorised it."),
    data: object("Depends on the type: docs/events.md lists the keys."),
    to: Type.Optional(list(text("An inhabitant who was told of it by name."))),
    earshot: Type.Optional(
      object("Where it could be heard: `at`, `within`, and `vantage` if it went by sight."),
    ),
    writes: list(Type.Unsafe<Write>({ type: "array", items: {}, description: "[table, key, row or null]" })),
  }),
);

const Identity = Type.Object({
  id: text(),
  identityId: text("The same as `id`."),
  name: orNull(text()),
  tenure: int(),
  weight: int(),
  fame: int(),
  notoriety: int(),
  epithets: list(text()),
  founder: flag(),
  arrivedTick: orNull(int()),
  lastPresent: int(),
});

const proposal = {
  proposalId: int(),
  title: text(),
  proposer: text(),
  proposerName: orNull(text()),
  status: oneOf<ProposalStatus>(["docketed", "provisional", "applied", "failed", "reverted"]),
  tier: int(),
  provisional: flag(),
  resolutionTick: orNull(int()),
  tally: orNull(
    Type.Object({
      for: int(),
      against: int(),
      abstain: int(),
      eligibleWeight: int("Fixed at docketing. Weights go on growing, so the ballots may come to more."),
      quorum: int(),
      threshold: text("A fraction, such as 2/3."),
      carries: flag(),
    }),
  ),
  reason: Type.Optional(text()),
  rendering: text("What the law would do, in plain text."),
};

const amendment = { diff: Diff, reverts: list(int()), restores: list(int()) };

const Segment = Type.Object({
  number: int(),
  firstSeq: int(),
  lastSeq: int(),
  firstTick: int(),
  lastTick: int(),
  bytes: int(),
  hash: text("BLAKE3 of the gzip file."),
  checkpoint: Checkpoint,
});

const world = text("The id of the world that is served.");

const moment = {
  world,
  tick: int("The tick that closed, or the open one if the state is live."),
  horizon,
  spatialTick,
  seq: int("The last record that it reflects."),
  cursor: int("Subscribe after this event id."),
  spatialCursor,
  stateHash: text("What a fold of the log gives."),
};

export const SHAPES = {
  problem: Type.Object({ ok: Type.Literal(false), code: text(), reason: text() }),
  health: Type.Object({
    ok: flag(),
    tick,
    diskFull: Type.Optional(flag("Given while writes and ticks wait for room on the disk.")),
    role: Type.Optional(
      oneOf(["leader", "follower"], "This and the rest are given only by a node on PostgreSQL."),
    ),
    writable: Type.Optional(flag("Whether it knows of a leader to take MCP calls.")),
    lagMs: Type.Optional(orNull(int("Since it last had all that the database had. Null if it never has."))),
    lagRecords: Type.Optional(int("Records that it has seen in the database and not yet stored.")),
  }),
  pulse: timed({
    world: text(),
    name: orNull(text("The name that the inhabitants voted for.")),
    version: int("Of the registry."),
    identities: int("Those with a name."),
    present: int("Those who have called in this tick."),
    docketDepth: int("Proposals open to a vote."),
    provisional: flag("Whether the world is below its quorum floor."),
    halted: flag(),
    haltReason: orNull(text()),
    ended: flag(),
    closedAt: int("When the last tick closed, in milliseconds since 1970."),
    mcp: flag("False on a mirror, where nobody can act."),
    tickMs: orNull(int("How long a tick lasts. A mirror does not know.")),
    feedLag: int(),
    seq: int("The newest record."),
    packedSeq: int("The last record in a segment, or -1."),
    cursor: int("The newest public event."),
  }),
  ticks: timed({
    ticks: list(
      Type.Object({
        tick: int(),
        at: int("When it closed, in milliseconds since 1970."),
        horizon,
        seq: int(),
        cursor: int("Its last public event."),
        version: int(),
        population: int(),
        present: int(),
        weights: object<Record<string, number>>("By id, for the identities asked for."),
      }),
    ),
  }),
  rules: timed({
    version: int(),
    registry: Registry,
  }),
  enactments: timed({
    enactments: list(
      Type.Object({
        id: int("Of the event."),
        tick: int(),
        type: text("`proposal.enacted`, or `proposal.undone` for a law that was not ratified."),
        version: int(),
        proposalId: int(),
        title: text(),
        ...amendment,
      }),
    ),
    ...paged,
  }),
  docket: timed({ pending: list(Type.Object(proposal)), resolved: list(Type.Object(proposal)), ...paged }),
  proposal: timed({
    ...proposal,
    fallsWithIt: Type.Optional(
      Type.Array(Type.Integer(), {
        description: "The laws that are undone with this provisional one, if it is not ratified.",
      }),
    ),
    rationale: text(),
    patch: Type.Unsafe<Json>({ description: "One patch, or a bill of them." }),
    repair: flag(),
    proposedTick: int(),
    resolvedTick: orNull(int()),
    version: orNull(int()),
    ...amendment,
    diff: orNull(Diff),
    ballots: list(
      Type.Object({
        identityId: text(),
        name: orNull(text()),
        position: oneOf(["for", "against", "abstain"]),
        weight: int(),
        tick: int(),
      }),
    ),
  }),
  identities: timed({ identities: list(Identity), ...paged }),
  identity: timed({
    ...Identity.properties,
    ledger: list(
      Type.Object({
        id: int("Of the event."),
        tick: int(),
        rule: text(),
        kind: oneOf(STANDING_KINDS),
        milli: int("Thousandths of a point."),
        cause: object("The proposal, or the intent and its witnesses."),
      }),
    ),
    ...paged,
  }),
  standing: timed({
    sort: oneOf(STANDING_KINDS),
    standing: list(Identity),
    edges: list(
      Type.Object({
        from: text("The witness."),
        to: text("Who was seen."),
        kind: oneOf(STANDING_KINDS),
        count: int(),
      }),
    ),
  }),
  map: timed({
    spatialTick,
    spatialCursor,
    z: orNull(int()),
    size: Vec,
    anchors: list(
      Type.Object({
        id: text(),
        designation: text(),
        class: Type.Unsafe<AnchorClass>(text()),
        centre: Vec,
        name: orNull(text()),
        lore: orNull(text()),
      }),
    ),
    bodies: list(Type.Object({ ...entity, name: orNull(text()) })),
    marks: list(Type.Object(entity)),
    entities: list(Type.Object(entity, { description: "Neither a body nor a mark." })),
    next: orNull(text("Pass this as `after` to go on.")),
    more: paged.more,
  }),
  state: Type.Object({
    ...moment,
    version: int(),
    registry: Registry,
    identities: list(Identity),
    entities: list(Type.Object(entity)),
    tables: object<Record<string, Record<string, JsonObject>>>(
      "Every other table's rows, by key, as logged.",
    ),
  }),
  snapshots: timed({ snapshots: list(Type.Object(moment)), ...paged }),
  events: timed({ events: list(Event), ...paged }),
  segments: timed({ segments: list(Segment), ...paged }),
  segment: Segment,
  checkpoint: Checkpoint,
  fold: Type.Object({
    world: text(),
    publicKey: text("Ed25519, in hex."),
    epoch: int(),
    parent: orNull(object("The world and the checkpoint that this one was forked from.")),
    contract: object("How the hashes are made, in brief."),
    tables: Type.Object({ open: list(text()), sealed: list(text()) }),
    spec: text(),
    vectors: text(),
  }),
};

export type ShapeName = keyof typeof SHAPES;

/** `Answer<"pulse">` is the body of `/pulse`. */
export type Answer<Name extends ShapeName> = Static<(typeof SHAPES)[Name]>;

/** The `data` of a stream's frames, by their `event`. */
export const FRAMES = {
  message: Event,
  tick: Type.Object(
    { world, tick: int("The tick that closed."), horizon, cursor: int("The event that closed it.") },
    { title: "TickFrame", description: "The data of an `event: tick` frame." },
  ),
};

export type TickFrame = Static<typeof FRAMES.tick>;
