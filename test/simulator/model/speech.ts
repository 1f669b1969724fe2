/** Who hears what, and that they read it once. */
import assert from "node:assert/strict";
import { anchorOf, apart, inLattice, sees } from "./geometry.ts";
import { queue, reasonsNotToQueue } from "./intents.ts";
import { hasHook, judged, param, turnOf } from "./model.ts";

function broadcastReach(model, speaker, events) {
  const factor = anchorOf(model, speaker.position, "nexus") ? param(model, "nexus_broadcast_factor") : 1;
  const least = param(model, "speak_base_radius") * factor;
  if (!speaker.everFamous) return least;
  const { within } = events.find(({ type }) => type === "speech").earshot;
  assert.ok(within >= least, "fame has shortened a broadcast");
  return within;
}

export function speak(model, speaker, { args: { text, target, broadcast, channel }, reply, events }) {
  const addressee = model.people.get(target);
  const turn = turnOf(model, speaker);
  const reasons = {
    too_much_speech: turn.spoken >= param(model, "speech_per_tick"),
    too_long: [...text].length > param(model, "speech_length_max"),
    out_of_range: addressee && sees(model, speaker, addressee) && !sees(model, addressee, speaker),
    ...(channel && { no_channels: !hasHook(model, "channel"), ...reasonsNotToQueue(model, speaker, 1, 0) }),
  };
  if (!judged(reply, reasons, channel ? ["illegal"] : [])) return;
  speaker.turn = { ...turn, spoken: turn.spoken + 1 };
  if (channel) return queue(model, speaker, [{ cost: 0 }], [reply.intentId]);

  const reach = broadcast && broadcastReach(model, speaker, events);
  const hears = (person) =>
    broadcast
      ? apart(model, speaker.position, person.position) <= reach
      : (addressee ?? person) === person && sees(model, person, speaker);
  const hearers = [...model.people.values()].filter((person) => person !== speaker && hears(person));
  for (const person of [speaker, ...hearers]) person.letters.push({ from: speaker.id, text });
  const seen = hearers.filter((person) => sees(model, speaker, person) && inLattice(model, person.position));
  assert.deepEqual(reply.heardBy.toSorted(), seen.map(({ id }) => id).sort(), "who is seen to hear");
}

export function observe(_model, person, { reply }) {
  judged(reply, {});
  assert.deepEqual(reply.position, person.position, "the position");
  const news = person.letters.slice(person.observed, person.durable).filter(({ from }) => from !== person.id);
  person.observed = person.durable;
  const heard = reply.heard.filter(({ type }) => type === "speech").map(({ from, text }) => ({ from, text }));
  const newest = reply.catchUp === undefined ? news : news.slice(Math.max(0, news.length - heard.length));
  assert.deepEqual(heard, newest, "what is heard");
}

export function history(_model, person, { args, reply }) {
  judged(reply, {});
  // Another page may have been read since this one was asked for.
  if (args.cursor !== person.cursor) return;
  const unread = person.letters.slice(person.paged, person.durable);
  const page = reply.events.map(({ actor, data }) => ({ from: actor, text: data.text }));
  assert.deepEqual(page, reply.more ? unread.slice(0, page.length) : unread, "the catch-up");
  person.paged += page.length;
  person.cursor = reply.next;
}
