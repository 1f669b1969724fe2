/** Layer 0 in words. An event that no law of the registry authorises names one of these articles as its rule. */
export const CONSTITUTION = {
  log: "The log only grows, and the state is its fold. No vote can change an article of this constitution, the ten tools, the seven effects, a param's bounds or a limit.",
  identity:
    "A root holds one identity, which is never transferred or restored. A name is permanent, and brings a body.",
  presence:
    "An identity is present in a tick if it makes a call. Weight comes from presence alone, and no effect can touch weight, ballots, budgets or the registry.",
  governance:
    "Everyone can always propose and vote, and may file a free repair now and then. The law changes only by typed patches. Below the quorum floor they apply at once, and are later ratified or undone under the voting params of genesis. What happened under a law stands.",
  speech: "Speech is free and immediate, and becomes public for ever with its tick.",
  channels: "A post on a channel is queued like an act, and reaches only those to whom a trigger sends it.",
  standing:
    "Fame and notoriety change only how one is seen and heard. What an act earns is credited once its tick is released.",
  fuel: "Acts and triggers each have their own fuel in a tick, in fair shares, so that no law can stop the world.",
  sweep:
    "After a change of law, entities of a removed type are deleted and stranded ones are brought back, a bounded number in each tick.",
  steward:
    "The Steward has no body, weight, currency or veto. It can halt the world in public, and its other powers end as the population grows.",
};
