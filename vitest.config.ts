import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/browser/**", "test/cluster/**", "test/package/**", "**/node_modules/**"],
    // Many tests wait on a child process or the disk, so a worker for each core leaves some idle.
    maxWorkers: Math.min(8, availableParallelism() + 1),
    // Generous, because speed is measured in the benchmarks and never asserted here.
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
