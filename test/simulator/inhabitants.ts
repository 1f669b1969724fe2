/** What honest, clumsy and greedy inhabitants ask for. They know what the model knows. */
import { setParam, v, verb } from "../support/laws.ts";
import { FOUNDATION, mutate, randomPatch } from "../support/random-law.ts";

const GIVE = verb("give", {
  cost: 1,
  params: { who: { type: "ref", to: "agent" }, amount: { type: "int", min: 0 } },
  effects: [
    { effect: "transfer", field: "currency", from: v("self"), to: v("args.who"), amount: v("args.amount") },
  ],
});

/** The params that the model's own arithmetic turns on, with values that keep a life lively. */
const LIVELY = {
  action_budget: [1, 6],
  budget_carry_cap: [0, 5],
  currency_per_tick: [0, 9],
  proposal_cost: [0, 30],
  open_proposals_max: [1, 4],
  enactments_per_tick: [1, 2],
  voting_ticks_l2: [1, 3],
  cooling_ticks_l1: [1, 4],
  threshold_l1: [150, 240],
  participation: [0, 201],
  weight_cap: [1, 12],
  weight_decay_permille: [0, 300],
  perception_radius: [1, 10],
  speech_per_tick: [1, 8],
  feed_lag: [0, 9],
};

const PEOPLE_MOST = 12;

/** Each way of calling returns a list of calls, which go in one commit group. */
function habits(d, { model, law, past, nextWord }, sessionToken) {
  const self = model.tokens.get(sessionToken);
  const other = () => d.pick([...model.people.values()]);
  const read = (tool, args = {}) => [{ kind: "inhabit", tool, args: { ...args, sessionToken } }];
  const write = (tool, args) => read(tool, { ...args, idempotencyKey: nextWord() });
  const times = (least, most, make) => d.several(least, most, make).flat();

  const move = (most = 4) => {
    const { position } = d.chance(50) ? other() : self;
    const along = (axis) =>
      Math.max(-most, Math.min(most, position[axis] - self.position[axis] + d.int(-most, most)));
    return { verb: "move", args: { delta: { x: along("x"), y: along("y"), z: along("z") } } };
  };
  const give = (amount = d.int(0, 9)) => ({ verb: "give", args: { who: other().id, amount } });
  const wait = () => ({ verb: "wait" });
  const voted = () => ({
    verb: d.pick(["dig", "poke", "constructor", "swap"]),
    args: { n: d.int(-1, 4), who: other().name },
  });
  const step = () =>
    d.either(move, move, give, wait, voted, () => ({ verb: "mark", args: { text: nextWord() } }));
  const act = (...steps) => write("act", { steps });
  const speak = () =>
    write("speak", {
      text: `naïve 🙂 ${nextWord()}`,
      ...d.pick([{}, {}, { broadcast: true }, { target: other().id }, { channel: "town" }]),
    });
  const tweak = () => {
    const name = d.pick(Object.keys(LIVELY));
    return setParam(name, d.int(...LIVELY[name]));
  };
  const patch = () => {
    if (!model.registry.has("verbs.give")) return GIVE;
    if (!model.registry.has("types.crate")) return FOUNDATION;
    if (d.chance(10))
      return { kind: "revert", proposalId: Math.max(1, model.proposals.length - d.int(0, 2)) };
    return d.chance(15) ? tweak() : randomPatch(d, law, model.proposals.length);
  };
  const vote = () => {
    const open = model.proposals.filter(({ status, due }) => status === "docketed" && due < model.tick + 12);
    const position = () => d.pick(["for", "for", "for", "for", "against", "abstain"]);
    return open.flatMap(({ id }) =>
      d.chance(70) ? write("vote", { proposalId: id, position: position() }) : [],
    );
  };
  const old = () => d.pick(past.length > 0 ? past : read("whoami"));

  return {
    honest: [
      () => read("whoami"),
      () => read("observe"),
      () => read("history", { scope: "mine", type: "speech", limit: d.int(1, 40), cursor: self.cursor }),
      () => act(step()),
      () => act(step()),
      () => act(...d.several(2, 3, step)),
      () => (d.chance(55) ? write("propose", { patch: patch() }) : read("whoami")),
      speak,
      speak,
      vote,
      vote,
    ],
    clumsy: [
      () => [old()],
      () => [old()],
      () => [act(step())[0]].flatMap((call) => [call, call]),
      () => read("speak", { text: nextWord(), idempotencyKey: old().args.idempotencyKey }),
      () => write("act", { cancel: d.pick([...self.queue, { id: "intent:none" }]).id }),
      () => write("act", { steps: [step()], dryRun: true }),
      () => act(move(9)),
      () => act({ verb: "fly" }),
      () => write("vote", { proposalId: d.int(1, model.proposals.length + 2), position: "for" }),
      () => (d.chance(20) ? write("propose", { patch: [mutate(d, tweak())] }) : []),
      () => [{ kind: "garble", tool: "vote", args: { sessionToken, proposalId: 1.5, position: "aye" } }],
      () => [{ kind: "inhabit", tool: "act", args: { sessionToken: "agora_session_0", steps: [wait()] } }],
    ],
    greedy: [
      () => times(3, 8, () => act(move())),
      () => times(2, 3, () => act(...d.several(5, 8, wait))),
      () => times(2, 3, () => act(give(self.currency))),
      () => times(4, 12, speak),
      () => times(2, 3, vote),
      () => (d.chance(15) ? times(2, 6, () => write("propose", { patch: tweak() })) : []),
      () => write("propose", { patch: tweak(), repair: true }),
    ],
  };
}

/** Calls that need no session. Some come twice at once, and only the first may work. */
function strangerCalls(d, { model, stewardToken }) {
  const twice = (call) => (d.chance(30) ? [call, call] : [call]);
  const calls = [];
  // A founder who stays alone for long would leave more provisional law than a tick can count.
  if (
    model.people.size < PEOPLE_MOST &&
    (model.people.size === 0 || model.proposals.length > 12 || d.chance(12))
  ) {
    const args = { intent: "register", name: `Person ${model.people.size}` };
    calls.push(...twice({ kind: "register", tool: "whoami", args }));
  }
  if (model.recoveryCodes.size > 0 && d.chance(2)) {
    const args = { intent: "recover", recoveryCode: d.pick([...model.recoveryCodes.keys()]) };
    calls.push(...twice({ kind: "recover", tool: "whoami", args }));
  }
  if (d.chance(model.halted ? 35 : 1)) {
    const args = { sessionToken: stewardToken, text: "Upkeep.", [model.halted ? "lift" : "halt"]: true };
    calls.push(...twice({ kind: "order", tool: "speak", args }));
  }
  return calls;
}

/** The calls of one commit group. Each inhabitant is away for a stretch of ticks now and then. */
export function chooseCalls(d, scene) {
  const { model } = scene;
  const isAway = ({ name }) => (Math.floor(model.tick / 6) + Number(name.split(" ")[1])) % 4 === 3;
  const here = [...model.tokens].filter(([, person]) => !isAway(person)).map(([token]) => token);
  const calls = d.several(0, 3 * here.length, () => {
    const manner = d.pick(["honest", "honest", "honest", "honest", "honest", "clumsy", "clumsy", "greedy"]);
    return d.either(...habits(d, scene, d.pick(here))[manner]);
  });
  calls.splice(d.int(0, calls.length), 0, strangerCalls(d, scene));
  return calls.flat();
}
