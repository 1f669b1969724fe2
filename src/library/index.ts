/** `agora-world`: a world for experiments, with no network and no wall clock. */
export { createWorld, type LocalWorld, type LocalWorldOptions, type ToolName } from "./local-world.ts";
