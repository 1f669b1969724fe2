/** Bounds on connections, and on how slowly a request may arrive. */
import type { Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Seats } from "../mcp/limits.ts";
import { HELD, REQUEST } from "../world/limits.ts";
import type { Site } from "./site.ts";

const CHECK_EVERY_MS = 1000;

export function serverLimits() {
  const { headerBytes, headersMs, wholeMs, silenceMs } = REQUEST;
  return {
    requestTimeout: wholeMs,
    connectionTimeout: silenceMs,
    http: {
      maxHeaderSize: headerBytes,
      headersTimeout: headersMs,
      connectionsCheckingInterval: CHECK_EVERY_MS,
    },
  };
}

const queued = new WeakMap<Socket, Set<ServerResponse>>();

/** Node never closes a response that waits behind another on its connection, so what it holds would never be given up. */
function closeWith(socket: Socket, response: ServerResponse): void {
  const waiting = queued.get(socket) ?? new Set();
  if (!queued.has(socket)) {
    queued.set(socket, waiting);
    socket.once("close", () => {
      for (const each of waiting) each.destroy().emit("close");
    });
  }
  waiting.add(response.once("socket", () => waiting.delete(response)));
}

export function limitConnections(server: Server, site: Site): void {
  server.maxConnections = HELD.connections.all;
  server.on("request", ({ socket }, response) => response.socket ?? closeWith(socket, response));
  // A proxy, or another node, speaks for many from one address.
  if (!site.rateLimit || site.trustProxy || site.nodeHealth) return;
  const seats = new Seats(HELD.connections);
  server.on("connection", (socket) => {
    const address = socket.remoteAddress ?? "";
    if (seats.full(address, "connections")) socket.destroy();
    else socket.once("close", seats.take(address));
  });
}
