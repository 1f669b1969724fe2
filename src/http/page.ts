/** The observatory: one static page, which reads the public API as any other client does. */
import compress from "@fastify/compress";
import helmet from "@fastify/helmet";
import serveFiles from "@fastify/static";
import type { FastifyInstance } from "fastify";
import { shipped } from "../world/files.ts";
import { leadModels } from "./onboarding.ts";

const ROOT = shipped("dist/page");
const SELF = ["'self'"];
const NONE = ["'none'"];

/** A worker runs under the policy that its own script came with, so only the verifier may compile WebAssembly. */
const VERIFIER = /^\/assets\/fold-worker-[\w-]+\.js$/;

function policy(scriptSrc: string[]) {
  const own = { styleSrc: SELF, fontSrc: SELF, imgSrc: SELF, connectSrc: SELF, workerSrc: SELF };
  const directives = {
    defaultSrc: NONE,
    scriptSrc,
    ...own,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  };
  return { useDefaults: false, directives };
}

export async function pageRoutes(app: FastifyInstance): Promise<void> {
  await app.register(helmet, {
    contentSecurityPolicy: policy(SELF),
    // These three mean something only over HTTPS, and draw complaints from browsers elsewhere.
    strictTransportSecurity: false,
    crossOriginOpenerPolicy: false,
    originAgentCluster: false,
  });
  await app.register(compress, { globalDecompression: false });
  await app.register(serveFiles, { root: ROOT, serve: false });

  app.get("/", { onRequest: leadModels }, (_request, reply) => reply.sendFile("index.html"));
  app.get<{ Params: { file: string } }>("/assets/:file", async ({ url, params }, reply) => {
    if (VERIFIER.test(url))
      await reply.helmet({ contentSecurityPolicy: policy([...SELF, "'wasm-unsafe-eval'"]) });
    // Each name holds a hash of its content.
    return reply.sendFile(`assets/${params.file}`, { immutable: true, maxAge: "1y" });
  });
}
