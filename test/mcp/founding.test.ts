/** What inhabitants need to be told, if they are to legislate together. */
import { expect, test } from "vitest";
import { LIMITS } from "../../src/law/limits.ts";
import { callTool, findTool } from "../../src/mcp/call.ts";
import { Ticker } from "../../src/world/ticker.ts";
import { type, v, verb } from "../support/laws.ts";
import { MIDDLE, scene, shifted } from "../support/scene.ts";
import { accepted, testWorld } from "../support/world.ts";

const says = (text) => ({ effect: "emit", text });
const speeches = (count) => Array.from({ length: count }, (_, n) => says(`Line ${n}. `.repeat(25)));

test("a clock that runs faster than the law says is named by whoami and by rules", async () => {
  const { world, arrive } = await testWorld();
  const { sessionToken } = await arrive("Ada");
  const told = async (tickMs) => {
    const service = { world, ticker: new Ticker(world, { tickMs }) };
    const call = (tool, args) => callTool(service, findTool(service, tool), { ...args, sessionToken }, {});
    const { briefing } = await call("whoami");
    const notes = await Promise.all(["params.tick_seconds", "verbs"].map((path) => call("rules", { path })));
    return [briefing.match(/This server.*?says\./)?.[0], ...notes.map(({ note }) => note)];
  };
  const fast = "This server's ticks last 12 seconds, whatever tick_seconds says.";
  expect(await told(12_000)).toEqual([fast, fast, undefined]);
  expect(await told(60_000)).toEqual([undefined, undefined, undefined]);
});

test("a replacement's rendering ends with the lines that it changes", async () => {
  const { enact } = await scene(["Ada"]);
  await enact(verb("chant", { effects: [says("a"), says("b"), says("c")] }));
  const { rendering } = await enact(verb("chant", { effects: [says("a"), says("b"), says("d")] }));
  const changes = rendering.split("\n").filter((line) => /^ +(Dropped|Added)/.test(line));
  expect(changes).toEqual([expect.stringMatching(/Dropped: .*"c"/), expect.stringMatching(/Added: .*"d"/)]);
});

test("a long bill is shown whole while the docket is short, and otherwise says where the rest is", async () => {
  const { arrive } = await testWorld({ params: { quorum_floor: 1, proposal_cost: 0 } });
  const ada = await arrive("Ada");
  const patch = verb("orate", { effects: speeches(LIMITS.effects) });
  const { rendering } = accepted(await ada.propose({ patch, dryRun: true }));
  expect(rendering).toContain("Line 15.");
  const { proposalId } = accepted(await ada.propose({ patch }));
  const shown = async () =>
    (await ada.docket()).pending.find((one) => one.proposalId === proposalId).rendering;
  expect(rendering.length).toBeGreaterThan(3000);
  expect(await shown()).toBe(rendering);
  for (const name of ["a", "b"]) accepted(await ada.propose({ patch: type(name) }));
  expect(await shown()).toMatch(
    new RegExp(`… \\[cut: inspect proposal:${proposalId} with path "rendering"\\]$`),
  );
});

test("a stand-in can go by a name that law's own names could not spell", async () => {
  const { people } = await scene(["Ada"]);
  const steps = [
    { do: "agent", name: "mason", called: "Mason the First" },
    { do: "expect", that: v("mason.name"), is: "Mason the First" },
  ];
  expect(accepted(await people[0].propose({ patch: type("a"), trial: { steps } })).trial.passed).toBe(true);
});

test("the rule of every event can be read in rules, and the Record can be read without the routine", async () => {
  const { world, people } = await scene(["Ada"], { feed_lag: 0 });
  const [ada] = people;
  accepted(await ada.speak({ text: "Hello." }));
  await world.tick(2);
  const paths = new Set((await ada.history({ limit: 200 })).events.map(({ rule }) => rule));
  expect(paths).toContain("constitution.governance");
  for (const path of paths) accepted(await ada.rules({ path }));
  const enacted = (await ada.observe()).record.at(-1);
  expect([enacted.type, Object.keys(enacted.data).includes("diff")]).toEqual(["proposal.enacted", false]);
  const news = (await ada.history({ record: true })).events.map((event) => event.type);
  expect(news).toEqual(["world.created", "identity.arrived", "proposal.filed", "proposal.enacted"]);
});

test("an awaited act of several steps gives the changes of them all", async () => {
  const { world, people } = await scene(["Ada"]);
  const cells = [MIDDLE, shifted(MIDDLE, 1)];
  const acting = people[0].act({ steps: cells.map((to) => ({ verb: "leap", args: { to } })), await: true });
  await world.tick();
  expect((await acting).changes.map(({ position }) => position)).toEqual(cells);
});

test("a recovery's receipt says that the other codes still work", async () => {
  const world = await testWorld();
  const { grant } = await world.arrive("Ada");
  const recovered = await world.call("whoami", { intent: "recover", recoveryCode: grant.recoveryCodes[0] });
  expect(recovered.operatorReceipt).toContain("unused recovery codes of the first receipt still work");
  expect(grant.operatorReceipt).not.toContain("first receipt");
});
