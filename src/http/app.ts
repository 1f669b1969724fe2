import Fastify, { type FastifyInstance } from "fastify";
import type { Service } from "../mcp/tool.ts";
import type { PublicView } from "../view/public.ts";
import { limitConnections, serverLimits } from "./connections.ts";
import type { Desk } from "./desk.ts";
import { logging } from "./logging.ts";
import { mcpRoute } from "./mcp-route.ts";
import { onboardingRoutes } from "./onboarding.ts";
import { pageRoutes } from "./page.ts";
import { publicRoutes } from "./public-routes.ts";
import type { Site } from "./site.ts";

/** A mirror has no service, and so no MCP. Each half is its own scope, so one's hooks never slow the other. */
export function createApp(view: PublicView, service: Service | Desk | null, site: Site): FastifyInstance {
  // Only the nearest hop: a client can write whatever it likes further down X-Forwarded-For.
  const trustProxy = site.trustProxy ? (_address: string, hop: number) => hop === 0 : false;
  const app = Fastify({ ...logging(site.logLevel), ...serverLimits(), trustProxy });
  limitConnections(app.server, site);
  app.register(async (scope) => publicRoutes(scope, view, site));
  app.register(pageRoutes);
  if (service) app.register(async (scope) => mcpRoute(scope, service, site));
  app.register(async (scope) => onboardingRoutes(scope, site, service === null));
  return app;
}
