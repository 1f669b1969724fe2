/** What stands behind the MCP route: one world's tools, or a node that finds whoever has them. */
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import type { FastifyBaseLogger } from "fastify";
import { Endpoint, sendJson } from "../mcp/endpoint.ts";
import { errorBody, readInbound } from "../mcp/inbound.ts";
import { rateLimits } from "../mcp/limits.ts";
import { atEndOfTurn, checkBacklog, checkTurn } from "../mcp/overload.ts";
import type { Envelope, Service } from "../mcp/tool.ts";
import type { Site } from "./site.ts";

export type Caller = Pick<Envelope, "origin" | "address">;

/** A POST that may be served, with its body unread. */
export type Posted = {
  readonly envelope: Envelope;
  readonly body: Buffer | undefined;
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
};

export type Desk = {
  /** The caller that another node has checked and speaks for, or why that claim is false. */
  vouchedFor?(headers: IncomingHttpHeaders): Caller | string | undefined;
  answer(posted: Posted): void;
  /** Ends every subscription. Calls in hand are left to finish. */
  close(): void;
};

export function faultLogger(log: FastifyBaseLogger): NonNullable<Service["onFault"]> {
  return (err) => log.error({ err }, "a request failed");
}

export function serviceDesk(service: Service, site: Site, log: FastifyBaseLogger): Desk {
  const endpoint = new Endpoint({
    ...(site.rateLimit && rateLimits()),
    shed: () => checkBacklog(service.world) ?? (site.rateLimit ? checkTurn() : undefined),
    onFault: faultLogger(log),
    ...service,
  });
  return {
    answer: (posted) =>
      atEndOfTurn(() => {
        const inbound = readInbound(posted.body, posted.request.headers);
        if ("code" in inbound) sendJson(posted.response, 400, errorBody(inbound));
        else void endpoint.answer(inbound, posted);
      }),
    close: () => endpoint.close(),
  };
}
