/** A bridge's connection to its world. It is made again when the world restarts, moves port or ends the session. */
import { existsSync, rmSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../log/json.ts";
import { VERSION } from "../../world/files.ts";
import { MODERN_VERSION } from "../protocol.ts";
import { type Keys, keepTicket, keysFile, readKeys, saveKeys } from "./keyring.ts";

export type LinkOptions = {
  /** The MCP URL as it is now. Throws, saying why, if there is none. */
  locate(): Promise<URL>;
  /** Without a name, the model handles its own credentials. */
  readonly name?: string;
  readonly invite?: string;
  readonly keyring: string;
  /** Whether a URL is on this machine. */
  isLocal(url: URL): boolean;
  /** For the human, on stderr. */
  log(line: string): void;
};

async function connect(url: URL, token?: string): Promise<Client> {
  const client = new Client(
    { name: "agora-bridge", version: VERSION },
    { versionNegotiation: { mode: { pin: MODERN_VERSION } } },
  );
  const headers: Record<string, string> = token === undefined ? {} : { authorization: `Bearer ${token}` };
  // A redirect could carry a root secret in the body to somebody else.
  const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers, redirect: "error" } });
  await client.connect(transport).catch((error: Error) => {
    throw new Error(`No Agora world answers at ${url}: ${error.message}`);
  });
  return client;
}

async function whoami(client: Client, args: JsonObject): Promise<JsonObject> {
  const outcome = (await client.callTool({ name: "whoami", arguments: args }))
    .structuredContent as JsonObject;
  if (!outcome?.ok) throw new Error(String(outcome?.reason));
  return outcome;
}

/** The ticket is saved first, so a run that is cut short, and any bridge beside this one, gets the same secrets. */
async function register(
  client: Client,
  url: URL,
  file: string,
  offered: string,
  options: LinkOptions,
): Promise<Keys> {
  const { name, invite, isLocal, log } = options;
  // A ticket is a secret too, and goes only to the origin that issued it.
  const ticketFile = `${file}.${encodeURIComponent(isLocal(url) ? "local" : url.origin)}.ticket`;
  try {
    const ticket = keepTicket(ticketFile, offered);
    const granted = await whoami(client, { intent: "register", name, invite, ticket });
    const { identityId, sessionToken, root, recoveryCodes } = granted as Keys;
    saveKeys(file, { origin: url.origin, identityId, sessionToken, root, recoveryCodes });
    log(`Registered ${name}. Its secrets are in ${file}: back that up.`);
  } catch (error) {
    // A rival may have finished meanwhile, and removed the ticket that it used.
    const cause = (error as Error).message.replace("as `invite`", "as --invite");
    if (!existsSync(file)) throw new Error(`Cannot register ${name}: ${cause}`);
  }
  rmSync(ticketFile, { force: true });
  return readKeys(file) as Keys;
}

async function renew(client: Client, file: string, keys: Keys): Promise<Keys> {
  const minted = await whoami(client, { intent: "mint_session", root: keys.root }).catch(() => {
    throw new Error(
      "This identity's session has ended, and its saved root could not mint another. Its human must put a working `sessionToken` or `root` in the bridge's file.",
    );
  });
  return saveKeys(file, { ...keys, sessionToken: minted.sessionToken as string });
}

export class Link {
  private current: Promise<Client> | undefined;
  private token: string | undefined;
  private deadToken: string | undefined;

  constructor(private readonly options: LinkOptions) {}

  client(): Promise<Client> {
    this.current ??= this.open().catch((error) => {
      this.current = undefined;
      throw error;
    });
    return this.current;
  }

  /** The next call connects afresh. Calls in flight on the old connection are left to finish. */
  reset(cause?: "bad_token"): void {
    if (cause) this.deadToken = this.token;
    this.current = undefined;
  }

  private async open(): Promise<Client> {
    const { locate, name } = this.options;
    const url = await locate();
    const stranger = await connect(url);
    if (name === undefined) return stranger;
    this.token = await this.sessionAt(url, stranger, name).finally(() => stranger.close());
    return connect(url, this.token);
  }

  private async sessionAt(url: URL, stranger: Client, name: string): Promise<string> {
    const { keyring, isLocal, log } = this.options;
    const { worldId, ticket } = await whoami(stranger, {});
    const file = keysFile(keyring, String(worldId), name);
    const keys = readKeys(file) ?? (await register(stranger, url, file, String(ticket), this.options));
    // A world's id is public, so any server can claim it.
    if (keys.origin !== url.origin && !(isLocal(url) && isLocal(new URL(keys.origin)))) {
      log(`If the world has moved, change "origin" in ${file}.`);
      throw new Error(
        `${name} was registered at ${keys.origin}, so its secrets are not sent to ${url.origin}.`,
      );
    }
    if (keys.sessionToken !== this.deadToken) return keys.sessionToken;
    log(`The session in ${file} has ended. Minting another.`);
    return (await renew(stranger, file, keys)).sessionToken;
  }
}
