/** Layer 0: bounds that no vote can move. `rules` publishes each with its reason. */

const TABLE = {
  billPatches: [32, "Patches in one bill."],
  billBytes: [65_536, "Bytes of JSON in one patch or bill."],
  registryBytes: [2_097_152, "Bytes of JSON in the whole registry."],
  effects: [16, "Effects in one verb or trigger."],
  expressionDepth: [32, "Levels of nesting in one expression."],
  stringLength: [8_000, "Characters in any text that law holds or computes."],
  fieldsPerType: [128, "Fields of one type."],
  entityCharacters: [
    16_384,
    "Characters of JSON in one type's defaults, and that a write may grow one entity's fields to.",
  ],
  axisSize: [4_096, "Cells along one axis."],
  anchors: [512, "Anchors in the lattice."],
  voteSeconds: [604_800, "Seconds that a vote may last (7 days)."],
  entitiesPerCell: [64, "Entities in one cell."],
  entitiesPerType: [500_000, "Entities of one type."],
  entities: [1_000_000, "Entities in the world, bodies apart."],
  creationsPerTick: [50_000, "Entities created in one tick by acts, and as many again by triggers."],
  presentPerTick: [
    20_000,
    "Places in one tick. Whoever was present in the last keeps one. Those without may read, propose and vote.",
  ],
  intentsPerTick: [16, "Intents from one identity in one tick, free and cancelled ones included."],
  queuedCharacters: [40_000, "Characters of JSON in the intents that one identity has queued."],
  fuelPerInvocation: [100_000, "Fuel for one act, or one run of a trigger, with its hooks and guards."],
  fuelPerTrigger: [2_000_000, "Fuel for all the runs of one trigger in one tick."],
  triggerFuelPerTick: [8_000_000, "Fuel for all triggers in one tick, shared fairly among them."],
  actFuelPerTick: [40_000_000, "Fuel for all acts in one tick, shared fairly among their actors."],
  bytesPerTick: [
    64_000_000,
    "Bytes that one tick logs for acts, shared fairly among those present, and as many again for triggers.",
  ],
  upkeepBytesPerTick: [
    16_000_000,
    "Bytes that one tick logs for each of income, standing and the docket's kinds of result. Income stops there, and the others wait.",
  ],
  amendmentsTriedPerTick: [
    32,
    "Passed proposals that one tick tries to apply, and unratified laws that it undoes.",
  ],
  resultsPerTick: [256, "Proposals that one tick declares failed or ratified. The rest wait their turn."],
  provisionalLaws: [512, "Only this many of a world's first proposals can apply without a vote."],
  sweptPerTick: [4_096, "Entities that one tick removes, updates or relocates after a change of law."],
  repairEveryTicks: [100, "Ticks between one identity's free repairs."],
  ratificationTicks: [10, "The least ticks for which a provisional law is put to the vote."],
  recentlyPresentTicks: [100, "Ticks after its last presence that an identity's weight is still eligible."],
  titleLength: [120, "Characters in a proposal's title."],
  rationaleLength: [4_000, "Characters in a proposal's rationale."],
  trialSteps: [64, "Steps in one `trial`."],
  trialTicks: [200, "Ticks in one `trial`."],
  trialFuel: [2_000_000, "Fuel for one whole `trial`."],
} as const;

export const LIMITS = Object.fromEntries(Object.entries(TABLE).map(([name, [value]]) => [name, value])) as {
  readonly [Name in keyof typeof TABLE]: number;
};

export function describeLimits(): Record<string, { value: number; doc: string }> {
  return Object.fromEntries(Object.entries(TABLE).map(([name, [value, doc]]) => [name, { value, doc }]));
}
