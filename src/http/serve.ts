/** Puts a world on a port, with its clock running. */
import type { AddressInfo } from "node:net";
import type { FastifyInstance } from "fastify";
import type { Service } from "../mcp/tool.ts";
import { FolderError } from "../store/database.ts";
import { DISK_FULL, watchDisk } from "../world/disk.ts";
import { removeEndpoint, writeEndpoint } from "../world/endpoint.ts";
import { isInviteOnly, setInviteOnly } from "../world/invitations.ts";
import { Ticker, type TickerOptions } from "../world/ticker.ts";
import type { World } from "../world/world.ts";
import { createApp } from "./app.ts";
import type { Site } from "./site.ts";

const SWEEP_MS = 20;
const GRACE_MS = 3000;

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
    await app.close();
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EADDRINUSE" ? "the port is taken. Choose another with --port" : message;
    throw new FolderError(`Cannot listen on ${host}:${port}: ${cause}.`);
  }
  const shown = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host.includes(":") ? `[${host}]` : host;
  return `http://${shown}:${(app.server.address() as AddressInfo).port}`;
}

/** Lets the calls in hand finish, then drops whoever is left, so that a stalled client cannot hold the server up. */
export async function shutDown(app: FastifyInstance): Promise<void> {
  // Node closes only the connections that are idle at first, and would keep the others alive.
  const sweep = setInterval(() => app.server.closeIdleConnections(), SWEEP_MS);
  const deadline = setTimeout(() => app.server.closeAllConnections(), GRACE_MS);
  try {
    await app.close();
  } finally {
    clearInterval(sweep);
    clearTimeout(deadline);
  }
}

export async function serveWorld(world: World, options: ServeOptions): Promise<Serving> {
  const { store, state } = world;
  const { readOnly, inviteOnly = isInviteOnly(store.vault) } = options;
  if (!readOnly) setInviteOnly(world, inviteOnly);
  await world.durable();
  const ticker = new Ticker(world, options);
  const service = { world, ticker, readOnly, inviteOnly };
  const app = createApp(world.public, service, { ...options, isDiskFull: () => world.pause !== undefined });
  store.onPackingFault = ({ message }) =>
    app.log.error({ cause: message }, "a segment could not be written; the next tick tries again");

  const url = await listen(app, options);
  const stopWatching = watchDisk(store.db.dir, (isFull, news) => {
    world.pause = isFull ? DISK_FULL : undefined;
    app.log.warn(news);
  });
  const close = async () => {
    removeEndpoint(store.db.dir);
    ticker.stop();
    await shutDown(app).finally(stopWatching);
    world.pause = undefined;
  };
  try {
    writeEndpoint(store.db.dir, url);
  } catch (error) {
    await close();
    throw error;
  }
  if (readOnly || state.clock.ended) ticker.stop();
  else ticker.start();
  app.log.info({ url, world: state.world.id, tick: state.clock.tick }, "serving");
  return { url, app, service, close };
}
