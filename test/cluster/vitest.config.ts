import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/cluster/*.test.ts"],
    testTimeout: 180_000,
    hookTimeout: 120_000,
    // Most of the time goes in waiting for leases to run out.
    maxWorkers: 3,
  },
});
