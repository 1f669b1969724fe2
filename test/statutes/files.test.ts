import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { shipped } from "../../src/world/files.ts";
import { loadGenesis } from "../../src/world/genesis.ts";
import { agora } from "../support/command.ts";
import { scratchFolder } from "../support/world.ts";
import { lawOf } from "./book.ts";

/** Text is written as it is, and anything else as JSON. */
function folderOf(files) {
  const dir = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  return dir;
}

const asWindowsSaves = (value) => `\ufeff${JSON.stringify(value, null, 2).replaceAll("\n", "\r\n")}\r\n`;
const docs = readFileSync(shipped("docs/statutes.md"), "utf8");
const [BILL, ABOUT, GENESIS] = [...docs.matchAll(/```json\r?\n(.*?)```/gs)].map(([, json]) =>
  JSON.parse(json),
);
const OWN = { "tribute.json": BILL, "about/tribute.json": ABOUT };

describe("a genesis file", () => {
  const load = (files) => lawOf(join(folderOf(files), "world.json"));

  test("brings in statutes by name or path, with what they require, and sets their params", () => {
    const law = load({ "world.json": GENESIS, ...OWN });
    const verbs = ["employ", "build", "claim", "mine", "offer_tribute", "strike"];
    expect(verbs.map((verb) => law.verbs.has(verb))).toEqual([true, true, true, true, true, false]);
    expect(law.entries.get("params.vein_max")).toMatchObject({ value: 1000, max: 10000, tier: 2 });
    expect([law.params.feed_lag, law.params.tick_seconds]).toEqual([5, 60]);
  });

  test("gives the same registry with a byte-order mark and CRLF", () => {
    const files = { "world.json": GENESIS, ...OWN };
    const saved = Object.fromEntries(
      Object.entries(files).map(([name, json]) => [name, asWindowsSaves(json)]),
    );
    expect(load(saved).entries).toEqual(load(files).entries);
  });

  test("gives the same lattice however its seed's accents were saved", () => {
    expect(lawOf({ seed: "cafe\u0301" }).entries).toEqual(lawOf({ seed: "caf\u00e9" }).entries);
  });

  test("has the last word over a statute that sets a param", () => {
    const lag = { kind: "param.set", path: "params.feed_lag", value: 7 };
    const lagOf = (params) =>
      load({ "world.json": { statutes: ["lag.json"], params }, "lag.json": lag }).params.feed_lag;
    expect([lagOf({}), lagOf({ feed_lag: 3 })]).toEqual([7, 3]);
  });

  test.each([
    ['{\r\n  "seed": "a",\r\n}', /world\.json:3:1: this is not JSON \(property name expected\)/],
    [{ statute: [] }, /world\.json: \$\.statute: .*Did you mean `statutes`/],
    [{ statutes: ["minning"] }, /world\.json: There is no statute "minning"/],
    [{ params: { vein_max: 5 } }, /world\.json: params\.vein_max: Unknown param/],
    [{ statutes: ["mining"], params: { vein_mx: 5 } }, /world\.json: params\.vein_mx: .*`vein_max`/],
    [{ statutes: ["mining"], params: { vein_max: -1 } }, /world\.json: params\.vein_max: .*at least 0/],
    [{ params: { feed_lag: 1.5 } }, /world\.json: \$\.params\.feed_lag: Expected a whole number/],
    [{ extends: "base.json" }, /base\.json: params\.feed_lag: .*at most 1000/],
    [{ extends: "" }, /world\.json: There is no preset ""/],
    [{ extends: "world.json" }, /world\.json extends itself/],
    [{ params: { tick_seconds: 3600, cooling_ticks_l1: 500 } }, /world\.json: .*vote/],
    [{ statutes: ["tribute.json"] }, /tribute\.json: \$\[1\]\.effects\[0\]/],
    [{ statutes: ["hen.json"] }, /hen\.json requires .*egg\.json requires .*hen\.json, in a circle/],
  ])("that is faulty (%j) names the file at fault", (world, message) => {
    const circle = {
      "about/hen.json": { requires: ["egg.json"] },
      "about/egg.json": { requires: ["hen.json"] },
    };
    const others = {
      "base.json": { params: { feed_lag: 5000 } },
      "tribute.json": BILL,
      "hen.json": [],
      "egg.json": [],
    };
    expect(() => load({ "world.json": world, ...others, ...circle })).toThrow(message);
  });

  test("`sandbox` is the empty world with five-second ticks and no lag", () => {
    const [empty, sandbox] = ["agora", "sandbox"].map((name) => loadGenesis(name, "seed"));
    const changed = [...sandbox].filter(([path, row]) => row.value !== empty.get(path).value);
    expect(changed.map(([path, { value }]) => [path, value])).toEqual([
      ["params.feed_lag", 0],
      ["params.tick_seconds", 5],
    ]);
  });
});

