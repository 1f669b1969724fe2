import type { Suite } from "../row.ts";
import { library } from "./library.ts";
import { depth, logs } from "./logs.ts";
import { memory } from "./memory.ts";
import { burdens, crowding, ticks } from "./ticks.ts";

export const ENGINE_SUITES: readonly Suite[] = [ticks, crowding, burdens, logs, depth, memory, library];
