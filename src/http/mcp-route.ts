/** The MCP endpoint: the only route that writes. */
import { INVALID_REQUEST, isJsonContentType } from "@modelcontextprotocol/server";
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { errorBody } from "../mcp/inbound.ts";
import { Seats } from "../mcp/limits.ts";
import { conceal } from "../mcp/server.ts";
import type { Service } from "../mcp/tool.ts";
import { HELD, REQUEST } from "../world/limits.ts";
import { type Desk, faultLogger, serviceDesk } from "./desk.ts";
import { checkCaller, originOf, type Site } from "./site.ts";

const JSON_TYPE = "application/json";
const ONLY_JSON = `Send the request with Content-Type: ${JSON_TYPE}.`;
/** A token pasted without its scheme still counts, or its owner would be invited to register again. */
const BEARER = /^(?:Bearer +|(?=agora_))(\S.*)$/i;

function turnAway(reply: FastifyReply, status: number, message: string): void {
  reply
    .code(status)
    .type(JSON_TYPE)
    .send(errorBody({ code: INVALID_REQUEST, message }));
}

/** Older clients open a stream with GET, and try again for ever unless they get this. */
export function onlyPost(_request: FastifyRequest, reply: FastifyReply): void {
  turnAway(reply.header("allow", "POST"), 405, "MCP is served by POST alone. /llms.txt says how to connect.");
}

const REJECTIONS: Readonly<Record<number, string>> = {
  413: `A request may have at most ${REQUEST.bodyBytes} bytes.`,
  415: ONLY_JSON,
};

export function mcpRoute(app: FastifyInstance, given: Service | Desk, site: Site): void {
  const desk = "world" in given ? serviceDesk(given, site, app.log) : given;
  const onFault = faultLogger(app.log);

  /** Answers 403 itself, and returns false, if the caller may not be served. */
  function allow(request: FastifyRequest, reply: FastifyReply): boolean {
    const fault = checkCaller(site, request);
    const { origin } = request.headers;
    if (fault !== undefined) turnAway(reply, 403, fault);
    else if (origin) reply.raw.setHeader("access-control-allow-origin", origin).setHeader("vary", "origin");
    return fault === undefined;
  }

  const largeBodies = new Seats(HELD.largeBodies);

  /** A body is held in memory as it arrives, which may be slowly. */
  function meterBody({ raw, ip }: FastifyRequest, reply: FastifyReply): void {
    let bytes = 0;
    raw.on("data", function count(chunk: Buffer) {
      bytes += chunk.length;
      if (bytes <= REQUEST.smallBodyBytes) return;
      raw.off("data", count);
      if (reply.sent) return;
      const full = largeBodies.full(ip, "large requests arriving");
      if (full === undefined) raw.once("close", largeBodies.take(ip));
      else turnAway(reply.headers({ "retry-after": 1, connection: "close" }), 429, full);
    });
  }

  function onRequest(request: FastifyRequest, reply: FastifyReply, done: () => void): void {
    const isSmall = Number(request.headers["content-length"]) <= REQUEST.smallBodyBytes;
    if (!isSmall) meterBody(request, reply);
    done();
  }

  function post(request: FastifyRequest, reply: FastifyReply): void {
    const { headers } = request.raw;
    const vouched = desk.vouchedFor?.(headers);
    if (typeof vouched === "string") {
      turnAway(reply, 403, vouched);
      return;
    }
    if (vouched === undefined && !allow(request, reply)) return;
    const type = headers["content-type"] ?? null;
    if (type !== JSON_TYPE && !isJsonContentType(type)) {
      turnAway(reply, 415, ONLY_JSON);
      return;
    }
    const response = reply.hijack().raw;
    const bearer = headers.authorization && BEARER.exec(headers.authorization)?.[1];
    const envelope = {
      origin: vouched?.origin ?? originOf(site, request),
      address: vouched?.address ?? request.ip,
      bearer: bearer || undefined,
      outlet: response,
    };
    desk.answer({ envelope, body: request.body as Buffer | undefined, request: request.raw, response });
  }

  function preflight(request: FastifyRequest, reply: FastifyReply): void {
    if (!allow(request, reply)) return;
    reply.code(204).header("access-control-allow-methods", "POST");
    reply.header(
      "access-control-allow-headers",
      "authorization, content-type, mcp-protocol-version, mcp-method, mcp-name",
    );
    reply.send();
  }

  app.removeAllContentTypeParsers();
  for (const type of [JSON_TYPE, "*"])
    app.addContentTypeParser(
      type,
      { parseAs: "buffer", bodyLimit: REQUEST.bodyBytes },
      (_request, body, done) => done(null, body),
    );
  app.setErrorHandler((error: FastifyError, _request, reply) => {
    const status = error.statusCode ?? 500;
    if (status < 500) turnAway(reply, status, REJECTIONS[status] ?? error.message);
    else
      reply
        .code(500)
        .type(JSON_TYPE)
        .send(errorBody(conceal({ onFault }, error)));
  });
  app.addHook("preClose", async () => desk.close());

  for (const url of ["/", "/mcp"]) {
    app.post(url, { onRequest }, post);
    app.options(url, preflight);
    app.delete(url, onlyPost);
  }
  app.get("/mcp", onlyPost);
}
