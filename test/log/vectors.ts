/** The test vectors: a toy log that no referee wrote, so that they change only if the format does. */
import { blake3 } from "../../src/log/hash.ts";
import { writeLine } from "../../src/log/record.ts";
import { signerFrom } from "../../src/world/signer.ts";
import { edited, encoded, rechain } from "./forge.ts";

const [SEED, OTHER_SEED] = ["01".repeat(32), "02".repeat(32)];
const [KEY, OTHER_KEY] = [SEED, OTHER_SEED].map((seed) => signerFrom(seed).publicKey);

const event = (type, data, ...writes) => ({ type, actor: "arbiter", rule: "toy", data, writes });
const clock = (secret) => ["clock", "now", { commitment: blake3(secret) }];
const world = (id, publicKey, parent = null) => ["world", "now", { id, publicKey, parent }];
const entity = (id, x) => ["entities", id, x === null ? null : { id, x }];
const released = (tick) => event("tick.released", { from: tick, through: tick });
const closed = (tick, next) => event("tick.closed", { tick }, clock(next));

function record(seq, tick, input, open, sealed) {
  const closes = input.kind === "tick";
  const head = closes ? { seq, tick, closes } : { seq, tick };
  return {
    seq,
    tick,
    closes,
    open: [head, ...open].map(writeLine).join(""),
    sealed: [{ salt: `salt ${seq}`, input }, ...sealed].map(writeLine).join(""),
  };
}

const tick = (secret) => ({ kind: "tick", secret });

const ADA = ["identities", "ada", { name: "Ada", motto: 'é "' }];

const TOY = rechain(
  [
    record(0, 0, { kind: "genesis" }, [event("world.created", {}, clock("s0"), world("toy", KEY))], []),
    record(
      1,
      0,
      { kind: "act" },
      [],
      [event("made", { text: "naïve 🙂\n" }, entity("b", 1), entity("a", 2))],
    ),
    record(2, 0, tick("s0"), [closed(0, "s1")], [event("moved", {}, entity("B", 3))]),
    record(3, 1, { kind: "name" }, [event("arrived", {}, ADA)], []),
    record(
      4,
      1,
      tick("s1"),
      [released(0), closed(1, "s2")],
      [event("gone", {}, entity("b", null), entity("a", 4))],
    ),
    record(5, 2, tick("s2"), [released(1), closed(2, "s3")], [event("moved", {}, entity("a", 5))]),
  ],
  SEED,
);

function founding(id, parent) {
  const open = [event("world.forked", {}, world(id, OTHER_KEY, parent), clock("f3")), released(2)];
  return rechain([...TOY, record(6, 3, { kind: "fork" }, open, [])], SEED, OTHER_SEED);
}

/** Record 6 does much at once: it writes awkward keys, and releases two ticks, its own among them. */
const AWKWARD = ["9", "__proto__", "10"].map((key) => ["turns", key, {}]);
const ENDED = rechain(
  [
    ...TOY,
    record(
      6,
      3,
      tick("s3"),
      [event("tick.released", { from: 2, through: 3 }), closed(3, "s4")],
      [event("odd", {}, ...AWKWARD)],
    ),
  ],
  SEED,
);

const followedBy = (...writes) =>
  rechain([...TOY, record(6, 3, { kind: "other" }, [event("noted", {}, ...writes)], [])], SEED);

const PARENT = { world: "toy", tick: 2, seq: 5, hash: TOY[5].hash };
const resigned = (...edit) => encoded(rechain(edited(TOY, ...edit), SEED), 1);

/** Spelt out, so that the vectors do not come from the code that they test. */
function valid(name, records, horizon, events, rows) {
  const state = rows.map((write) => `${JSON.stringify(write)}\n`).join("");
  const { seq, hash } = records.at(-1);
  return {
    name,
    log: encoded(records, horizon ?? -1),
    seq,
    hash,
    horizon,
    events,
    state,
    stateHash: blake3(state),
  };
}

const PUBLIC = [
  "0 world.created",
  "2 tick.closed",
  "3 arrived",
  "4 tick.released",
  "1 made",
  "2 moved",
  "4 tick.closed",
  "5 tick.released",
  "4 gone",
  "5 tick.closed",
];

