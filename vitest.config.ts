import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/browser/**", "test/cluster/**", "test/package/**", "**/node_modules/**"],
    // Generous, because speed is measured in the benchmarks and never asserted here.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
