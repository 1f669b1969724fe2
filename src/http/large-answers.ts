/** An answer stays in memory until it is read, which a client may never do. So large ones are counted. */
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { Seats } from "../mcp/limits.ts";
import { ANSWER, HELD } from "../world/limits.ts";
import { JSON_TYPE, problem, refuse } from "./routes/route.ts";
import type { Site } from "./site.ts";

const WHAT = "bytes of answers under way";

/** Add it before the hooks that compress. It returns how to run a route that makes its answer in slices. */
export function limitAnswers(app: FastifyInstance, { rateLimit }: Site) {
  const { answerBytes } = HELD;
  const seats = new Seats(rateLimit ? answerBytes : { ...answerBytes, each: answerBytes.all });

  app.addHook("onSend", (request, reply, payload, done) => {
    const { length } = typeof payload === "string" || Buffer.isBuffer(payload) ? payload : "";
    if (length <= ANSWER.smallBytes || reply.raw.destroyed) return done(null, payload);
    const full = seats.full(request.ip, WHAT);
    if (full === undefined) {
      reply.raw.once("close", seats.take(request.ip, length));
      return done(null, payload);
    }
    reply.code(429).removeHeader("etag").headers({ "retry-after": 1, "cache-control": "no-store" });
    reply.type(JSON_TYPE);
    return done(null, JSON.stringify(problem(429, full)));
  });

  return async ({ ip }: FastifyRequest, reply: FastifyReply, answer: () => unknown): Promise<unknown> => {
    const full = seats.full(ip, WHAT);
    if (full !== undefined) return refuse(reply.header("retry-after", 1), 429, full);
    const leave = seats.take(ip, ANSWER.slicedBytes);
    try {
      return await answer();
    } finally {
      leave();
    }
  };
}
