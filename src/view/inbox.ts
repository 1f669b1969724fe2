/** Reads an inhabitant's mail: what is new for `observe`, the durable catch-up, and receipts. */
import { bytesOf, type JsonObject } from "../log/json.ts";
import { costOf, describeOrder } from "../referee/admission.ts";
import { isOrder, type Order } from "../referee/perform.ts";
import type { Identity } from "../referee/rows.ts";
import { SPEECH } from "../referee/speech.ts";
import type { State } from "../referee/state.ts";
import { tickOfIntent } from "../referee/turn.ts";
import { renownedName } from "./entities.ts";
import { fillWritten, sharedText } from "./listings.ts";
import type { Letter, Mail, MailPlace, Note } from "./mail.ts";
import { joined, listMember, members, type Written, write } from "./written.ts";

/** Both are counted in ticks, not in notes, so that how far a read gets says nothing of what others did. */
const OBSERVE_PERIODS = 256;
const CATCH_UP_PERIODS = 1024;
/** These count the reader's own letters, which says nothing either. */
const LETTERS_COUNTED = 1000;
const LETTERS_SIFTED = 10_000;

/** A cursor is a period, and how many of the reader's own notes in it are behind. */
const CURSOR_SPAN = 2 ** 22;

const HEARD_TYPES: ReadonlySet<string | null> = new Set([null, SPEECH, "law.emitted", "law.revealed"]);
/** The call that made these has answered them already. */
const ANSWERED_TYPES: ReadonlySet<string | null> = new Set([SPEECH, "body.appeared", "fee.paid"]);

function showHeard(state: State, { tick, type, actor, rule, data }: Note): JsonObject {
  if (type !== SPEECH) return { tick, type, law: rule, ...data };
  return { tick, type, from: actor, name: renownedName(state, actor), mode: data.mode, text: data.text };
}

function showOutcome({ tick, type, rule, data }: Note): JsonObject {
  return type.startsWith("intent.")
    ? { tick, status: type.slice("intent.".length), ...data }
    : { tick, type, rule, ...data };
}

/**
 * What has come for a reader since a place in its mail: by default, its last `observe`. Newest first, back
 * until it has found `enough`, both of what was overheard and of what was sent.
 */
export function unread(
  mail: Mail,
  reader: Identity,
  since: MailPlace = mail.bookmark(reader.id) ?? { period: reader.arrivedTick as number, n: -1 },
  enough = LETTERS_COUNTED,
) {
  const first = Math.max(since.period, mail.period - OBSERVE_PERIODS);
  const heard: Letter[] = [];
  const outcomes: Letter[] = [];
  const left = { overheard: enough, sent: enough };
  for (let period = mail.period; period >= first && left.sent > 0; period--) {
    const letters = mail.letters(reader.id, period, period === since.period ? since.n : -1, left.overheard);
    for (const letter of letters.reverse()) {
      if (letter.own && ANSWERED_TYPES.has(letter.type)) continue;
      (HEARD_TYPES.has(letter.type) ? heard : outcomes).push(letter);
      left[letter.type === null ? "overheard" : "sent"]--;
    }
  }
  return { heard, outcomes, since, complete: first === since.period };
}

/** What has come since the reader's last `observe`: the newest that fit, oldest first. It moves the bookmark. */
export function readNews(state: State, mail: Mail, reader: Identity, bytes: number): Written {
  const all = unread(mail, reader);
  const { period, n } = mail.end(mail.period);
  mail.setBookmark(reader.id, { period, n, version: state.law.version });

  const outcomes = fillWritten(all.outcomes, bytes * 0.4, ({ read }) => write(showOutcome(read()))).reverse();
  const done = listMember("outcomes", outcomes);
  const heard = fillWritten(all.heard, bytes - done.bytes, ({ read }) => {
    const note = read();
    return sharedText(state, note, 0, () => showHeard(state, note));
  }).reverse();
  const missed = all.heard.length + all.outcomes.length - heard.length - outcomes.length;
  const catchUp =
    missed > 0 || !all.complete
      ? `Not all that came is here. Read it with history {scope: "mine", cursor: ${all.since.period * CURSOR_SPAN}}.`
      : undefined;
  return joined([listMember("heard", heard), done, members({ missed, catchUp })]);
}

type CatchUp = {
  readonly cursor?: number;
  readonly descending: boolean;
  readonly limit: number;
  readonly bytes: number;
  readonly matches: (note: Note) => boolean;
};

/** A page of all that was said to, done by or done to the reader. */
export function catchUp(
  mail: Mail,
  reader: Identity,
  { cursor, descending, limit, bytes, matches }: CatchUp,
) {
  const oldest = reader.arrivedTick as number;
  const [lowest, highest] = [oldest * CURSOR_SPAN, (mail.period + 1) * CURSOR_SPAN - 1];
  let next = Math.min(Math.max(cursor ?? (descending ? highest : lowest), lowest), highest);
  const start = Math.floor(next / CURSOR_SPAN);
  const events: Note[] = [];
  let left = bytes;
  let sifted = 0;

  for (let period = start; period >= oldest && period <= mail.period; period += descending ? -1 : 1) {
    const base = period * CURSOR_SPAN;
    if (period !== start) next = descending ? base + CURSOR_SPAN - 1 : base;
    if (Math.abs(period - start) === CATCH_UP_PERIODS) return { events, next, more: true };
    const placed = mail.letters(reader.id, period).map((letter, index) => ({ letter, place: base + index }));
    const ahead = descending
      ? placed.filter(({ place }) => place < next).reverse()
      : placed.filter(({ place }) => place >= next);
    for (const { letter, place } of ahead) {
      if (sifted++ === LETTERS_SIFTED) return { events, next, more: true };
      const note = letter.read();
      if (matches(note)) {
        left -= bytesOf(note);
        if (events.length === limit || (left < 0 && events.length > 0)) return { events, next, more: true };
        events.push(note);
      }
      next = descending ? place : place + 1;
    }
  }
  return { events, next: descending ? lowest : next, more: false };
}

export function queuedReceipt(state: State, intent: Order): JsonObject {
  return {
    ...describeOrder(intent),
    status: "queued",
    cost: costOf(intent),
    resolvesAt: state.clock.tick + 1,
  };
}

/** What became of one of the reader's own intents. */
export function receipt(state: State, mail: Mail, reader: string, intentId: string): JsonObject | undefined {
  const queued = state.tables.intents.get(intentId);
  if (queued?.actor === reader && isOrder(queued)) return queuedReceipt(state, queued);
  const tick = tickOfIntent(intentId);
  if (tick === undefined || tick > mail.period) return undefined;
  // It was cancelled during its tick, or resolved at the close, which opens the next period.
  const letters = [tick, tick + 1].flatMap((period) => mail.letters(reader, period, -1, 0));
  const letter = letters.find(({ own, read }) => own && read().data.intentId === intentId);
  return letter && showOutcome(letter.read());
}
