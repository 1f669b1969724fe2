/** A short history with all that a reader of the log must meet: votes, voted law, a revert, a segment and a sealed tail. */
import { accepted } from "../../src/library/index.ts";
import { mining, nameWorld, revert } from "../support/laws.ts";

export const PARAMS = {
  feed_lag: 3,
  voting_ticks_l2: 1,
  cooling_ticks_l1: 2,
  founding_grant: 100,
  witness_tenure_min: 2,
  drift_max: 2,
};

/** Words that would break a frame, a picture or a line, if they were not kept as text. */
export const WORDS = 'naïve 🙂 </title><script>&"\n\ndata: forged';
export const SECRET = "said under seal";

/** `local` is a library world or a test world. It ends in tick 136, with the horizon at 132. */
export async function liveStory(local) {
  const { state } = local.world;
  const people = [];
  for (const name of ["Ada", "Bo", "Cy", "Di"]) {
    const grant = accepted(await local.call("whoami", { intent: "register", name }));
    const call = async (tool, args = {}) =>
      accepted(await local.call(tool, { ...args, sessionToken: grant.sessionToken }));
    people.push({ id: grant.identityId, grant, call });
  }
  const [ada, bo, cy] = people;
  const attend = () => Promise.all(people.map(({ call }) => call("whoami")));
  async function decide(patch, title, positions = ["for", "for", "for", "against"]) {
    const { proposalId, resolutionTick } = await ada.call("propose", { patch, title });
    for (const [index, { call }] of people.entries())
      await call("vote", { proposalId, position: positions[index] });
    await local.tick(resolutionTick - state.clock.tick);
    return proposalId;
  }

  await decide(mining((await bo.call("whoami")).position), "Mining");
  await decide(revert(await decide(nameWorld("Babel"), "A name")), "No name");
  await decide(nameWorld("Eden"), "Another name", ["for", "against", "against", "abstain"]);
  await attend();
  await ada.call("act", { verb: "mark", text: WORDS });
  await cy.call("speak", { text: WORDS });
  await local.tick(11 - state.clock.tick);
  const vein = (await bo.call("observe")).nearby.find(({ type }) => type === "vein");
  await bo.call("act", { verb: "mine", vein: vein.id });
  await cy.call("act", { verb: "move", delta: { x: 4, y: 0, z: 0 } });
  await local.tick(134 - state.clock.tick);

  await cy.call("act", { verb: "mark", text: SECRET });
  await local.tick(2);
  await bo.call("speak", { text: SECRET });
  await ada.call("propose", { patch: nameWorld("Pending"), title: "Still open" });
  await local.world.store.packed();
  return people;
}
