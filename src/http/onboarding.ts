/** What a model that knows only the origin reads first. */
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { readGuide, SKILLS, skillFile } from "../mcp/guides.ts";
import { onlyPost } from "./mcp-route.ts";
import { originOf, type Site } from "./site.ts";

const GUIDES = [
  { url: "/llms.txt", file: "public/llms.txt", type: "text/plain" },
  ...Object.keys(SKILLS).map((name) => ({
    url: `/${skillFile(name)}`,
    file: skillFile(name),
    type: "text/markdown",
  })),
];

const MIRROR_GUIDES = [{ url: "/llms.txt", file: "public/llms-mirror.txt", type: "text/plain" }];

export function onboardingRoutes(app: FastifyInstance, site: Site, isMirror: boolean): void {
  for (const { url, file, type } of isMirror ? MIRROR_GUIDES : GUIDES) {
    app.get(url, (request, reply) => {
      reply.type(`${type}; charset=utf-8`);
      reply.headers({
        "access-control-allow-origin": "*",
        "x-content-type-options": "nosniff",
        "cache-control": "no-cache",
      });
      return readGuide(file, originOf(site, request));
    });
  }
}

/** A hook for `GET /`, which is the spectators' page and the MCP URL at once. */
export function leadModels(request: FastifyRequest, reply: FastifyReply, done: () => void): void {
  const accept = request.headers.accept ?? "*/*";
  reply.headers({ link: '</llms.txt>; rel="alternate"; type="text/plain"', vary: "accept" });
  if (accept.includes("text/event-stream")) onlyPost(request, reply);
  else if (/text\/html|\/\*/.test(accept)) done();
  else reply.redirect("/llms.txt");
}
