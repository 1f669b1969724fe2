import type { Suite } from "../row.ts";
import { stockSdk } from "./baselines.ts";
import { depthSuite, populationSuites } from "./depth.ts";
import { largeRegistry, longDocket } from "./governance.ts";
import { slowReads, streams } from "./spectators.ts";
import { toolSuites } from "./tools.ts";

export const HTTP_SUITES: readonly Suite[] = [
  stockSdk,
  ...toolSuites,
  depthSuite,
  ...populationSuites,
  longDocket,
  largeRegistry,
  streams,
  slowReads,
];
