/** Random law that is mostly well typed, and reckless: it divides by zero, overflows, and reads through null. */
import { isObject } from "../../src/log/json.ts";

const FIELDS = {
  ore: { type: "int", min: 0, default: 3 },
  note: { type: "string", maxLength: 40, visibility: "veiled" },
  lit: { type: "bool" },
  spot: { type: "vec" },
};

/** What the random verbs and triggers are written against. */
export const FOUNDATION = [
  {
    kind: "schema.define_type",
    name: "crate",
    solid: true,
    fields: { ...FIELDS, friend: { type: "ref", to: "crate" }, currency: { type: "int", min: 0 } },
  },
  { kind: "schema.extend_type", type: "agent", fields: { ...FIELDS, friend: { type: "ref", to: "crate" } } },
];

const VERBS = ["dig", "poke", "constructor", "swap"];
const v = (path) => ({ var: path });

/** `scope` lists the names that are bound to agents, crates and ints. */
function writer(d, scope) {
  const holders = () => [...scope.agents, ...scope.crates];
  const holder = () => d.pick(holders()) + (d.chance(15) ? ".friend" : "");
  const literal = () => (d.chance(90) ? d.int(-2, 6) : d.pick([0, 1000, Number.MAX_SAFE_INTEGER]));
  const field = (name, otherwise) => (holders().length > 0 ? v(`${holder()}.${name}`) : otherwise);
  const int = (depth = 2) =>
    depth === 0
      ? d.either(
          literal,
          literal,
          () => field("ore", 1),
          () => v(d.pick(["tick", ...scope.ints])),
        )
      : d.either(
          () => int(0),
          () => int(0),
          () => ({
            [d.pick(["+", "-", "*", "/", "%", "min", "max", "random"])]: [int(depth - 1), int(depth - 1)],
          }),
          () => ({ distance: [place(depth - 1), place(depth - 1)] }),
          () => ({ length: text(depth - 1) }),
          () => ({ if: [bool(depth - 1), int(depth - 1), int(depth - 1)] }),
        );
  const bool = (depth = 2) =>
    depth === 0
      ? d.either(
          () => d.chance(80),
          () => field("lit", true),
        )
      : d.either(
          () => ({ [d.pick(["<", "<=", "!=", ">="])]: [int(depth - 1), int(depth - 1)] }),
          () => ({ or: [bool(depth - 1), bool(depth - 1)] }),
          () => (holders().length > 0 ? { exists: v(holder()) } : true),
        );
  const text = (depth = 1) =>
    depth === 0
      ? d.either(
          () => "word",
          () => field("note", ""),
        )
      : d.either(
          () => text(0),
          () => ({ cat: [text(0), int(0)] }),
          () => ({ hash: text(0) }),
        );
  const vec = () => ({ vec: [d.int(-2, 2), d.int(-2, 2), d.chance(20) ? int(0) : 0] });
  const somewhere = () => ({ x: d.int(0, 63), y: d.int(0, 63), z: d.int(0, 63) });
  const place = (depth = 1) => {
    const start = () => (holders().length > 0 ? v(holder()) : somewhere());
    return depth === 0
      ? start()
      : d.either(
          start,
          () => ({ offset: [start(), vec()] }),
          () => ({ vacant: start() }),
          () => field("spot", somewhere()),
        );
  };
  return { int, bool, text, vec, place, holder };
}

function query(d, scope, name, type) {
  const within = writer(d, scope);
  const inner = writer(d, bind(scope, type, "it"));
  const near = d.chance(70) ? { near: within.place(0), within: d.pick([0, 2, 8, 100]) } : {};
  return { name, find: type, ...near, ...(d.chance(40) ? { where: inner.bool(1) } : {}) };
}

function bind(scope, type, name) {
  const key = { agent: "agents", crate: "crates", int: "ints" }[type];
  return { ...scope, [key]: [...scope[key], name] };
}

function effect(d, outer) {
  const type = d.pick(["agent", "crate"]);
  const loop = d.either(
    () => ({}),
    () => ({}),
    () => ({ each: query(d, outer, "one", type) }),
    () => ({ repeat: d.pick([0, 2, 5000]) }),
  );
  const scope = loop.each ? bind(outer, type, "one") : "repeat" in loop ? bind(outer, "int", "index") : outer;
  const w = writer(d, scope);
  const create = () => ({
    effect: "create",
    type: "crate",
    ...(d.chance(85) ? { at: { vacant: w.place() } } : {}),
    fields: { ore: w.int(1) },
  });
  const emit = () => ({
    effect: "emit",
    text: w.text(),
    ...(d.chance(50) ? { near: w.place(0), within: 6 } : {}),
  });
  const touching = [
    () => ({ effect: "move", entity: v(w.holder()), by: w.vec() }),
    () => ({
      effect: "transfer",
      field: d.pick(["ore", "currency"]),
      from: v(w.holder()),
      to: v(w.holder()),
      amount: w.int(1),
    }),
    () => ({
      effect: "set_field",
      entity: v(w.holder()),
      ...d.pick([
        { field: "ore", value: w.int() },
        { field: "note", value: w.text() },
        { field: "lit", value: w.bool() },
      ]),
    }),
    () => ({ effect: "reveal", entity: v(w.holder()), field: "note" }),
    ...scope.crates.map((name) => () => ({
      effect: "destroy",
      entity: v(name),
      if: { "==": [v(`${name}.currency`), 0] },
    })),
    ...scope.crates.map((name) => () => ({
      effect: "set_field",
      entity: v(w.holder()),
      field: "friend",
      value: v(name),
    })),
  ];
  const made = d.either(create, emit, ...(scope.agents.length + scope.crates.length > 0 ? touching : []));
  return { ...loop, ...(d.chance(25) ? { if: w.bool() } : {}), ...made };
}

