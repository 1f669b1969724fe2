/** How a server presents itself to the network. */
import type { FastifyRequest } from "fastify";
import type { LogLevel } from "./logging.ts";

export type Site = {
  /** Where clients reach this world, if that is not the address that it listens on. */
  readonly publicUrl?: string;
  /** Whether to believe `X-Forwarded-For` and its kin. */
  readonly trustProxy?: boolean;
  /** Web origins, beside the world's own, that may call MCP. */
  readonly allowOrigins?: readonly string[];
  readonly rateLimit: boolean;
  readonly logLevel?: LogLevel;
};

export function originOf(site: Site, request: FastifyRequest): string {
  return site.publicUrl ?? `${request.protocol}://${request.host}`;
}
