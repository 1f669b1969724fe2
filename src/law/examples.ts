/** Whole bills that `rules` offers as models. Each passes the checker in a new world. */
import type { JsonObject } from "../log/json.ts";

const read = (path: string) => ({ var: path });
const self = read("self");
const beside = (path: string) => ({ "<=": [{ distance: [self, read(path)] }, 1] });

export const EXAMPLES = {
  first_steps: {
    shows: "Naming the world and setting a param. An anchor's name is at text.anchors.<designation>.name.",
    patch: [
      { kind: "text.set", path: "text.world_name", value: "Firstlight" },
      { kind: "param.set", path: "params.perception_radius", value: 10 },
    ],
  },
  orchard: {
    shows:
      "A type, a field on agents, a new param, a tick trigger with `each`, a ref argument, and `transfer`.",
    patch: [
      { kind: "schema.define_type", name: "tree", fields: { apples: { type: "int", min: 0, max: 5 } } },
      { kind: "schema.extend_type", type: "agent", fields: { apples: { type: "int", min: 0 } } },
      { kind: "text.set", path: "text.types.tree", value: "a tree with {apples} apples" },
      { kind: "param.set", path: "params.ripen_ticks", value: 5, define: { min: 1, max: 100 } },
      {
        kind: "action.define",
        name: "plant",
        doc: "Plant a tree where you stand.",
        cost: 2,
        let: [{ name: "crowd", find: "tree", near: self, within: 2, pick: "count" }],
        require: [{ that: { "==": [read("crowd"), 0] }, else: "Another tree is too near." }],
        effects: [{ effect: "create", type: "tree", at: self }],
      },
      {
        kind: "rule.define_trigger",
        id: "apples_ripen",
        when: "tick",
        every: read("params.ripen_ticks"),
        each: { name: "tree", find: "tree", where: { "<": [read("it.apples"), 5] } },
        effects: [
          {
            effect: "set_field",
            entity: read("tree"),
            field: "apples",
            value: { "+": [read("tree.apples"), 1] },
          },
        ],
      },
      {
        kind: "action.define",
        name: "pluck",
        params: { tree: { type: "ref", to: "tree" }, count: { type: "int", min: 1, default: 1 } },
        require: [{ that: beside("args.tree"), else: "Stand next to the tree." }],
        effects: [
          {
            effect: "transfer",
            field: "apples",
            from: read("args.tree"),
            to: self,
            amount: read("args.count"),
          },
        ],
      },
    ],
  },
  riddle: {
    shows: "A placeless entity that holds currency, a veiled field, `as`, `reveal` and `emit`.",
    patch: [
      {
        kind: "schema.define_type",
        name: "riddle",
        fields: {
          clue: { type: "string", maxLength: 200 },
          solution: { type: "string", maxLength: 40, visibility: "veiled" },
          currency: { type: "int", min: 0 },
        },
      },
      {
        kind: "action.define",
        name: "pose",
        params: {
          clue: { type: "string", maxLength: 200 },
          solution: { type: "string", maxLength: 40 },
          prize: { type: "int", min: 1 },
        },
        effects: [
          {
            effect: "create",
            type: "riddle",
            fields: { clue: read("args.clue"), solution: read("args.solution") },
            as: "posed",
          },
          {
            effect: "transfer",
            field: "currency",
            from: self,
            to: read("posed"),
            amount: read("args.prize"),
          },
        ],
      },
      {
        kind: "action.define",
        name: "solve",
        params: { riddle: { type: "ref", to: "riddle" }, guess: { type: "string", maxLength: 40 } },
        let: [{ name: "riddle", value: read("args.riddle") }],
        require: [
          { that: { ">": [read("riddle.currency"), 0] }, else: "It has been solved." },
          { that: { "==": [read("args.guess"), read("riddle.solution")] }, else: "Wrong." },
        ],
        effects: [
          {
            effect: "transfer",
            field: "currency",
            from: read("riddle"),
            to: self,
            amount: read("riddle.currency"),
          },
          { effect: "reveal", entity: read("riddle"), field: "solution" },
          { effect: "emit", text: { cat: [read("self.name"), " solved: ", read("riddle.clue")] } },
        ],
      },
    ],
  },
  sanctuary: {
    shows:
      "A `change` guard, which binds every verb and trigger, even later ones: nothing is created in a hollow.",
    patch: {
      kind: "rule.define_trigger",
      id: "hollows_stay_empty",
      when: "change",
      if: { and: [{ "==": [read("before"), null] }, { exists: read("after.anchor") }] },
      require: [
        { that: { "!=": [read("after.anchor.class"), "hollow"] }, else: "Nothing may be made in a hollow." },
      ],
    },
  },
  crier: {
    shows: "A channel, and an effect with `each` and `limit`.",
    patch: {
      kind: "rule.define_trigger",
      id: "crier",
      when: "channel",
      if: { "==": [read("channel"), "elders"] },
      require: [{ that: { ">=": [read("self.tenure"), 10] }, else: "Only elders may post here." }],
      effects: [
        {
          effect: "emit",
          each: { find: "agent", where: { ">=": [read("it.tenure"), 10] }, limit: 100 },
          to: read("it"),
          text: { cat: [read("self.name"), ": ", read("text")] },
        },
      ],
    },
  },
} satisfies JsonObject;
