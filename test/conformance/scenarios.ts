/** The official runner against the built command. Its other scenarios need fixture tools. */
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { serve } from "../support/command.ts";
import { scratchFolder } from "../support/world.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const BOTH = ["tools-list", "resources-list", "dns-rebinding-protection"];
const SCENARIOS = {
  "2026-07-28": [
    ...BOTH,
    "server-stateless",
    "http-header-validation",
    "caching",
    "server-sse-multiple-streams",
    "input-required-result-unsupported-methods",
    "sep-2164-resource-not-found",
  ],
  "2025-11-25": [...BOTH, "server-initialize", "ping"],
};

beforeAll(() => {
  expect(
    Number.parseInt(process.versions.node, 10),
    "The runner needs Node 22 or later",
  ).toBeGreaterThanOrEqual(22);
});

const cases = Object.entries(SCENARIOS).flatMap(([version, names]) => names.map((name) => [version, name]));

test.each(cases)("%s %s", async (version, scenario) => {
  const { url } = await serve(scratchFolder());
  const { stdout } = await promisify(execFile)(process.execPath, [
    here("node_modules/.bin/conformance"),
    "server",
    ...["--url", `${url}/mcp`, "--spec-version", version, "--scenario", scenario],
    ...["--expected-failures", here("expected-failures.yml")],
  ]).catch((error) => expect.fail(error.stdout + error.stderr));
  // The runner also exits with 0 when it has skipped a scenario.
  expect(stdout).toMatch(/Passed: [1-9]/);
});
