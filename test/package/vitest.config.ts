import { defineConfig } from "vitest/config";

/** These install Agora as its users do, so they need the npm registry, and nginx. */
export default defineConfig({
  test: { include: ["test/package/**/*.test.ts"], testTimeout: 600_000, hookTimeout: 600_000 },
});
