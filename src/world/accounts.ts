/** Who holds which credentials. Each change commits with the public record that says it happened. */

import { excerpt, quote } from "../law/quote.ts";
import { AGENT } from "../law/values.ts";
import { checkName } from "../referee/identity.ts";
import { isRefusal, type Refusal, refuse } from "../referee/refusal.ts";
import { STEWARD } from "../referee/rows.ts";
import type { Vault, VaultChange } from "../store/vault.ts";
import { CREDENTIAL_PREFIX, type Credential, issue, lookUp } from "./credentials.ts";
import { drawsFrom, type Punched, punch } from "./tickets.ts";
import { secretOf } from "./tokens.ts";
import type { World } from "./world.ts";

type Session = { readonly label: string; readonly key: string; readonly tick: number };
type Account = {
  /** Null in a fork from before the root was replaced. A recovery code makes a new one. */
  readonly rootKey: string | null;
  readonly sessions: readonly Session[];
  readonly recoveryCodesLeft: number;
};

/** Secrets that are shown once. */
export type Grant = {
  readonly identityId: string;
  readonly root?: string;
  readonly recoveryCodes?: readonly string[];
  readonly sessionToken?: string;
};

const RECOVERY_CODES = 10;
const SESSIONS_MOST = 32;
const FIRST_LABEL = "first";

const HOW_TO_MINT =
  'Mint a new one with whoami {intent: "mint_session", root, label}. If the root is lost too, use whoami {intent: "recover", recoveryCode}.';

export const ACCOUNT_PREFIX = "account/";
const accountKey = (identityId: string) => ACCOUNT_PREFIX + identityId;

export function accountOf(world: World, identityId: string): Account {
  return world.store.vault.get<Account>(accountKey(identityId)) as Account;
}

/** An identity's id, or the Steward. */
export function authenticate(world: World, token: string): string | Refusal {
  const credential = lookUp(world, token);
  if (credential?.kind === "session") return credential.identity as string;
  if (credential?.kind === "steward") return STEWARD;
  if (credential?.kind === "root")
    return refuse("bad_token", `That is a root secret, which is never a session token. ${HOW_TO_MINT}`);
  return refuse("bad_token", `That session token is wrong or has been revoked. ${HOW_TO_MINT}`);
}

/** Marks an identity present, if this is its first call of the tick. */
export function attend(world: World, identity: string): void {
  const { state } = world;
  if (!state.present.has(identity)) world.submit({ kind: "presence", identity });
}

export function giveName(world: World, identity: string, name: string): Refusal | undefined {
  const named = world.submit({ kind: "name", identity, name, entropy: world.sources.entropy(16) });
  return named.ok ? undefined : named;
}

/** A new root with one session, in place of whatever the identity had. */
function openAccount(
  world: World,
  identityId: string,
  recoveryCodesLeft: number,
  draw?: () => string,
): Grant {
  const root = issue(world, "root", identityId, draw?.());
  const session = issue(world, "session", identityId, draw?.());
  const sessions = [{ label: FIRST_LABEL, key: session.key, tick: world.state.clock.tick }];
  world.keep(accountKey(identityId), { rootKey: root.key, sessions, recoveryCodesLeft });
  return { identityId, root: root.secret, sessionToken: session.secret };
}

/** Registers, and names if a name is given: both or neither. `ticket` is the digits of an unused one. */
export function register(world: World, name: string | undefined, ticket?: string): Grant | Refusal {
  const badName = name === undefined ? undefined : checkName(world.state, name);
  if (badName) return badName;
  const id = `${AGENT}:${world.sources.entropy(6)}`;
  const registered = world.submit({ kind: "register", id });
  if (!registered.ok) return registered;
  if (name !== undefined) giveName(world, id, name);
  if (ticket !== undefined) punch(world, ticket, { identityId: id, name: name ?? null });
  const draw = ticket === undefined ? undefined : drawsFrom(world, ticket, id);
  const recoveryCodes = Array.from(
    { length: RECOVERY_CODES },
    () => issue(world, "recovery", id, draw?.()).secret,
  );
  return { ...openAccount(world, id, RECOVERY_CODES, draw), recoveryCodes };
}

