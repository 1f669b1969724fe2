/** Every GET. These routes are given the public view, and nothing else of the world. */
import type { FastifyInstance } from "fastify";
import type { PublicView } from "../view/public.ts";
import type { Site } from "./site.ts";

export function publicRoutes(app: FastifyInstance, view: PublicView, _site: Site): void {
  app.get("/health", () => ({ ok: true, tick: view.state.clock.tick }));
}
