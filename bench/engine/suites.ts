import type { Suite } from "../row.ts";

export const ENGINE_SUITES: readonly Suite[] = [];
