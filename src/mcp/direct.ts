/**
 * Answers a plain, well-formed `tools/call` without the SDK, which costs ten times the call itself.
 * Anything odd or wrong is left to the SDK, and a test holds the two to the same answers.
 */
import {
  CLIENT_CAPABILITIES_META_KEY,
  classifyInboundRequest,
  PROTOCOL_VERSION_META_KEY,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { isObject } from "../log/json.ts";
import { writeResult } from "../view/written.ts";
import type { Fields, Inbound } from "./inbound.ts";
import { MODERN_VERSION, SERVER_INFO } from "./protocol.ts";
import { canFillForms } from "./server.ts";
import type { Result } from "./tool.ts";

/** How a plain call is to be answered. `trailer` is what its era adds to a result. */
type Manner = { readonly canAsk: boolean; readonly trailer: string };

const LEGACY: Manner = { canAsk: false, trailer: "" };
const MODERN_TRAILER = `,"resultType":"complete","_meta":${JSON.stringify({ [SERVER_INFO_META_KEY]: SERVER_INFO })}`;
const RESERVED = "io.modelcontextprotocol/";

/** A client says the same of itself on every call, so the SDK is asked only once whether that is valid. */
const manners = new LRUCache<string, Manner | false>({
  maxSize: 1 << 20,
  sizeCalculation: (_manner, key) => key.length,
});

const isId = (value: unknown) => typeof value === "string" || Number.isSafeInteger(value);

function hasOnly(fields: Fields, known: readonly string[]): boolean {
  for (const key in fields) if (!known.includes(key)) return false;
  return true;
}

/** The protocol's own keys. Hosts add others, which differ on every call and which nothing reads. */
function reservedIn(meta: Fields): string {
  let reserved = "";
  for (const key in meta) if (key.startsWith(RESERVED)) reserved += JSON.stringify([key, meta[key]]);
  return reserved;
}

function modernManner({ message }: Inbound, meta: Fields, reserved: string): Manner | false {
  let manner = manners.get(reserved);
  if (manner === undefined) {
    const { kind } = classifyInboundRequest({ httpMethod: "POST", body: message });
    const canAsk = kind === "modern" && canFillForms(meta[CLIENT_CAPABILITIES_META_KEY]);
    manner = kind === "modern" && { canAsk, trailer: MODERN_TRAILER };
    manners.set(reserved, manner);
  }
  return manner;
}

const MESSAGE_KEYS = ["jsonrpc", "id", "method", "params"];
const PARAMS_KEYS = ["name", "_meta"];

/** False for anything but a plain call. */
export function mannerOf(inbound: Inbound): Manner | false {
  const { message, params, headers } = inbound;
  const meta = params._meta ?? {};
  if (message.method !== "tools/call" || message.jsonrpc !== "2.0" || !isId(message.id)) return false;
  if (!hasOnly(message, MESSAGE_KEYS) || !hasOnly(params, PARAMS_KEYS) || !isObject(meta)) return false;
  if (meta.progressToken !== undefined && !isId(meta.progressToken)) return false;

  const version = headers["mcp-protocol-version"] as string | undefined;
  const reserved = reservedIn(meta);
  if (reserved === "")
    return (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version)) && LEGACY;
  return (
    version === MODERN_VERSION &&
    meta[PROTOCOL_VERSION_META_KEY] === version &&
    headers["mcp-method"] === message.method &&
    headers["mcp-name"] === params.name &&
    modernManner(inbound, meta, reserved)
  );
}

/** `toolResult` in a response, with the outcome serialised only once. */
export function resultBody(id: unknown, outcome: Result, { trailer }: Manner): string {
  const { json, escaped } = writeResult(outcome);
  const content = `[{"type":"text","text":"${escaped}"}]`;
  const flag = outcome.ok ? "" : ',"isError":true';
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{"content":${content},"structuredContent":${json}${flag}${trailer}}}`;
}
