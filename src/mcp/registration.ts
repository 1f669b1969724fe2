/** Who is let in, and how a registration whose answer was lost is answered again. */
import { excerpt } from "../law/quote.ts";
import { checkName } from "../referee/identity.ts";
import { isRefusal, type Refusal, refuse } from "../referee/refusal.ts";
import * as accounts from "../world/accounts.ts";
import { keepForAWhile } from "../world/expiry.ts";
import { unspentInvitation } from "../world/invitations.ts";
import { isTicket, punchOf } from "../world/tickets.ts";
import { digitsOf } from "../world/tokens.ts";
import type { AnyCall } from "./tool.ts";

type Application = { readonly name?: string; readonly invite?: string; readonly ticket?: string };

function registerAnew(
  call: AnyCall,
  { name, invite }: Application,
  ticket?: string,
): accounts.Grant | Refusal {
  const { world, reply } = call;
  if (reply && world.store.vault.get(`asked/${reply.nonce}`)) {
    return refuse(
      "already_registered",
      "This requestState has registered once already. Use the credentials from that answer.",
    );
  }
  const invitation = invite === undefined ? undefined : unspentInvitation(world.store.vault, invite);
  if (call.inviteOnly && invitation === undefined) {
    return refuse(
      "invite_required",
      "This world takes newcomers by invitation. Ask its operator for an unused one, and pass it as `invite`.",
    );
  }
  const badName = name === undefined ? undefined : checkName(world.state, name);
  const grant =
    badName ?? world.pause ?? call.admit?.(call.address) ?? accounts.register(world, name, ticket);
  if (isRefusal(grant)) return grant;
  if (reply) keepForAWhile(world, `asked/${reply.nonce}`, true);
  if (invitation !== undefined) world.keep(invitation, true);
  return grant;
}

const folded = (name?: string | null) => name?.trim().toLowerCase();

export function register(call: AnyCall, application: Application): accounts.Grant | Refusal {
  const { world, caller } = call;
  if (caller !== null) {
    const name = world.state.identity(caller)?.name ?? caller;
    return refuse(
      "already_registered",
      `You are already ${excerpt(name)}. Never register twice: call whoami without an intent.`,
    );
  }
  if (application.ticket === undefined) return registerAnew(call, application);
  const ticket = digitsOf(application.ticket);
  if (ticket === undefined || !isTicket(world, ticket))
    return refuse("bad_ticket", "That ticket is not from this world. Call whoami with no arguments for one.");
  const punched = punchOf(world, ticket);
  if (punched === undefined) return registerAnew(call, application, ticket);
  const isRepeat = folded(punched.name) === folded(application.name);
  return (
    (isRepeat ? accounts.grantAgain(world, ticket, punched) : undefined) ??
    refuse(
      "already_registered",
      "This ticket has registered once already. It repeats that answer only for the same name, and only while the first session and root stand.",
    )
  );
}