/** What `register` granted with this ticket, unless its holder has since shut any of it off. */
export function grantAgain(world: World, ticket: string, { identityId }: Punched): Grant | undefined {
  const draw = drawsFrom(world, ticket, identityId);
  const recoveryCodes = Array.from({ length: RECOVERY_CODES }, () => secretOf("recovery", draw()));
  const [root, sessionToken] = [secretOf("root", draw()), secretOf("session", draw())];
  const stands = [root, sessionToken].every((secret) => lookUp(world, secret));
  return stands ? { identityId, root, sessionToken, recoveryCodes } : undefined;
}

function holderOfRoot(world: World, root: string): string | Refusal {
  const credential = lookUp(world, root);
  if (credential?.kind !== "root") {
    return refuse(
      "bad_root",
      'That is not a root secret of this world, or it has been replaced. If it is lost, use whoami {intent: "recover", recoveryCode}.',
    );
  }
  attend(world, credential.identity as string);
  return credential.identity as string;
}

export function mintSession(world: World, root: string, given: string | undefined): Grant | Refusal {
  const identity = holderOfRoot(world, root);
  if (isRefusal(identity)) return identity;
  const account = accountOf(world, identity);
  const label = given ?? `session-${world.sources.entropy(3)}`;
  if (account.sessions.some((session) => session.label === label)) {
    return refuse(
      "label_taken",
      `You have a session labelled ${excerpt(label)}. Choose another label, or revoke that one first.`,
    );
  }
  if (account.sessions.length >= SESSIONS_MOST) {
    return refuse(
      "too_many_sessions",
      `You have ${SESSIONS_MOST} sessions, which is the limit. Revoke one first.`,
    );
  }
  const logged = world.submit({ kind: "credential", identity, event: "session_minted" });
  if (!logged.ok) return logged;
  const { secret, key } = issue(world, "session", identity);
  const sessions = [...account.sessions, { label, key, tick: world.state.clock.tick }];
  world.keep(accountKey(identity), { ...account, sessions });
  return { identityId: identity, sessionToken: secret };
}

export function revokeSession(world: World, root: string, label: string): Grant | Refusal {
  const identity = holderOfRoot(world, root);
  if (isRefusal(identity)) return identity;
  const account = accountOf(world, identity);
  const session = account.sessions.find((other) => other.label === label);
  if (session === undefined) {
    const labels = account.sessions.map((other) => quote(other.label)).join(", ") || "none";
    return refuse("unknown_label", `You have no session labelled ${excerpt(label)}. Yours: ${labels}.`);
  }
  const logged = world.submit({ kind: "credential", identity, event: "session_revoked" });
  if (!logged.ok) return logged;
  world.keep(session.key, null);
  world.keep(accountKey(identity), {
    ...account,
    sessions: account.sessions.filter((other) => other !== session),
  });
  return { identityId: identity };
}

/** Spends a recovery code: it replaces the root and ends every session. */
export function recover(world: World, code: string): Grant | Refusal {
  const credential = lookUp(world, code);
  if (credential?.kind !== "recovery") {
    return refuse(
      "bad_recovery_code",
      "That recovery code is wrong or has been used. Each works once: try another.",
    );
  }
  const identity = credential.identity as string;
  const { rootKey, sessions, recoveryCodesLeft } = accountOf(world, identity);
  attend(world, identity);
  const logged = world.submit({ kind: "credential", identity, event: "recovered" });
  if (!logged.ok) return logged;
  for (const key of [credential.key, rootKey, ...sessions.map((session) => session.key)])
    if (key !== null) world.keep(key, null);
  return openAccount(world, identity, recoveryCodesLeft - 1);
}

/** What a fork inherits: inhabitants' credentials that were made by the close of `tick`, and still stand. */
export function accountsAsOf(vault: Vault, tick: number): VaultChange[] {
  const credentials = new Map<string, Credential>();
  for (const [key, value] of vault.entries(CREDENTIAL_PREFIX)) {
    const credential = value as Credential;
    if (credential.identity !== null && credential.tick <= tick) credentials.set(key, credential);
  }
  const holders = new Set(Array.from(credentials.values(), ({ identity }) => accountKey(identity as string)));
  const inherited = [...vault.entries(ACCOUNT_PREFIX)].filter(([key]) => holders.has(key));
  const cutBack = ({ rootKey, sessions, recoveryCodesLeft }: Account): Account => ({
    rootKey: rootKey !== null && credentials.has(rootKey) ? rootKey : null,
    sessions: sessions.filter(({ key }) => credentials.has(key)),
    recoveryCodesLeft,
  });
  return [...credentials, ...inherited.map(([key, account]) => [key, cutBack(account as Account)] as const)];
}
