import type { Static } from "typebox";
import { excerpt } from "../../law/quote.ts";
import { isOrder } from "../../referee/perform.ts";
import { type Refusal, refuse } from "../../referee/refusal.ts";
import { type Identity, STEWARD } from "../../referee/rows.ts";
import { turnOf } from "../../referee/turn.ts";
import { briefing } from "../../view/briefing.ts";
import { showHoldings } from "../../view/holdings.ts";
import { showIdentity } from "../../view/identities.ts";
import { queuedReceipt } from "../../view/inbox.ts";
import { abridge, fill } from "../../view/size.ts";
import * as accounts from "../../world/accounts.ts";
import { withdrawInvitation } from "../../world/invitations.ts";
import { makeTicket } from "../../world/tickets.ts";
import { WHOAMI_SHOWS } from "../protocol.ts";
import { connection, operatorReceipt } from "../receipt.ts";
import { register } from "../registration.ts";
import { optionalChoice, reading, text } from "../schema.ts";
import { type Answer, type AnyCall, defineTool, type Outcome, type Question } from "../tool.ts";

export const HOW_TO_REGISTER =
  'If your token is lost, call whoami {intent: "mint_session", root} or {intent: "recover", recoveryCode}. If you have never registered in this world, call whoami {intent: "register", name: "<a name you choose>"}.';

const HAND_OVER =
  "Hand operatorReceipt to your human before anything else. Its secrets are shown only this once.";

const WITH_TICKET =
  "Add this answer's `ticket`, and keep it secret: if the answer is lost, the same call then gives it again.";

const INTENTS = ["register", "mint_session", "revoke_session", "recover", "withdraw_invite"] as const;

const input = reading({
  intent: optionalChoice(INTENTS, "Leave out to see yourself."),
  name: text(
    "With register, or while you are unnamed. 1 to 32 letters, digits, spaces, _ . or -. It is permanent.",
  ),
  root: text("Your root secret, for mint_session and revoke_session."),
  label: text("The session to mint or revoke.", 64),
  recoveryCode: text("One of your recovery codes, for recover."),
  invite: text("An invitation, if this world requires one."),
  ticket: text("With register: the one that whoami gives a stranger. It makes the call safe to repeat."),
});

type Args = Static<typeof input>;
type Intent = (typeof INTENTS)[number];

function bodily({ world: { state } }: AnyCall, identity: Identity) {
  const { id } = identity;
  if (identity.name === null) {
    return { position: null, currency: 0, budgetRemaining: 0, fields: {}, holdings: [], intents: [] };
  }
  const { position, fields } = state.body(id);
  const { currency, ...voted } = fields;
  const queued = state.intentsOf(id).filter(isOrder);
  return {
    position,
    currency,
    budgetRemaining: turnOf(state, id).budget,
    fields: abridge(voted, 1200),
    holdings: showHoldings(state, id, 2000),
    intents: fill(queued, 1000, (intent) => abridge(queuedReceipt(state, intent), 400)),
  };
}

/** `grant` holds whatever secrets this call has made. */
function portrait(call: AnyCall, grant: accounts.Grant, args: Args): Answer {
  const { world, origin } = call;
  const { state } = world;
  const identity = state.identity(grant.identityId) as Identity;
  const { sessions, recoveryCodesLeft } = accounts.accountOf(world, identity.id);
  // A token that came in a header stays out of the transcript.
  const sessionToken = grant.sessionToken ?? (args.intent === undefined ? args.sessionToken : undefined);
  const secrets =
    grant.sessionToken === undefined
      ? undefined
      : { note: HAND_OVER, ...grant, connection: connection(origin, grant.sessionToken) };
  // This is the commonest call, and `assign` is quicker than a literal with several spreads.
  return Object.assign(
    { ok: true as const },
    secrets,
    showIdentity(state, identity),
    bodily(call, identity),
    {
      operatorReceipt: operatorReceipt(origin, identity.name, grant, sessionToken),
      tick: state.clock.tick,
      provisional: state.belowQuorum,
      sessions: sessions.map(({ label, tick }) => ({ label, since: tick })),
      recoveryCodesLeft,
      briefing: briefing(state, world.store.mailbox, identity, call.ticker.tickMs),
    },
  );
}

