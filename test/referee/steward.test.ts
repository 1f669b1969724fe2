import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nameWorld } from "../support/laws.ts";
import { accepted, scratchFolder, testWorld } from "../support/world.ts";

async function stewarded(population) {
  const dir = scratchFolder();
  const world = await testWorld({ dir });
  const sessionToken = readFileSync(join(dir, "steward.token"), "utf8").trim();
  const people = await world.arriveAll(...Array.from({ length: population }, (_, n) => `Person ${n}`));
  const steward = (tool, args) => world.call(tool, { ...args, sessionToken });
  return {
    world,
    people,
    steward,
    order: (name, text = "because") => steward("speak", { [name]: true, text }),
  };
}

test("a halt freezes ticks and refuses acts, while speech, proposals and ballots go on", async () => {
  const { world, people, order } = await stewarded(4);
  const [ada, bo] = people;
  const queued = await ada.act({ verb: "wait" });
  expect((await ada.speak({ halt: true, text: "stop" })).code).toBe("not_steward");
  expect((await order("halt", "")).code).toBe("bad_arguments");
  accepted(await order("halt", "A leak"));
  expect(world.world.closeTick()).toMatchObject({ code: "halted" });
  expect((await ada.act({ verb: "wait" })).reason).toMatch(/halted the world: "A leak"/);
  accepted(await ada.speak({ text: "still here" }));
  accepted(await ada.propose({ patch: nameWorld("Still") }));
  accepted(await bo.vote({ proposalId: 1, position: "for" }));
  expect(await bo.observe()).toMatchObject({
    heard: [{ text: "still here" }],
    narration: expect.stringContaining('halted the world: "A leak"'),
  });
  accepted(await order("lift"));
  await world.tick();
  expect((await ada.inspect({ target: queued.intentId })).fields.status).toBe("done");
  expect((await bo.history({ actor: "steward" })).events.map(({ type }) => type)).toEqual([
    "steward.halt",
    "steward.lift",
  ]);
});

test("speech is renewed while a halt lasts", async () => {
  const { world, people, order } = await stewarded(1);
  await order("halt");
  for (let count = 0; count < 20; count++) accepted(await people[0].speak({ text: "let us out" }));
  expect((await people[0].speak({ text: "please" })).code).toBe("too_much_speech");
  accepted(world.world.submit({ kind: "recess" }));
  accepted(await people[0].speak({ text: "please" }));
});

test.each([
  // Identities; then whether the Steward may give a notice, propose, and halt twice without a postmortem.
  [3, true, true, true],
  [4, false, true, true],
  [9, false, true, true],
  [10, false, false, true],
  [19, false, false, true],
  [20, false, false, false],
])(
  "with %i identities the Steward's powers are: notice %s, propose %s, halt again %s",
  async (population, ...powers) => {
    const { steward, order } = await stewarded(population);
    const notice = await order("bootstrap");
    const proposal = await steward("propose", { patch: nameWorld("Mine") });
    await order("halt");
    await order("lift");
    const again = await order("halt");
    expect([notice.ok, proposal.ok, again.ok]).toEqual(powers);
    if (proposal.ok) expect(proposal).toMatchObject({ status: "docketed", provisional: false });
    if (!again.ok) expect([(await order("postmortem")).ok, (await order("halt")).ok]).toEqual([true, true]);
  },
);

test("the Steward has no body, no ballot and no voice in the lattice", async () => {
  const { steward } = await stewarded(4);
  const tried = [
    steward("act", { verb: "wait" }),
    steward("observe", {}),
    steward("vote", { proposalId: 1, position: "for" }),
    steward("speak", { text: "hello" }),
  ];
  expect((await Promise.all(tried)).map(({ code }) => code)).toEqual([
    "no_body",
    "no_body",
    "no_body",
    "bad_arguments",
  ]);
});
