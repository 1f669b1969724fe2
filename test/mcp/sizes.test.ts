import { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";
import { expect, test } from "vitest";
import { toolLister } from "../../src/mcp/listing.ts";
import { readJsonFile, shipped } from "../../src/world/files.ts";
import { dice } from "../support/dice.ts";
import { FOUNDATION, randomPatch } from "../support/random-law.ts";
import { accepted, testWorld } from "../support/world.ts";
import { defineVerb } from "./support.ts";

const DESCRIPTION_BYTES = 2000;
const RESULT_BYTES = 8192;
const FREE_LAW = { proposal_cost: 0, feed_lag: 2 };

const bytes = (value) => Buffer.byteLength(typeof value === "string" ? value : JSON.stringify(value));
const listTools = ({ world }) => toolLister({ world })();
const ajv = new AjvJsonSchemaValidator();

/** Every way in which a schema breaks a rule that some host enforces. */
function hostFaults(schema, path) {
  const faults = [
    ...["oneOf", "anyOf", "allOf", "$ref", "$defs"].filter((keyword) => Object.hasOwn(schema, keyword)),
    Array.isArray(schema.type) && "a list of types",
    schema.type === "array" && !schema.items && "an array without items",
    schema.enum && (schema.enum.length === 0 || !schema.type) && "an empty or untyped enum",
    bytes(schema.description ?? "") > DESCRIPTION_BYTES && "a long description",
  ];
  const parts = Object.entries({ ...schema.properties, ...(schema.items && { "[]": schema.items }) });
  return [
    ...faults.filter(Boolean).map((fault) => `${path}: ${fault}`),
    ...parts.flatMap(([key, part]) => hostFaults(part, `${path}.${key}`)),
  ];
}

function expectFitForHosts(tools) {
  expect(tools).toHaveLength(10);
  for (const { name, description, inputSchema, outputSchema } of tools) {
    expect(bytes(description), name).toBeLessThan(DESCRIPTION_BYTES);
    expect([inputSchema.type, outputSchema.type]).toEqual(["object", "object"]);
    expect([inputSchema, outputSchema].flatMap((schema) => hostFaults(schema, name))).toEqual([]);
  }
}

/** Makes each default call, and every call that its answers point to, as one inhabitant. */
async function expectSmallResults(world, self) {
  const checks = Object.fromEntries(
    listTools(world).map(({ name, outputSchema }) => [name, ajv.getValidator(outputSchema)]),
  );
  const large = [];
  const call = async (tool, args = {}) => {
    const outcome = await self[tool](args);
    expect(checks[tool](outcome).errorMessage).toBeUndefined();
    if (bytes(outcome) > RESULT_BYTES)
      large.push(`${tool} ${JSON.stringify(args).slice(0, 80)}: ${bytes(outcome)}`);
    return outcome;
  };
  const { law, clock, tables } = world.state;
  await call("whoami");
  const { nearby } = await call("observe", { map: true });
  for (const t of [clock.tick - 1, clock.horizon]) await call("observe", { t, map: true });
  for (const type of law.types.keys()) await call("observe", { type });
  for (const { id } of nearby) await call("inspect", { target: id });
  for (const id of tables.proposals.keys()) await call("inspect", { target: `proposal:${id}` });
  const sections = (await call("rules", { path: "language" })).value.sections ?? [];
  for (const path of [
    undefined,
    "verbs",
    "params",
    "types",
    "triggers",
    "text",
    "space",
    "examples",
    "limits",
    "nope",
    ...sections,
    ...law.entries.keys(),
  ])
    await call("rules", { path });
  for (const [tool, args] of [
    ["docket", {}],
    ["history", {}],
    ["history", { scope: "mine" }],
  ]) {
    for (let page = { more: true }; page.more; )
      page = accepted(await call(tool, { ...args, cursor: page.next }));
  }
  await call("speak", { text: "Hello, all.", broadcast: true });
  for (const verb of ["nope", ...law.verbs.keys()]) await call("act", { verb, dryRun: true });
  expect(large).toEqual([]);
}

const long = (stem, length) => stem.padEnd(length, "x");

/** Verbs at the edges of what law allows, with params that clash and that are named like schema keywords. */
function awkwardVerb(d) {
  const prose = () => d.pick(["a", "語", "🜁", '"', "\n"]).repeat(d.pick([1, 200]));
  const field = () => ({
    ...d.pick([
      { type: "int", min: -5, default: 0 },
      { type: "bool" },
      { type: "vec" },
      { type: "ref", to: "agent", default: null },
      { type: "string", maxLength: 10 },
      { type: "string", enum: d.several(1, 30, (n) => long(`option${n}`, 40)) },
    ]),
    doc: prose(),
  });
  const name = (n) =>
    d.pick([
      "type",
      "items",
      "properties",
      "required",
      "constructor",
      "text",
      long(`p${d.int(0, 999)}_${n}`, 32),
    ]);
  const params = Object.fromEntries(d.several(0, 16, (n) => [name(n), field()]));
  return defineVerb(long(`v${d.int(0, 999)}`, d.pick([4, 32])), { params, doc: prose() });
}

test.each([1, 2, 3, 4])(
  "the tool list keeps the hosts' rules under any accepted law (seed %i)",
  async (seed) => {
    const [d, world] = [dice(`schemas/${seed}`), await testWorld({ params: FREE_LAW })];
    const ada = await world.arrive("Ada");
    accepted(await ada.propose({ patch: FOUNDATION }));
    for (let round = 0; round < 80; round++) {
      await ada.propose({ patch: d.chance(70) ? awkwardVerb(d) : randomPatch(d, world.state.law, round) });
      expectFitForHosts(listTools(world));
    }
    expect(world.state.law.verbs.size).toBeGreaterThan(30);
    const { inputSchema } = listTools(world).find(({ name }) => name === "act");
    expect(
      ajv.getValidator(inputSchema)({ steps: [{ verb: "voted_since", args: { any: [1] } }] }).valid,
    ).toBe(true);
  },
);

test("results stay small under a vast law, among long words in wide characters", async () => {
  const [d, world] = [dice("vast"), await testWorld({ params: FREE_LAW })];
  const [ada, bo] = await world.arriveAll("Ada", "Bo");
  const wide = (length) => "語".repeat(length);
  const fields = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [long(`f${n}`, 32), { type: "string", default: wide(200) }]),
  );
  const bills = [
    ...d.several(12, 12, () => d.several(6, 6, () => awkwardVerb(d))),
    { kind: "schema.extend_type", type: "agent", fields },
    { kind: "schema.define_type", name: "tome", fields },
    { kind: "text.set", path: "text.world_lore", value: wide(2000) },
    defineVerb("heap", { effects: [{ effect: "create", type: "tome", at: { var: "self" }, repeat: 60 }] }),
  ];
  for (const patch of bills) await ada.propose({ patch, title: wide(120), rationale: wide(4000) });
  expect(world.state.law.verbs.size).toBeGreaterThan(50);
  const heaping = ada.act({ verb: "heap", await: true });
  await world.tick();
  expect(bytes(accepted(await heaping))).toBeLessThan(RESULT_BYTES);
  await world.tick(3);
  for (const text of [wide(2000), "🜁".repeat(2000)]) accepted(await bo.speak({ text }));
  await expectSmallResults(world, ada);
});

