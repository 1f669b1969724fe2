/** Bounds on connections, and on how slowly a request may arrive. */
import type { Server } from "node:http";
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

export function limitConnections(server: Server, site: Site): void {
  server.maxConnections = HELD.connections.all;
  // A proxy, or another node, speaks for many from one address.
  if (!site.rateLimit || site.trustProxy || site.nodeHealth) return;
  const seats = new Seats(HELD.connections);
  server.on("connection", (socket) => {
    const address = socket.remoteAddress ?? "";
    if (seats.full(address, "connections")) socket.destroy();
    else socket.once("close", seats.take(address));
  });
}
