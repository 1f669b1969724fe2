/** Reads a POST's body, and mends what hand-written clients leave out, before either path sees it. */
import type { IncomingHttpHeaders } from "node:http";
import {
  CLIENT_CAPABILITIES_META_KEY,
  INVALID_REQUEST,
  PARSE_ERROR,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { isObject, type Json } from "../log/json.ts";
import { checkTexts } from "./arguments.ts";

export type Fields = Record<string, Json | undefined>;

export type Inbound = {
  readonly message: Fields;
  /** The message's own `params`, or an empty object. */
  readonly params: Fields;
  /** A call's `arguments`. They are lifted out, since the tools explain a fault in them better than the SDK. */
  readonly args: unknown;
  readonly headers: IncomingHttpHeaders;
};

type RpcError = { readonly code: number; readonly message: string; readonly data?: unknown };

const utf8 = new TextDecoder("utf-8", { fatal: true });
const PLAIN_HEADER = /^[!-~]+$/;

export function errorBody(error: RpcError, id: unknown = null): string {
  const echoed = typeof id === "string" || typeof id === "number" ? id : null;
  const { code, message, data } = error;
  return JSON.stringify({ jsonrpc: "2.0", id: echoed, error: { code, message, data } });
}

function asHeader(value: Json | undefined): string | undefined {
  if (typeof value !== "string") return undefined;
  return PLAIN_HEADER.test(value) ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

/** Only when all three are absent: a client that sends any of them is held to the protocol. */
function deriveHeaders({ message, params, headers }: Inbound): void {
  if ((headers["mcp-protocol-version"] ?? headers["mcp-method"] ?? headers["mcp-name"]) !== undefined) return;
  const meta = params._meta as Fields;
  if (!isObject(meta) || meta[PROTOCOL_VERSION_META_KEY] === undefined) return;
  (meta as Fields)[CLIENT_CAPABILITIES_META_KEY] ??= {};
  headers["mcp-protocol-version"] = asHeader(meta[PROTOCOL_VERSION_META_KEY]);
  headers["mcp-method"] = asHeader(message.method);
  headers["mcp-name"] = asHeader(params.name ?? params.uri);
}

/** The SDK silently drops an answer that is a bare string. */
function wrapAnswers(responses: Fields): Json {
  const wrap = (key: string, answer: Json | undefined) =>
    typeof answer === "string" ? { action: "accept", content: { [key]: answer } } : answer;
  return Object.fromEntries(Object.entries(responses).map(([key, answer]) => [key, wrap(key, answer)]));
}

export function readInbound(body: Uint8Array | undefined, headers: IncomingHttpHeaders): Inbound | RpcError {
  let parsed: unknown;
  try {
    parsed = JSON.parse(utf8.decode(body));
  } catch (error) {
    return { code: PARSE_ERROR, message: `The body is not JSON in UTF-8: ${(error as Error).message}` };
  }
  if (!isObject(parsed))
    return {
      code: INVALID_REQUEST,
      message: "The body must be one JSON-RPC request. Batches are not served.",
    };

  const message = parsed as Fields;
  const params: Fields = {};
  let args: unknown;
  if (isObject(message.params)) {
    for (const key in message.params) {
      const value = message.params[key];
      if (key === "arguments") args = value;
      else if (value !== null && key !== "__proto__") params[key] = value;
    }
    message.params = params;
  } else if (message.params === null) delete message.params;
  const malformed = checkTexts(message);
  if (malformed) return { code: INVALID_REQUEST, message: malformed.reason };

  if (isObject(params.inputResponses)) params.inputResponses = wrapAnswers(params.inputResponses);
  const inbound = { message, params, args, headers };
  deriveHeaders(inbound);
  return inbound;
}