export const VECTORS = {
  note: "Each log is all that a server has. See ../log.md.",
  signingSeed: SEED,
  publicKey: KEY,
  valid: [
    valid(
      "nothing is released",
      TOY.slice(0, 3),
      null,
      ["0 world.created", "2 tick.closed"],
      [world("toy", KEY), clock("s1")],
    ),
    valid("two ticks are released", TOY, 1, PUBLIC, [
      entity("B", 3),
      entity("a", 4),
      world("toy", KEY),
      clock("s3"),
      ADA,
    ]),
    valid(
      "a fork",
      founding("other", PARENT),
      2,
      [...PUBLIC, "6 world.forked", "6 tick.released", "5 moved"],
      [entity("B", 3), entity("a", 5), world("other", OTHER_KEY, PARENT), clock("f3"), ADA],
    ),
    valid(
      "a record releases its own tick",
      ENDED,
      3,
      [...PUBLIC, "6 tick.released", "5 moved", "6 odd", "6 tick.closed"],
      [
        entity("B", 3),
        entity("a", 5),
        AWKWARD[2],
        AWKWARD[0],
        AWKWARD[1],
        world("toy", KEY),
        clock("s4"),
        ADA,
      ],
    ),
    valid(
      "the world row is written again",
      followedBy(world("toy", KEY)),
      1,
      [...PUBLIC, "6 noted"],
      [entity("B", 3), entity("a", 4), world("toy", KEY), clock("s3"), ADA],
    ),
  ],
  invalid: [
    ["lines that end in CRLF", 0, encoded(TOY, 1).replaceAll("\n", "\r\n")],
    ["a commitment changed in the middle of a tick", 6, encoded(followedBy(clock("other")), 1)],
    ["a second row of clock", 6, encoded(followedBy(clock("s3").with(1, "then")), 1)],
    ["an entity under another's key", 1, resigned(1, "sealed", '"id":"b"', '"id":"c"')],
    ["an event that numbers itself", 3, resigned(3, "open", '"actor"', '"id":1,"actor"')],
    ["a fork from another record", 6, encoded(founding("other", { ...PARENT, hash: TOY[4].hash }), 2)],
    ["an altered open event", 3, encoded(edited(TOY, 3, "open", "Ada", "Eve"), 1)],
    ["an altered sealed event", 1, encoded(edited(TOY, 1, "sealed", '"x":1', '"x":9'), 1)],
    ["a dropped record", 3, encoded(TOY.toSpliced(3, 1), 1)],
    ["a record cut short", 5, encoded(TOY, 1).slice(0, -1)],
    ["a frame spelt otherwise", 0, encoded(TOY, 1).replace('"open":', '"open": ')],
    ["a record in the wrong tick", 3, resigned(3, "open", '"tick":1', '"tick":2')],
    ["a close without a signature", 2, encoded(TOY.with(2, { ...TOY[2], signature: null }), 1)],
    [
      "a signature where none belongs",
      3,
      encoded(TOY.with(3, { ...TOY[3], signature: TOY[2].signature }), 1),
    ],
    ["another key's signature", 0, encoded(rechain(TOY, OTHER_SEED), 1)],
    ["a sealed table written in the open", 3, resigned(3, "open", "identities", "entities")],
    ["an unknown table", 1, resigned(1, "sealed", "entities", "things")],
    ["a secret that was not committed to", 4, resigned(4, "sealed", '"s1"', '"s9"')],
    ["a release out of order", 4, resigned(4, "open", '"from":0,"through":0', '"from":1,"through":1')],
    ["a release of the future", 5, resigned(5, "open", '"through":1', '"through":3')],
    ["a released part withheld", 3, encoded(TOY, 0)],
    ["a part shown before its release", 5, encoded(TOY, 2)],
    ["a new key for the same world", 6, encoded(founding("toy", PARENT), 2)],
    ["a new world that cites no parent", 6, encoded(founding("other", null), 2)],
  ].map(([name, record, log]) => ({ name, record, log })),
};
