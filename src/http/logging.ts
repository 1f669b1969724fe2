/** JSON lines on stderr. Logs travel further than a world's folder, so they hold nothing that a client sent. */
import { type FastifyReply, type FastifyRequest, type FastifyServerOptions, LogController } from "fastify";
import { DamagedVault } from "../store/vault.ts";

export type LogLevel = "silent" | "error" | "warn" | "info";

/** Where a fault happened, without its message, which may quote a credential or something sealed. The vault's never does. */
function describeFault(error: Error & { code?: string }) {
  const { name: type, code, stack = "", message } = error;
  const frames = stack.slice(stack.indexOf(message) + message.length).match(/^ {4}at .*$/gm) ?? [];
  return { type, code, message: error instanceof DamagedVault ? message : "", stack: frames.join("\n") };
}

/** Says nothing of a request, unless the server was at fault. */
class FaultsOnly extends LogController {
  override defaultErrorLog(error: Error, request: FastifyRequest, reply: FastifyReply): void {
    if (reply.statusCode >= 500) reply.log.error({ req: request, err: error }, "a request failed");
  }
}

export function logging(level: LogLevel = "silent"): FastifyServerOptions {
  if (level === "silent") return {};
  const serializers = {
    err: describeFault,
    req: ({ method, routeOptions }: FastifyRequest) => ({ method, route: routeOptions?.url }),
  };
  return {
    logger: { level, stream: process.stderr, serializers, formatters: { level: (level) => ({ level }) } },
    logController: new FaultsOnly({ disableRequestLogging: true }),
    // A child for each request would be the dearest thing on the hot path.
    childLoggerFactory: (logger) => logger,
  };
}
