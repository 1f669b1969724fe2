/** The public API. Its routes are given the public view, and nothing else of the world. */
import { constants } from "node:zlib";
import compress from "@fastify/compress";
import cors from "@fastify/cors";
import etag from "@fastify/etag";
import helmet from "@fastify/helmet";
import rateLimit from "@fastify/rate-limit";
import swagger from "@fastify/swagger";
import type { FastifyError, FastifyInstance, FastifySchema, FastifySchemaValidationError } from "fastify";
import Type, { type TProperties } from "typebox";
import { excerpt } from "../law/quote.ts";
import { HEAD_HEADERS } from "../log/record.ts";
import { atEndOfTurn, checkTurn } from "../mcp/overload.ts";
import { LostSegment } from "../store/segment-files.ts";
import type { PublicView } from "../view/public.ts";
import { VERSION } from "../world/files.ts";
import { OVERLOAD, PUBLIC_RATE } from "../world/limits.ts";
import { limitAnswers } from "./large-answers.ts";
import { eventRoutes } from "./routes/events.ts";
import { governanceRoutes } from "./routes/governance.ts";
import { identityRoutes } from "./routes/identities.ts";
import { logRoutes } from "./routes/log.ts";
import { mapRoutes } from "./routes/map.ts";
import { pulseRoutes } from "./routes/pulse.ts";
import { type Route, refuse, route } from "./routes/route.ts";
import { SHAPES } from "./routes/shapes.ts";
import { stateRoutes } from "./routes/state.ts";
import type { Site } from "./site.ts";
import { Hub } from "./streams/hub.ts";
import { EVENT_STREAM, streamRoutes } from "./streams/routes.ts";

const openApiRoute = route({
  urls: ["/openapi.json"],
  summary: "This description",
  media: "application/json",
  answer: ({ request, reply }) => reply.send(request.server.swagger()),
});

async function registerPlugins(app: FastifyInstance, site: Site): Promise<void> {
  await app.register(cors, {
    methods: ["GET", "HEAD"],
    allowedHeaders: ["if-none-match", "last-event-id", "cache-control"],
    exposedHeaders: ["etag", "retry-after", ...Object.values(HEAD_HEADERS)],
    maxAge: 86_400,
  });
  await app.register(helmet, {
    contentSecurityPolicy: { useDefaults: false, directives: { defaultSrc: ["'none'"] } },
    crossOriginResourcePolicy: { policy: "cross-origin" },
    // Whether a whole domain is HTTPS only is for its operator to say.
    strictTransportSecurity: false,
  });
  if (site.rateLimit) await app.register(rateLimit, { ...PUBLIC_RATE });
  await app.register(etag, { weak: true });
  await app.register(compress, {
    encodings: ["gzip"],
    zlibOptions: { level: constants.Z_BEST_SPEED },
    customTypes: /^application\/jsonl/,
    globalDecompression: false,
  });
  const info = { title: "Agora", version: VERSION, description: "Read-only, and open to all." };
  await app.register(swagger, { openapi: { openapi: "3.1.0", info } });
}

function schemaOf({ summary, input = {}, shape, media, frames = {} }: Route, url: string) {
  const params: TProperties = {};
  const query: TProperties = {};
  for (const [name, schema] of Object.entries(input)) {
    if (url.includes(`:${name}`)) params[name] = schema;
    // What has a default is always there for the route, and need not be sent.
    else query[name] = Type.Optional(schema);
  }
  const content = {
    ...(media && { [media]: { schema: frames } }),
    ...(shape && { "application/json": { schema: SHAPES[shape] } }),
  };
  const response = { 200: { description: summary, content }, "4xx": SHAPES.problem };
  const schema: FastifySchema = {
    summary,
    params: Type.Object(params),
    querystring: Type.Object(query),
    response,
  };
  return { schema, names: Object.keys(query) };
}

function explain([error]: FastifySchemaValidationError[]): Error {
  const { instancePath, message, params } = error as FastifySchemaValidationError;
  const allowed = Array.isArray(params.allowedValues) ? `: ${params.allowedValues.join(", ")}` : "";
  return new Error(`${instancePath.slice(1)} ${message}${allowed}.`);
}

export async function publicRoutes(app: FastifyInstance, view: PublicView, site: Site): Promise<void> {
  const inSlices = limitAnswers(app, site);
  await registerPlugins(app, site);
  // Response schemas describe. Serialising by them would reorder rows, and drop what they do not name.
  app.setSerializerCompiler(() => (body) => JSON.stringify(body));
  app.setSchemaErrorFormatter(explain);
  app.setNotFoundHandler(({ method, url }, reply) =>
    refuse(reply, 404, `There is no ${method} ${excerpt(url)}. /openapi.json lists the routes.`),
  );
  app.setErrorHandler<FastifyError>((err, req, reply) => {
    const { statusCode = 500, message } = err;
    if (statusCode < 500) return refuse(reply, statusCode, message);
    if (err instanceof LostSegment) {
      req.log.error({ cause: message }, "a segment is lost");
      return refuse(reply, 503, message);
    }
    req.log.error({ req, err }, "a request failed");
    return refuse(reply, 500, "The server could not answer.");
  });

  const hub = new Hub(view);
  app.addHook("preClose", async () => hub.close());

  const routes = [
    ...pulseRoutes,
    ...governanceRoutes,
    ...identityRoutes,
    ...mapRoutes,
    ...stateRoutes,
    ...eventRoutes,
    ...streamRoutes(hub),
    ...logRoutes,
    openApiRoute,
  ];
  for (const definition of routes) {
    for (const url of definition.urls) {
      const { schema, names } = schemaOf(definition, url);
      const exposeHeadRoute = definition.media !== EVENT_STREAM;
      app.get(url, { schema, exposeHeadRoute }, async (request, reply) => {
        await new Promise<void>(atEndOfTurn);
        const shed = site.rateLimit && url !== "/health" ? checkTurn() : undefined;
        if (shed) return refuse(reply.header("retry-after", OVERLOAD.retryMs / 1000), 429, shed.reason);
        // A misspelt filter would otherwise give an answer that looks right.
        const unknown = Object.keys(request.query as object).find((name) => !names.includes(name));
        if (unknown !== undefined)
          return refuse(
            reply,
            400,
            `${url} has no parameter ${excerpt(unknown)}. It takes: ${names.join(", ") || "none"}.`,
          );
        reply.header("cache-control", "no-cache");
        const input = Object.assign({}, request.query, request.params);
        const answer = () => definition.answer({ view, site, request, reply }, input);
        return definition.sliced ? inSlices(request, reply, answer) : answer();
      });
    }
  }
}