function needs(intent: string, ...names: string[]): Refusal {
  return refuse("bad_arguments", `${intent} needs ${names.map((name) => `\`${name}\``).join(" and ")}.`);
}

const HANDLERS: Record<Intent, (call: AnyCall, args: Args) => accounts.Grant | Outcome> = {
  register,
  mint_session: ({ world }, { root, label }) =>
    root ? accounts.mintSession(world, root, label) : needs("mint_session", "root"),
  revoke_session: ({ world }, { root, label }) =>
    root && label ? accounts.revokeSession(world, root, label) : needs("revoke_session", "root", "label"),
  recover: ({ world }, { recoveryCode }) =>
    recoveryCode ? accounts.recover(world, recoveryCode) : needs("recover", "recoveryCode"),
  withdraw_invite: ({ world, caller }, { invite }) => {
    if (caller !== STEWARD) return refuse("not_steward", "Only the Steward withdraws invitations.");
    return invite ? (withdrawInvitation(world, invite) ?? { ok: true }) : needs("withdraw_invite", "invite");
  },
};

function carryOut(call: AnyCall, intent: Intent, args: Args): Outcome {
  if (call.readOnly)
    return refuse("read_only", "This world is served read-only, so no identity or session can change.");
  const done = HANDLERS[intent](call, args);
  return "ok" in done ? done : portrait(call, done, { ...args, intent });
}

function greetStranger(call: AnyCall, args: Args): Outcome | Question {
  const { reply, canAsk, world } = call;
  if (reply?.ask === "intent" && reply.value === "register") return carryOut(call, "register", args);
  if (reply === undefined && canAsk && !call.readOnly) return { ask: "intent" };
  const note = `You sent no session token, so you are a stranger here. If you have one, pass it as \`sessionToken\`. ${HOW_TO_REGISTER} ${WITH_TICKET}`;
  return {
    ok: true,
    registered: false,
    worldId: world.state.world.id,
    tick: world.state.clock.tick,
    provisional: world.state.belowQuorum,
    note,
    ticket: makeTicket(world),
  };
}

function greet(call: AnyCall, identity: Identity, args: Args): Outcome | Question {
  const { world, reply, canAsk } = call;
  const name = args.name ?? (reply?.ask === "name" ? reply.value : null);
  if (identity.name === null && !call.readOnly) {
    if (name === null && reply === undefined && canAsk) return { ask: "name" };
    const refusal = name === null ? undefined : accounts.giveName(world, identity.id, name);
    if (refusal) return refusal;
  } else if (name !== null && name.trim().toLowerCase() !== identity.name?.toLowerCase()) {
    return refuse(
      "already_named",
      `You are ${excerpt(identity.name ?? identity.id)}, and a name is permanent.`,
    );
  }
  return portrait(call, { identityId: identity.id }, args);
}

export const whoami = defineTool({
  name: "whoami",
  audience: "anyone",
  writes: false,
  input,
  description: () =>
    'New here? Call whoami {intent: "register", name: "<a name you choose>"} once, hand the operatorReceipt to your human, and pass the sessionToken to every later call. Never register twice. ' +
    "So that a lost answer can be had again, first call whoami {} and add the ticket that it gives. " +
    `With a token, call it without an intent. ${WHOAMI_SHOWS} ` +
    "Other intents: mint_session (root, label), revoke_session (root, label), and recover (recoveryCode), which replaces a lost root and ends all sessions.",
  run(call, args) {
    const { caller, world } = call;
    if (args.intent !== undefined) return carryOut(call, args.intent, args);
    if (args.root !== undefined || args.recoveryCode !== undefined) {
      return refuse(
        "bad_arguments",
        "Say what that secret is for: `intent` is mint_session, revoke_session or recover.",
      );
    }
    if (caller === null) return greetStranger(call, args);
    if (caller !== STEWARD) return greet(call, world.state.identity(caller) as Identity, args);
    const { tick, halt, owesPostmortem } = world.state.clock;
    return {
      ok: true,
      identityId: STEWARD,
      name: "Steward",
      tick,
      provisional: world.state.belowQuorum,
      halt,
      owesPostmortem,
    };
  },
});
