import { expect, test } from "vitest";
import { decayed } from "../../src/referee/decay.ts";
import { defeat, termsFor } from "../../src/referee/tally.ts";

const RULES = {
  voting_ticks_l2: 5,
  cooling_ticks_l1: 10,
  threshold_l2: 150,
  threshold_l1: 200,
  participation: 100,
};

test.each([
  // tier, for, against, abstain, eligible, why it fails
  [2, 5, 5, 0, 10, "Weight 5 was for and 5 against, and it needed 6 of those 10 to be for."],
  [2, 6, 5, 0, 11, null],
  [2, 1000, 999, 0, 2000, null],
  [2, 0, 0, 9, 9, "No weight was for it or against it."],
  [1, 2, 1, 0, 3, null],
  [1, 2000, 1000, 0, 3000, null],
  [
    1,
    1999,
    1000,
    0,
    3000,
    "Weight 1999 was for and 1000 against, and it needed 2000 of those 2999 to be for.",
  ],
  [1, 2, 1, 97, 100, null],
  [2, 100, 0, 0, 300, null],
  [2, 99, 0, 0, 300, "Weight 99 of 300 took part, and 100 had to."],
  [2, 1, 0, 99, 300, null],
  [2, 100, 0, 0, 301, "Weight 100 of 301 took part, and 101 had to."],
  [1, 0, 0, 0, 0, "No weight was for it or against it."],
])(
  "at Layer %i, %i for, %i against and %i abstaining of %i: %s",
  (tier, ayes, against, abstain, eligible, reason) => {
    expect(defeat({ for: ayes, against, abstain }, termsFor(RULES, tier, 0, eligible))).toBe(reason);
  },
);

test.each([
  [2_000_000, 10, 0, 2_000_000],
  [2_000_000, 10, 1, 1_980_000],
  [2_000_000, 10, 2, 1_960_200],
  [1_000_000, 500, 3, 125_000],
  [2_000_000, 10, 1_000_000_000, 0],
])("%i, losing %i thousandths in each of %i ticks, leaves %i", (value, permille, ticks, left) => {
  expect(decayed(value, permille, ticks)).toBe(left);
});
