/** How a server presents itself to the network, and which names and pages it answers to. */
import { isIP } from "node:net";
import type { FastifyRequest } from "fastify";
import { excerpt } from "../law/quote.ts";
import type { LogLevel } from "./logging.ts";

/** What `/health` adds on one of several nodes. */
export type NodeHealth = {
  readonly role: "leader" | "follower";
  readonly writable: boolean;
  readonly lagMs: number | null;
  readonly lagRecords: number;
};

export type Site = {
  /** The address or name that it listens on. */
  readonly host?: string;
  /** Where clients reach this world, if that is not the address that it listens on. */
  readonly publicUrl?: string;
  /** Whether to believe `X-Forwarded-For` and its kin. */
  readonly trustProxy?: boolean;
  /** Web origins, beside the world's own, that may call MCP. */
  readonly allowOrigins?: readonly string[];
  readonly rateLimit: boolean;
  readonly logLevel?: LogLevel;
  readonly isDiskFull?: () => boolean;
  readonly nodeHealth?: () => NodeHealth;
};

const AUTHORITY = /^([a-z0-9._-]{1,253}|\[[0-9a-f:.]{2,45}\])(?::\d{1,5})?$/i;

function nameIn(authority: string): string | undefined {
  return AUTHORITY.exec(authority)?.[1]?.toLowerCase();
}

export function isLoopback(name: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/.test(name);
}

/** Whether only this machine can reach it. */
export function isPrivate({ host = "127.0.0.1", publicUrl, trustProxy }: Site): boolean {
  return (host === "::1" || isLoopback(host)) && publicUrl === undefined && !trustProxy;
}

/** An address is always the world's own: only a name can be rebound to it by somebody else's DNS. */
function isOwnHost({ host, publicUrl }: Site, authority: string): boolean {
  const name = nameIn(authority);
  if (name === undefined) return false;
  if (isLoopback(name) || isIP(name.replace(/^\[|\]$/g, "")) !== 0) return true;
  return name === host?.toLowerCase() || (publicUrl !== undefined && name === new URL(publicUrl).hostname);
}

/** The origin to print in receipts and guides. A foreign `Host` gives the socket's own address instead. */
export function originOf(site: Site, request: FastifyRequest): string {
  if (site.publicUrl !== undefined) return site.publicUrl;
  const { host, headers, protocol, socket } = request;
  const isForwarded = site.trustProxy && host !== headers.host && nameIn(host) !== undefined;
  if (isForwarded || isOwnHost(site, host)) return `${protocol === "https" ? "https" : "http"}://${host}`;
  const address = socket.localAddress ?? "127.0.0.1";
  return `http://${isIP(address) === 6 ? `[${address}]` : address}:${socket.localPort}`;
}

function isAllowedPage(site: Site, request: FastifyRequest, origin: string): boolean {
  if (site.allowOrigins?.includes(origin)) return true;
  const page = URL.parse(origin);
  if (page === null) return false;
  return isLoopback(page.hostname) || page.origin === URL.parse(originOf(site, request))?.origin;
}

/** Why a request may not call MCP, if it may not. This is what stops a web page from driving a local world. */
export function checkCaller(site: Site, request: FastifyRequest): string | undefined {
  const { host = "", origin } = request.headers;
  if (!isOwnHost(site, host)) {
    return `This world does not answer to the Host ${excerpt(host)}. Its operator can allow that with --public-url.`;
  }
  if (origin === undefined || isAllowedPage(site, request, origin)) return undefined;
  return `Pages from the Origin ${excerpt(origin)} may not call this world. Its operator can allow that with --allow-origin.`;
}