describe("agora law", () => {
  const law = (files, ...args) => agora(["law", ...args], { cwd: folderOf(files) });

  test("checks, tests and shows a law file, finding what it requires beside it", async () => {
    const files = { "tribute.json": asWindowsSaves(BILL), "about/tribute.json": asWindowsSaves(ABOUT) };
    const [checked, tested, shown] = await Promise.all(
      ["check", "test", "show"].map((command) => law(files, command, "tribute.json")),
    );
    expect(checked).toEqual({ code: 0, stdout: "tribute.json: valid, at Layer 2.\n", stderr: "" });
    expect(tested).toEqual({ code: 0, stdout: "tribute.json: 1 of 1 scenarios passed.\n", stderr: "" });
    expect(shown.stdout).toMatch(
      /^Tribute \(Layer 2\)\n.*\nDefine the verb offer_tribute, which costs 1:\n/s,
    );
  });

  test("reports every faulty file with the position of its fault, and goes on to the next", async () => {
    const files = { ...OWN, "cut.json": '[\n  {"kind": ]', "slip.json": [{ kind: "param.sett" }] };
    const { code, stdout } = await law(files, "check", "cut.json", "slip.json", "gone.json", "tribute.json");
    expect([code, ...stdout.trimEnd().split("\n")]).toEqual([
      1,
      "cut.json:2:12: this is not JSON (value expected).",
      'slip.json:3:13: $[0].kind: Unknown kind "param.sett". Did you mean `param.set`?',
      "gone.json: there is no such file",
      "tribute.json: valid, at Layer 2.",
    ]);
  });

  test("fails on a scenario that disappoints or is faulty, and on none at all", async () => {
    const scenarios = [
      { title: "Sums", steps: [{ do: "expect", that: { "+": [1, 1] }, is: 3 }] },
      { steps: [{}] },
    ];
    const files = { ...OWN, "about/tribute.json": { ...ABOUT, scenarios } };
    const [plain, json, bare] = await Promise.all([
      law(files, "test", "tribute.json"),
      law(files, "test", "--json", "tribute.json"),
      law({ ...OWN, "about/tribute.json": { requires: ["mining"] } }, "test", "tribute.json"),
    ]);
    expect([plain.code, json.code, bare.code]).toEqual([1, 1, 1]);
    expect(plain.stdout.trimEnd().split("\n")).toEqual([
      `${join("about", "tribute.json")}: $.scenarios[0] failed: Sums`,
      "  steps[0]: (1 + 1) is 2, but was expected to be 3.",
      expect.stringMatching(/tribute\.json:\d+:9: \$\.scenarios\[1\]\.steps\[0\]\.do: `do` is missing/),
      "tribute.json: 0 of 2 scenarios passed.",
    ]);
    expect(JSON.parse(json.stdout)).toMatchObject({
      ok: false,
      files: [{ file: "tribute.json", ok: false, scenarios: [{ passed: false }, { ok: false }] }],
    });
    expect(bare.stdout).toContain("there are no scenarios to play.");
  });
});
