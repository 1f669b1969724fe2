import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BUGS } from "./bugs.ts";
import { simulate } from "./life.ts";
import { ROOT } from "./planted.ts";

test("a short simulation agrees with the model through votes, restarts and failed commits", async () => {
  expect(Object.keys(await simulate(1, 6000))).toEqual(
    expect.arrayContaining([
      "commits lost",
      "commits unanswered",
      "restarts",
      "proposal.enacted",
      "proposal.failed",
      "proposal.ratified",
      "refused over_budget",
    ]),
  );
});

test("a seed gives the same life every time", async () => {
  expect(await simulate(2, 500)).toEqual(await simulate(2, 500));
});

test.each(BUGS)("the source has one place to plant this: %s", (_bug, file, right) => {
  expect(readFileSync(join(ROOT, "src", file), "utf8").split(right)).toHaveLength(2);
});
