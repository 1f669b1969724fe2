/** What a public route is, and the pieces that several share. */
import type { FastifyReply, FastifyRequest } from "fastify";
import Type, { type Static, type TObject, type TProperties, type TSchema } from "typebox";
import type { PublicView } from "../../view/public.ts";
import type { TickerOptions } from "../../world/ticker.ts";
import type { Site } from "../site.ts";
import type { Answer, ShapeName } from "./shapes.ts";

export type Visit = {
  readonly view: PublicView;
  readonly site: Site & Pick<TickerOptions, "tickMs">;
  readonly request: FastifyRequest;
  readonly reply: FastifyReply;
};

/** A route that writes its own bytes returns the reply that it sent them with. */
type Answered<Shape> = (Shape extends ShapeName ? Answer<Shape> : never) | FastifyReply;

export type Route<Input extends TProperties = TProperties, Shape extends ShapeName = ShapeName> = {
  readonly urls: readonly string[];
  readonly summary: string;
  /** A name that the URL has as `:name` comes from the path, and the rest from the query. */
  readonly input?: Input;
  /** The shape of its JSON. */
  readonly shape?: Shape;
  /** The media type that it gives besides, or instead. */
  readonly media?: string;
  /** True if it builds a large answer over several turns of the event loop. */
  readonly sliced?: boolean;
  /** For a stream, the `data` of its frames. */
  readonly frames?: TSchema;
  answer(visit: Visit, input: Static<TObject<Input>>): Answered<Shape> | Promise<Answered<Shape>>;
};

export function route<Input extends TProperties, Shape extends ShapeName = never>(
  definition: Route<Input, Shape>,
): Route {
  return definition as unknown as Route;
}

const PROBLEM_CODES: Readonly<Record<number, string>> = {
  400: "bad_query",
  404: "not_found",
  409: "other_world",
  429: "rate_limited",
  503: "segment_lost",
};

export function problem(status: number, reason: string): Answer<"problem"> {
  return { ok: false, code: PROBLEM_CODES[status] ?? "failed", reason };
}

export function refuse(reply: FastifyReply, status: number, reason: string): FastifyReply {
  return reply.code(status).header("cache-control", "no-store").type(JSON_TYPE).send(problem(status, reason));
}

export const JSON_TYPE = "application/json; charset=utf-8";
export const IMMUTABLE = "public, max-age=31536000, immutable";

export function limit(usual: number, most: number) {
  return Type.Integer({ description: "The most in one page.", minimum: 1, maximum: most, default: usual });
}

export function words(description: string, maxLength = 256) {
  return Type.String({ description, minLength: 1, maxLength });
}

export function when({ state }: PublicView): { tick: number; horizon: number | null } {
  return { tick: state.clock.tick, horizon: state.clock.horizon };
}

/** A page ends early once it holds about this many characters. */
export const PAGE_CHARACTERS = 1024 * 1024;
