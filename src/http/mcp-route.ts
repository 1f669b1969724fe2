/** The MCP endpoint: the only route that writes. */
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import type { FastifyInstance } from "fastify";
import { serverFactory } from "../mcp/server.ts";
import type { Envelope, Service } from "../mcp/tool.ts";
import { originOf, type Site } from "./site.ts";

export function mcpRoute(app: FastifyInstance, service: Service, site: Site): void {
  const createServer = serverFactory(service);
  const handler = createMcpHandler(({ authInfo }) => createServer(authInfo?.extra as Envelope));
  const handle = toNodeHandler(handler);
  app.addHook("preClose", () => handler.close());

  for (const url of ["/", "/mcp"]) {
    app.post(url, async (request, reply) => {
      const bearer = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? "")?.[1];
      const extra: Envelope = { origin: originOf(site, request), address: request.ip, bearer };
      reply.hijack();
      const auth = { token: "", clientId: "", scopes: [], extra };
      await handle(Object.assign(request.raw, { auth }), reply.raw, request.body);
    });
  }
}
