import { defineConfig } from "vitest/config";

/** These drive the built page in Chromium. One file runs at a time, because each has a browser. */
export default defineConfig({
  test: {
    include: ["test/browser/**/*.test.ts"],
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