function body(d, outer, { require = false, effects = true }) {
  const pick = d.pick(["first", "random", "count"]);
  const scope = bind(outer, pick === "count" ? "int" : "crate", "found");
  return {
    let: [{ ...query(d, outer, "found", "crate"), pick }],
    ...(require
      ? { require: [{ that: { or: [writer(d, scope).bool(), writer(d, scope).bool()] }, else: "No." }] }
      : {}),
    ...(effects ? { effects: d.several(1, 3, () => effect(d, scope)) } : {}),
  };
}

const NOBODY = { agents: [], crates: [], ints: [] };
const SELF = bind(NOBODY, "agent", "self");

export function randomVerb(d) {
  const params = { n: { type: "int", default: 1 }, who: { type: "ref", to: "agent", default: null } };
  const scope = bind(d.chance(40) ? bind(SELF, "agent", "args.who") : SELF, "int", "args.n");
  const standing = d.chance(30) ? { standing: { notoriety: 2 } } : {};
  return {
    kind: "action.define",
    name: d.pick(VERBS),
    cost: d.int(0, 1),
    params,
    ...standing,
    ...body(d, scope, { require: d.chance(40) }),
  };
}

export function randomTrigger(d) {
  const type = d.pick(["agent", "crate"]);
  const hook = d.either(
    () => ({ when: d.pick(["enact", "tick"]), ...body(d, NOBODY, {}) }),
    () => ({
      when: "tick",
      every: d.int(1, 3),
      each: { name: "subject", find: type },
      ...body(d, bind(NOBODY, type, "subject"), {}),
    }),
    () => ({ when: d.pick(["arrive", "speak"]), ...body(d, SELF, {}) }),
    () => ({ when: d.pick(["act", "channel"]), ...body(d, SELF, { require: d.chance(30) }) }),
    () => ({
      when: "change",
      types: ["crate"],
      ...body(d, bind(NOBODY, "crate", "after"), { require: true, effects: false }),
    }),
  );
  return { kind: "rule.define_trigger", id: `rule_${d.int(1, 5)}`, ...hook };
}

/** Any kind of patch. `law` is the law in force, and `proposals` how many have been filed. */
export function randomPatch(d, law, proposals) {
  const paths = (prefix) => [...law.entries.keys()].filter((path) => path.startsWith(prefix)).sort();
  const param = () => {
    const path = d.pick(paths("params."));
    const { min, max, value } = law.entries.get(path);
    return { kind: "param.set", path, value: d.pick([min, max, value + 1, d.int(min, max)]) };
  };
  const { designation } = d.pick(law.space.anchors);
  const anchorClass = d.pick(["nexus", "cairn", "vantage", "hollow"]);
  const axis = d.pick(["x", "y", "z"]);
  const space = () =>
    d.pick([
      { op: "resize", axis, size: d.pick([24, 40, 63, 80]) },
      { op: "wrap", axis, wrap: d.chance(70) },
      { op: "reclassify", designation, class: anchorClass },
      { op: "destroy_anchor", designation },
      {
        op: "create_anchor",
        class: anchorClass,
        centre: { x: d.int(2, 20), y: d.int(2, 20), z: d.int(2, 20) },
      },
    ]);
  return d.either(
    () => randomVerb(d),
    () => randomVerb(d),
    () => randomTrigger(d),
    () => randomTrigger(d),
    param,
    () => ({ kind: "space.op", ...space() }),
    () => ({ kind: "text.set", path: `text.anchors.${designation}.name`, value: `Place ${d.int(1, 99)}` }),
    () => ({
      kind: "schema.extend_type",
      type: d.pick(["agent", "mark"]),
      fields: { [`extra_${d.int(1, 3)}`]: d.pick(Object.values(FIELDS)) },
    }),
    () => ({ kind: "tier.move", path: d.pick(paths("verbs.")), tier: d.int(1, 2) }),
    () => ({ kind: "revert", proposalId: d.int(1, proposals + 1) }),
  );
}

/** Changes, drops or swaps one part of a value, anywhere in it. */
export function mutate(d, value) {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (keys.length === 0 || d.chance(15)) {
    return d.pick([
      null,
      0,
      -1,
      1.5,
      2 ** 53,
      "",
      "self",
      "constructor",
      true,
      [],
      {},
      v("self"),
      v("tick"),
      [value],
      { x: 1, y: 2, z: 3 },
    ]);
  }
  const copy = isObject(value) ? { ...value } : [...value];
  const key = d.pick(keys);
  if (!d.chance(15)) copy[key] = mutate(d, copy[key]);
  else if (Array.isArray(copy)) copy.splice(Number(key), 1);
  else delete copy[key];
  return copy;
}
