/** `agora-world`: a world for experiments, with no network and no wall clock. */
export type { LogRecord } from "../log/record.ts";
export type { Refusal } from "../referee/refusal.ts";
export type { PublicEvent } from "../view/public.ts";
export type { GenesisSpec } from "../world/genesis.ts";
export type { EventFilter, ForkOptions, LocalWorld, WorldOptions } from "./local-world.ts";
export { createWorld } from "./local-world.ts";
export { accepted, type Inhabitant, type Result, type ToolArguments, type ToolName } from "./tools.ts";
