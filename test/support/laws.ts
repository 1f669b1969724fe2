/** Small pieces of law that tests share. */
export const v = (path) => ({ var: path });

export const setParam = (name, value) => ({ kind: "param.set", path: `params.${name}`, value });
export const nameWorld = (value) => ({ kind: "text.set", path: "text.world_name", value });
export const revert = (proposalId) => ({ kind: "revert", proposalId });
export const verb = (name, definition = {}) => ({ kind: "action.define", name, ...definition });
export const trigger = (id, when, definition) => ({ kind: "rule.define_trigger", id, when, ...definition });
export const type = (name, fields = {}, more = {}) => ({ kind: "schema.define_type", name, fields, ...more });

/** Takes its actor anywhere for nothing, so that a test can set a scene in one tick. */
export const LEAP = verb("leap", {
  cost: 0,
  params: { to: { type: "vec" } },
  effects: [{ effect: "move", entity: v("self"), to: v("args.to") }],
});

/** The mining bill. `at` is where its veins surface. */
export const mining = (at = { vec: [{ random: [0, 63] }, { random: [0, 63] }, { random: [0, 63] }] }) => [
  type("vein", { ore: { type: "int", min: 0, default: 5 } }),
  { kind: "schema.extend_type", type: "agent", fields: { ore: { type: "int", min: 0 } } },
  trigger("veins_surface", "tick", {
    every: 10,
    let: [{ name: "veins", find: "vein", pick: "count" }],
    if: { "<": [v("veins"), 20] },
    effects: [{ effect: "create", type: "vein", at }],
  }),
  verb("mine", {
    doc: "Dig one ore from a vein beside you.",
    cost: 1,
    params: { vein: { type: "ref", to: "vein" } },
    require: [
      { that: { "<=": [{ distance: [v("self"), v("args.vein")] }, 1] }, else: "Stand next to the vein." },
    ],
    effects: [
      { effect: "transfer", field: "ore", from: v("args.vein"), to: v("self"), amount: 1 },
      { effect: "destroy", entity: v("args.vein"), if: { "==": [v("args.vein.ore"), 0] } },
    ],
  }),
];
