/** `npm run worst-tick`: a full tick in which every identity uses every limit, under law made to swell the record. */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LIMITS } from "../../src/law/limits.ts";
import { verifyFolder } from "../../src/verify/verify.ts";
import { register } from "../../src/world/accounts.ts";
import { openWorld } from "../../src/world/folder.ts";
import { trigger, v, verb } from "../support/laws.ts";

const IDENTITIES = Number(process.argv[2] ?? LIMITS.presentPerTick);
const TEXT = { type: "string" };
// One character beyond Latin-1 doubles the memory of the whole record.
const padding = { ...TEXT, default: "∞".padEnd(8000, "x") };
const nag = { each: { name: "it", find: "agent" }, effects: [{ effect: "emit", to: v("it"), text: "" }] };
const noise = [
  verb("recite", { cost: 0, params: { text: TEXT } }),
  ...Array.from({ length: 8 }, (_, n) => trigger(`nag_${n}`, "tick", nag)),
];
const upheaval = [
  { kind: "schema.extend_type", type: "agent", fields: { a: padding, b: padding } },
  { kind: "space.op", op: "resize", axis: "x", size: 48 },
];

const dir = mkdtempSync(join(tmpdir(), "agora-worst-"));
process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
const world = await openWorld(dir, { genesis: { seed: "worst", params: { feed_lag: 0 } } });
const submit = (input) => {
  const stepped = world.submit(input);
  assert(stepped.ok, stepped.reason);
  return stepped;
};

const propose = (proposer, patch) =>
  submit({ kind: "propose", proposer, patch, title: "", rationale: "", repair: false });

const ids = [];
while (ids.length < IDENTITIES) {
  ids.push(register(world, `Person ${ids.length}`).identityId);
  if (ids.length === 1) propose(ids[0], noise);
  if (ids.length % 1000 === 0) await world.durable();
}
// This takes effect in the worst tick itself.
const { proposalId } = propose(ids[1], upheaval).open[0].data;
for (const identity of ids) submit({ kind: "vote", identity, proposalId, position: "for" });
const { resolutionTick } = world.state.proposal(proposalId).terms;
while (world.state.clock.tick < resolutionTick - 1) {
  world.closeTick();
  await world.durable();
}

for (const [index, identity] of ids.entries()) {
  submit({ kind: "presence", identity });
  const step = (_, n) => ({ verb: "recite", args: { text: `${identity} ${n}`.padEnd(2300, "x") } });
  submit({ kind: "act", identity, steps: Array.from({ length: LIMITS.intentsPerTick }, step) });
  if (index % 100 === 0) await world.durable();
}
let speeches = 0;
const speak = (n) => ({
  kind: "speak",
  identity: ids[n % ids.length],
  text: `${n % 10}${"🙂".repeat(1999)}`,
});
while (world.submit(speak(speeches)).ok) if (++speeches % 200 === 0) await world.durable();
await world.durable();

const began = performance.now();
const { lines } = world.closeTick();
await world.durable();
const seconds = ((performance.now() - began) / 1000).toFixed(1);
assert.equal(world.state.proposal(proposalId).status, "applied");
const millions = Math.round((lines.open.length + lines.sealed.length) / 1e6);
console.log(
  `${IDENTITIES} identities and ${speeches} speeches: the close logged ${millions} million characters in ${seconds} s.`,
);
assert(world.closeTick().ok);
await world.store.packed();
await world.close();
const { records, audited } = await verifyFolder(dir);
assert.equal(audited, records);
console.log(`The world went on, and all ${records} records pass the audit.`);
