/** Speech is free and immediate. One utterance is one sealed line, whatever its audience. */

import { excerpt } from "../law/quote.ts";
import { anchorAt } from "../law/space.ts";
import { lengthOf } from "../law/text.ts";
import { enqueue } from "./admission.ts";
import type { Draft } from "./draft.ts";
import { bySight, type Earshot, hearerAt, reaches } from "./earshot.ts";
import { perceives, sees, sightOf } from "./perception.ts";
import { isRefusal, type Refusal, refuse } from "./refusal.ts";
import type { Identity } from "./rows.ts";
import { standingOf } from "./standing.ts";
import type { State } from "./state.ts";
import { intentId, turnOf } from "./turn.ts";
import { findWarden } from "./wardens.ts";

export type SpeakInput = {
  readonly kind: "speak";
  readonly identity: string;
  readonly text: string;
  readonly target?: string;
  readonly broadcast?: boolean;
  readonly channel?: string;
};

export const SPEECH = "speech";

type Address = {
  readonly mode: string;
  readonly target?: string;
  readonly hearer?: string;
  readonly earshot?: Earshot;
};

export function checkLength(state: State, text: string): Refusal | undefined {
  const most = state.law.params.speech_length_max;
  if (text.trim() === "") return refuse("bad_arguments", "`text` is empty. Say something.");
  const length = text.length > most ? lengthOf(text) : 0;
  return length > most
    ? refuse("too_long", `A message may have ${most} characters, and yours has ${length}.`)
    : undefined;
}

function broadcastFrom(state: State, speaker: string): Earshot {
  const { params, space } = state.law;
  const at = state.body(speaker).position;
  const fame = standingOf(state, state.identity(speaker) as Identity, "fame");
  const reach = params.speak_base_radius + Math.floor(fame / params.fame_per_broadcast_cell);
  return { at, within: reach * (anchorAt(space, at)?.class === "nexus" ? params.nexus_broadcast_factor : 1) };
}

function addressTo(state: State, speaker: string, target: string): Address | Refusal {
  const { law } = state;
  const sight = sightOf(state, speaker);
  const warden = findWarden(law, target);
  if (warden) {
    if (sees(sight, warden.position)) return { mode: "hail", target: warden.id };
    return refuse(
      "out_of_range",
      `You do not perceive ${warden.id}. Come within ${sight.radius} cells of it.`,
    );
  }
  const identity = state.identity(target);
  if (!identity?.name) {
    return refuse(
      "unknown_target",
      `No inhabitant or Warden is called ${excerpt(target)}. \`observe\` lists those near you.`,
    );
  }
  const body = state.body(identity.id);
  if (reaches(bySight(law, sight.cell), hearerAt(law.space, body.position))) {
    return { mode: "direct", target: identity.id, hearer: identity.id };
  }
  // Refusing speech to somebody unseen would tell the speaker whether they are watching from a vantage.
  if (!perceives(sight, body)) return { mode: "direct", target: identity.id };
  return refuse("out_of_range", `${identity.id} is too far away to perceive you. Come closer, or broadcast.`);
}

function post(draft: Draft, actor: string, channel: string, text: string): Refusal | undefined {
  const { state } = draft;
  if (state.law.triggers.channel.length === 0) {
    return refuse(
      "no_channels",
      "This world has no channels. A law with a `channel` trigger would create them.",
    );
  }
  const number = turnOf(state, actor).intents + 1;
  const id = intentId(actor, state.clock.tick, number);
  return enqueue(draft, actor, [{ id, actor, number, kind: "post", channel, text }]);
}

export function speak(draft: Draft, { identity: actor, text, target, broadcast, channel }: SpeakInput) {
  const { state } = draft;
  const { law, clock } = state;
  if ([target !== undefined, broadcast === true, channel !== undefined].filter(Boolean).length > 1) {
    return refuse("bad_arguments", "Give at most one of `target`, `broadcast` and `channel`.");
  }
  const turn = turnOf(state, actor);
  if (turn.spoken >= law.params.speech_per_tick) {
    return refuse(
      "too_much_speech",
      `You have spoken ${turn.spoken} messages, which is the limit for a tick. Wait for the next.`,
    );
  }
  const refusal = checkLength(state, text);
  if (refusal) return refusal;
  const spoken = turn.spoken + 1;
  draft.put("turns", actor, { ...turn, spoken });
  if (channel !== undefined) return post(draft, actor, channel, text);

  let address: Address | Refusal;
  if (target !== undefined) address = addressTo(state, actor, target);
  else if (broadcast) address = { mode: "broadcast", earshot: broadcastFrom(state, actor) };
  else address = { mode: "plain", earshot: bySight(law, state.body(actor).position) };
  if (isRefusal(address)) return address;

  if (law.triggers.speak.length > 0 && clock.halt === null) {
    const number = state.intentsOf(actor).filter(({ kind }) => kind === "speech").length + 1;
    const id = `speech/${actor}/${number}`;
    draft.put("intents", id, { id, actor, number, kind: "speech", text });
  }
  const { mode, hearer, earshot } = address;
  const to = hearer && hearer !== actor ? [actor, hearer] : [actor];
  draft.seal({
    type: SPEECH,
    actor,
    rule: "constitution.speech",
    data: { text, mode, target: address.target },
    to,
    earshot,
  });
  return undefined;
}