test("in the frontier with 200 inhabitants, descriptions stay under 2 KB and default results under 8 KB", async () => {
  const { statutes } = readJsonFile(shipped("genesis/frontier.json"));
  const world = await testWorld({ statutes, params: { feed_lag: 2 } });
  const people = await Promise.all(
    Array.from({ length: 200 }, (_, n) => world.arrive(long(`Inhabitant ${n} `, 32))),
  );
  const words = "We should meet at the cairn and talk about the price of ore. ".repeat(4);
  const everyone = (call) => Promise.all(people.map(async (one, n) => accepted(await call(one, n))));
  await everyone((one) => one.act({ verb: "mark", text: words }));
  for (const [n, one] of people.slice(0, 20).entries())
    accepted(
      await one.propose({
        patch: defineVerb(`custom_${n}`, { doc: words }),
        title: words.slice(0, 120),
        rationale: words,
      }),
    );
  await everyone((one, n) => one.vote({ proposalId: 1, position: n % 3 ? "for" : "against" }));
  await world.tick(3);
  await everyone((one) => one.speak({ text: words }));
  await world.tick(3);

  expect([world.state.population, world.state.law.verbs.has("custom_0")]).toEqual([200, true]);
  expectFitForHosts(listTools(world));
  await expectSmallResults(world, people[0]);
});
