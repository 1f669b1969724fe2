import type { Suite } from "../row.ts";
import { stockSdk } from "./baselines.ts";
import { depthSuite } from "./depth.ts";
import { largeRegistry, longDocket } from "./governance.ts";
import { slowReads, streams } from "./spectators.ts";
import { toolSuites } from "./tools.ts";

export const HTTP_SUITES: readonly Suite[] = [
  stockSdk,
  ...toolSuites,
  depthSuite,
  longDocket,
  largeRegistry,
  streams,
  slowReads,
];
