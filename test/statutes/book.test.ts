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
