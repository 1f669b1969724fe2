/** Puts a world on a port, with its clock running. */
import type { AddressInfo } from "node:net";
import type { FastifyInstance } from "fastify";
import type { Service } from "../mcp/tool.ts";
import { FolderError } from "../store/database.ts";
import { Ticker, type TickerOptions } from "../world/ticker.ts";
import type { World } from "../world/world.ts";
import { createApp } from "./app.ts";
import type { Site } from "./site.ts";

export type Address = { readonly host: string; readonly port: number };

export type ServeOptions = Address & Site & TickerOptions & Pick<Service, "readOnly" | "inviteOnly">;

export type Serving = {
  readonly url: string;
  readonly app: FastifyInstance;
  readonly service: Service;
  /** Stops the clock and answers the calls in hand. The world stays open. */
  close(): Promise<void>;
};

/** Returns the URL that it listens on. */
export async function listen(app: FastifyInstance, { host, port }: Address): Promise<string> {
  try {
    await app.listen({ host, port });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EADDRINUSE" ? "the port is taken. Choose another with --port" : message;
    throw new FolderError(`Cannot listen on ${host}:${port}: ${cause}.`);
  }
  const shown = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host;
  return `http://${shown}:${(app.server.address() as AddressInfo).port}`;
}

export async function serveWorld(world: World, options: ServeOptions): Promise<Serving> {
  const { readOnly, inviteOnly } = options;
  const ticker = new Ticker(world, options);
  const service = { world, ticker, readOnly, inviteOnly };
  const app = createApp(world.public, service, options);
  const url = await listen(app, options);
  if (!readOnly) ticker.start();
  const close = async () => {
    ticker.stop();
    await app.close();
  };
  return { url, app, service, close };
}
