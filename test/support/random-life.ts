/** Random calls by random inhabitants, through the tools. */
import { mutate, randomPatch } from "./random-law.ts";

/** Quick votes, a short lag and early ratification, so that a short life meets all of them. */
export const BRISK = {
  feed_lag: 3,
  voting_ticks_l2: 1,
  cooling_ticks_l1: 2,
  residency_period: 4,
  founding_grant: 500,
  witness_tenure_min: 2,
  drift_spawn_ticks: 3,
};

/** One call, or one tick. `people` grows as newcomers arrive. */
export async function liveAMoment(d, world, people) {
  const { state } = world;
  if (people.length === 0 || (people.length < 6 && d.chance(6))) {
    people.push(await world.arrive(`Person ${people.length}`));
    return;
  }
  const [self, other] = [d.pick(people), d.pick(people)];
  const delta = () => ({ x: d.int(-4, 4), y: d.int(-4, 4), z: d.int(-5, 5) });
  const voted = () => {
    const verb = d.pick([...state.law.verbs.keys()]);
    const given = { delta: delta(), text: `naïve 🙂 ${d.int(0, 99)}`, n: d.int(-1, 4), who: other.name };
    return {
      verb,
      args: Object.fromEntries(
        [...state.law.verbs.get(verb).params.keys()].map((name) => [name, given[name]]),
      ),
    };
  };
  const propose = () => {
    const patch = randomPatch(d, state.law, state.tables.proposals.size);
    return self.propose({ patch: d.chance(15) ? mutate(d, patch) : patch });
  };
  const vote = async () => {
    for (const { id } of state.proposalsThatAre("docketed")) {
      for (const voter of people)
        await voter.vote({
          proposalId: id,
          position: d.pick(["for", "for", "for", "for", "against", "abstain"]),
        });
    }
  };
  await d.either(
    () => world.tick(),
    () => world.tick(),
    () => self.act(voted()),
    () => self.act(voted()),
    () => self.act(voted()),
    () => self.act({ steps: d.several(2, 3, voted) }),
    () => self.act({ cancel: state.intentsOf(self.id)[0]?.id ?? "none" }),
    () =>
      self.speak({
        text: "a line\nand another",
        ...d.pick([{}, { broadcast: true }, { target: other.name }, { channel: "town" }]),
      }),
    () => self.observe(d.pick([{}, { map: true }, { t: d.int(0, state.clock.tick) }])),
    () => self.whoami({ intent: "mint_session", root: self.grant.root }),
    propose,
    propose,
    vote,
  );
}

/** Every table as sorted JSON, so that two states compare exactly. */
export function dump(tables) {
  const entries = tables instanceof Map ? [...tables] : Object.entries(tables);
  return entries
    .flatMap(([table, rows]) => [...rows].map(([key, row]) => `${table} ${key} ${JSON.stringify(row)}`))
    .sort();
}
