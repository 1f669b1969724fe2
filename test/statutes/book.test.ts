import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { placeholdersOf } from "../../src/law/text.ts";
import { runScenario, showLine } from "../../src/referee/scenario/run.ts";
import { shipped } from "../../src/world/files.ts";
import { connect } from "../support/client.ts";
import { agora, serve } from "../support/command.ts";
import { accepted, scratchFolder } from "../support/world.ts";
import { lawOf, NAMES, STATUTES } from "./book.ts";

const FILES = readdirSync(shipped("registry/statutes")).filter((file) => file.endsWith(".json"));

test("the frontier has every statute, and the default genesis has none", () => {
  expect(NAMES.map((name) => `${name}.json`).sort()).toEqual(FILES);
  expect([...lawOf("agora").verbs.keys()]).toEqual(["mark", "move", "wait"]);
});

test("`agora law test registry/statutes/*.json` passes", async () => {
  const files = FILES.map((file) => `registry/statutes/${file}`);
  const { code, stdout } = await agora(["law", "test", ...files], { cwd: shipped("") });
  const counts = files.map((file) => STATUTES.find(({ path }) => path === shipped(file)).scenarios.length);
  expect(stdout).toBe(
    files.map((file, at) => `${file}: ${counts[at]} of ${counts[at]} scenarios passed.\n`).join(""),
  );
  expect(code).toBe(0);
});

describe.each(STATUTES)("$name", ({ patch, scenarios }) => {
  test("documents all that it defines, explains each refusal, and describes each type by its own fields", () => {
    for (const { kind, doc, params, fields, require = [], effects = [], name } of patch) {
      if (kind !== "text.set" && kind !== "schema.extend_type") expect(doc).toMatch(/\.$/);
      for (const field of Object.values({ ...params, ...fields })) expect(field.doc).toMatch(/\.$/);
      for (const rule of [...require, ...effects.flatMap((effect) => effect.require ?? [])])
        expect(rule).toHaveProperty("else");
      if (kind !== "schema.define_type") continue;
      const { value } = patch.find(({ path }) => path === `text.types.${name}`);
      expect(["owner", ...Object.keys(fields)]).toEqual(expect.arrayContaining(placeholdersOf(value)));
    }
  });

  test("passes its scenarios among all the others", () => {
    const frontier = lawOf({ extends: "frontier", params: { vein_max: 0, beast_max: 0 } });
    const lines = scenarios.flatMap((scenario) => runScenario(frontier, scenario, "$").lines);
    expect(lines.filter(({ ok }) => !ok).map(showLine)).toEqual([]);
  });
});

test("each statute passes a real vote over MCP, at Layer 2, as its file stands", async () => {
  const { url } = await serve(scratchFolder(), "--lockstep", "--no-rate-limit", "--tick-ms", "600000");
  const people = [];
  for (const name of ["Ada", "Bo", "Cy", "Di"]) {
    const { sessionToken } = await (await connect(url)).call("whoami", { intent: "register", name });
    people.push((await connect(url, { token: sessionToken })).call);
  }
  const [ada] = people;
  for (const [index, { patch, title, doc }] of STATUTES.entries()) {
    const filed = accepted(await people[index % people.length]("propose", { patch, title, rationale: doc }));
    const { proposalId, resolutionTick } = filed;
    expect(filed).toMatchObject({ status: "docketed", tier: 2 });
    for (const call of people) accepted(await call("vote", { proposalId, position: "for" }));
    for (let { tick } = await ada("whoami"); tick < resolutionTick; tick++) {
      for (const call of people) await call("whoami");
      for (const call of people) accepted(await call("act", { done: true }));
    }
    const { fields } = await ada("inspect", { target: `proposal:${proposalId}`, path: "status" });
    expect(fields, title).toEqual({ status: "applied" });
  }
  expect((await ada("rules")).version).toBe(STATUTES.length);
  accepted(await ada("act", { verb: "employ", name: "Tik" }));
});

describe("together", () => {
  const v = (path) => ({ var: path });
  const act = (by, verb, args = {}, more = {}) => ({ do: "act", by, verb, args, ...more });
  const bind = (name, find, where) => ({ do: "let", let: [{ name, find, where, pick: "first" }] });
  const anchor = (name) => bind(name, "anchor", { "==": [v("it.class"), name] });
  const failures = (...steps) =>
    runScenario(lawOf("frontier"), { steps }, "$")
      .lines.filter(({ ok }) => !ok)
      .map(showLine);

  test("a claim keeps out a teleport, which then costs nothing, until its holder grants entry", () => {
    expect(
      failures(
        anchor("cairn"),
        { do: "agent", name: "ada", at: v("cairn") },
        { do: "agent", name: "bob" },
        act("ada", "claim"),
        bind("home", "plot"),
        act("bob", "teleport", { anchor: v("cairn") }, { fails: "has not granted `enter`" }),
        { do: "expect", that: v("bob.currency"), is: 27 },
        act("ada", "grant", { plot: v("home"), to: "bob", enter: true }),
        act("bob", "teleport", { anchor: v("cairn") }),
      ),
    ).toEqual([]);
  });

  test("a holder's coded door lets a stranger in, and a stranger's own machine does not", () => {
    const cell = (x, y = 3) => ({ x, y, z: 3 });
    const door = (by, at) => [
      act(by, "install", { name: "door", at }),
      bind(`${by}_door`, "machine", { "==": [v("it.owner"), v(by)] }),
      act(by, "program", { machine: v(`${by}_door`), option: "word", hidden: true, carry: cell(2) }),
      act("bob", "use", { machine: v(`${by}_door`) }),
    ];
    const answer = (by, more) => act("bob", "answer", { machine: v(`${by}_door`), option: "word" }, more);
    expect(
      failures(
        { do: "agent", name: "ada", at: cell(3) },
        { do: "agent", name: "bob", at: cell(6) },
        act("ada", "claim"),
        ...door("bob", cell(6, 4)),
        answer("bob", { fails: "has not granted `enter`" }),
        { do: "agent", name: "ada", at: cell(4) },
        ...door("ada", cell(5)),
        answer("ada"),
        { do: "expect", that: v("bob.position"), is: cell(2) },
      ),
    ).toEqual([]);
  });
});
