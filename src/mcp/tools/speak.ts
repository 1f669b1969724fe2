import Type, { type Static } from "typebox";
import { AGENT } from "../../law/values.ts";
import type { LogEvent } from "../../log/record.ts";
import { carriesTo, type Earshot, hearerAt } from "../../referee/earshot.ts";
import { firstOf, Nearby } from "../../referee/nearby.ts";
import { inSight, sightOf } from "../../referee/perception.ts";
import { refuse } from "../../referee/refusal.ts";
import { STEWARD } from "../../referee/rows.ts";
import type { State } from "../../referee/state.ts";
import { STEWARD_ORDERS } from "../../referee/steward.ts";
import { findWarden } from "../../referee/wardens.ts";
import { wardenReply } from "../../view/narration.ts";
import { flag, text, writing } from "../schema.ts";
import { type Call, defineTool, type Outcome } from "../tool.ts";

const HEARERS_LISTED = 20;

const input = writing({
  text: Type.Optional(Type.String({ description: "What you say." })),
  target: text(
    "One inhabitant who can perceive you, by id or name; or the id of a Warden that you perceive.",
  ),
  broadcast: flag("Carry beyond sight."),
  channel: text("A channel, if the law has made any. A post is queued like an act.", 64),
  halt: flag("The Steward only: freeze ticks, with `text` as the reason."),
  lift: flag("The Steward only: end a halt."),
  bootstrap: flag("The Steward only: a notice to all, below the quorum floor."),
  postmortem: flag("The Steward only: account for the last halt."),
});

/** Only those whom the speaker perceives, so no hollow lies between. It is not told of any other hearer. */
function seenToHear(state: State, speaker: string, { earshot, to }: LogEvent): Nearby {
  const carried = earshot as Earshot | undefined;
  const hearers = new Nearby();
  const add = hearers.gather(AGENT);
  inSight(state, sightOf(state, speaker), AGENT, (slot, distance) => {
    const hears = carried
      ? distance <= carried.within || carriesTo(carried, hearerAt(state.law.space, slot))
      : to?.includes(slot.row.id);
    if (hears) add(slot.row, distance);
  });
  return hearers;
}

function speakAloud(
  { world, caller, ticker }: Call,
  { text = "", target, broadcast, channel }: Static<typeof input>,
): Outcome {
  const { state } = world;
  const spoken = world.submit({ kind: "speak", identity: caller, text, target, broadcast, channel });
  if (!spoken.ok) return spoken;
  const event = spoken.sealed[0] as LogEvent;
  const { tick } = state.clock;
  if (channel !== undefined) {
    return {
      ok: true,
      intentId: event.data.intentId,
      status: "queued",
      resolvesAt: tick + 1,
      pollAfterMs: ticker.remainingMs,
    };
  }
  const warden = findWarden(state.law, target ?? "");
  const hearers = seenToHear(state, caller, event);
  const heardByCount = hearers.count(AGENT);
  const unseen = target !== undefined && warden === undefined && heardByCount === 0;
  return {
    ok: true,
    tick,
    heardBy: firstOf(hearers.inOrder(), HEARERS_LISTED).map(({ entity }) => entity.id),
    heardByCount,
    reply: warden && wardenReply(state.law, warden),
    note: unseen ? "You do not perceive them, so they heard this only if they perceive you." : undefined,
  };
}

export const speak = defineTool({
  name: "speak",
  audience: "officers",
  writes: true,
  input,
  description: ({ params }) =>
    `Say something, free and at once: up to ${params.speech_per_tick} messages a tick, of ${params.speech_length_max} characters. Those who can perceive you hear it. ` +
    "With target, only that one does; a Warden answers. With broadcast, it carries further. " +
    `Everything said, targeted or not, becomes public for ever after ${params.feed_lag} ticks. Never say a secret.`,
  run(call, args) {
    const { world, caller } = call;
    const [order, second] = STEWARD_ORDERS.filter((name) => args[name]);
    if (caller !== STEWARD)
      return order ? refuse("not_steward", `Only the Steward may ${order}.`) : speakAloud(call, args);
    if (order === undefined || second) {
      return refuse(
        "bad_arguments",
        `The Steward has no voice in the lattice. Give exactly one of ${STEWARD_ORDERS.join(", ")}.`,
      );
    }
    const given = world.submit({ kind: "steward", order, text: args.text ?? "" });
    return given.ok ? { ok: true, order, halted: world.state.clock.halt !== null } : given;
  },
});
