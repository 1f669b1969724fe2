/** What a caller is told when no leader answers. There are two cases, and they must never be confused. */
import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { Posted } from "../http/desk.ts";
import { mannerOf, resultBody } from "../mcp/direct.ts";
import { sendJson } from "../mcp/endpoint.ts";
import { errorBody, readInbound } from "../mcp/inbound.ts";
import { type Refusal, refuse } from "../referee/refusal.ts";

const RETRY_SECONDS = 1;
const retryAfterMs = RETRY_SECONDS * 1000;

const UNAVAILABLE: Refusal = {
  ...refuse(
    "unavailable",
    `The world cannot take calls just now. Nothing was done. Try again in ${retryAfterMs} ms.`,
  ),
  retryAfterMs,
};

/** An error and not a refusal, since a refusal promises that nothing was written. */
export const INTERRUPTED = new ProtocolError(
  ProtocolErrorCode.InternalError,
  `The call was interrupted, and may or may not have taken effect. Repeat it with the same idempotencyKey in ${retryAfterMs} ms.`,
  { code: "interrupted", retryAfterMs },
);

function readCall({ body, request, response }: Posted) {
  response.setHeader("retry-after", RETRY_SECONDS);
  const inbound = readInbound(body, request.headers);
  return "code" in inbound ? {} : { id: inbound.message.id, manner: mannerOf(inbound) };
}

/** A plain tool call gets a tool's result, which is what a host shows its model. */
export function sendUnavailable(posted: Posted): void {
  const { id, manner } = readCall(posted);
  const error = { code: ProtocolErrorCode.InternalError, message: UNAVAILABLE.reason, data: UNAVAILABLE };
  if (manner) sendJson(posted.response, 200, resultBody(id, UNAVAILABLE, manner));
  else sendJson(posted.response, 503, errorBody(error, id));
}

export function sendInterrupted(posted: Posted): void {
  sendJson(posted.response, 200, errorBody(INTERRUPTED, readCall(posted).id));
}
