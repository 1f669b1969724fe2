import { defineConfig } from "vitest/config";

export default defineConfig({ test: { include: ["test/conformance/scenarios.ts"], testTimeout: 120_000 } });
