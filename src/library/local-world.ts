/** A world in this process, with no network and no wall clock. */
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { LogRecord } from "../log/record.ts";
import { callTool, findTool } from "../mcp/call.ts";
import type { Service } from "../mcp/tool.ts";
import { checkEventTypes } from "../referee/event-types.ts";
import type { Clock } from "../referee/rows.ts";
import type { EventQuery, PublicEvent } from "../view/public.ts";
import { jsonOf } from "../view/written.ts";
import { type OpenOptions, openWorld } from "../world/folder.ts";
import { forkWorld } from "../world/fork.ts";
import type { GenesisSpec } from "../world/genesis.ts";
import { seededSources, systemSources } from "../world/sources.ts";
import { removeTemporary, temporaryFolder } from "../world/staging.ts";
import { Ticker } from "../world/ticker.ts";
import type { World } from "../world/world.ts";
import { eventPages } from "./events.ts";
import {
  accepted,
  type Inhabitant,
  type Result,
  TOOL_NAMES,
  type ToolArguments,
  type ToolName,
} from "./tools.ts";

type Keeping = {
  /** The same seed and the same calls give the same log. Whoever knows it knows every secret, so it is served to this machine alone. */
  readonly seed?: string;
  /** A folder to keep the world in. Without one, it is gone when closed. */
  readonly dir?: string;
};

export type WorldOptions = Keeping & {
  /** A preset's name, a file's path, or what such a file holds. */
  readonly genesis?: string | GenesisSpec;
};

export type ForkOptions = Keeping & {
  /** The last tick that the two share. It must be released. The default is the newest that is. */
  readonly at?: number;
  /** Whether inhabitants' tokens work in the fork too. By default they do. */
  readonly credentials?: boolean;
};

export type EventFilter = Pick<EventQuery, "types" | "class" | "actor" | "entity" | "proposal"> & {
  /** An event's id. */
  readonly after?: number;
};

const ENVELOPE = { origin: "http://localhost", address: "library" };
const FORKS_MADE = "forks-made";

/** As over the wire: neither side can change what the other holds. */
const copied = (value: unknown) => JSON.parse(JSON.stringify(value));

export class LocalWorld {
  private readonly service: Service;
  private closing: Promise<void> | undefined;

  /** Use `createWorld`. */
  constructor(
    /** The engine itself. It is not part of the stable interface. */
    readonly world: World,
    private readonly seed?: string,
    private readonly temporary?: string,
  ) {
    this.service = { world, ticker: new Ticker(world) };
  }

  get id(): string {
    return this.world.state.world.id;
  }

  get clock(): Pick<Clock, "tick" | "horizon" | "ended"> {
    const { tick, horizon, ended } = this.world.state.clock;
    return { tick, horizon, ended };
  }

  /** The id of the newest public event. */
  get cursor(): number {
    return this.world.public.cursor;
  }

  /** Calls one of the ten tools, as a stranger unless there is a `sessionToken` among the arguments. */
  async call<Name extends ToolName>(name: Name, args?: ToolArguments[Name]): Promise<Result<Name>> {
    this.checkOpen();
    const tool = findTool(this.service, name);
    if (tool === undefined) throw new Error(`There is no tool "${name}". They are ${TOOL_NAMES.join(", ")}.`);
    return JSON.parse(jsonOf(await callTool(this.service, tool, copied(args ?? {}), ENVELOPE)));
  }

  /** The ten tools, as whoever holds the token. */
  as(sessionToken: string): Inhabitant {
    const tools = TOOL_NAMES.map((name) => [name, (args = {}) => this.call(name, { ...args, sessionToken })]);
    return { ...Object.fromEntries(tools), sessionToken };
  }

  /** Throws if the name is refused. */
  async register(name: string): Promise<Inhabitant> {
    const { sessionToken } = accepted(await this.call("whoami", { intent: "register", name }));
    return this.as(sessionToken as string);
  }

  /** Closes ticks, whether or not anybody is present. Throws if the world is halted or has ended. */
  async tick(count = 1): Promise<void> {
    if (!Number.isSafeInteger(count) || count < 0) throw new RangeError(`Cannot close ${count} ticks.`);
    for (let closed = 0; closed < count; closed++) await this.closeTick(false);
  }

  /** Closes a last tick, and releases all that is still sealed. */
  async end(): Promise<void> {
    await this.closeTick(true);
    this.service.ticker.stop();
  }

  /** Public events, in the order in which they became public. */
  *events({ after, ...filter }: EventFilter = {}): Generator<PublicEvent> {
    this.checkOpen();
    const misspelt = checkEventTypes(filter.types);
    if (misspelt) throw new RangeError(misspelt);
    for (const page of eventPages(this.world.public, { ...filter, cursor: after }))
      for (const { json } of page.events) yield JSON.parse(json);
  }

  /** The whole log, with its sealed parts, released or not. */
  async *records(): AsyncGenerator<LogRecord> {
    this.checkOpen();
    await this.world.durable();
    for await (const run of this.world.store.archive.runsFrom(0)) yield* run;
  }

  /** A new world that shares this one's past. To act in it as an inhabitant of this one, see `as`. */
  async fork({ at, dir, seed = this.seed, credentials }: ForkOptions = {}): Promise<LocalWorld> {
    this.checkOpen();
    const { world } = this;
    // The count is kept with the world, so that no two of its forks share keys, whatever their seeds.
    const number = (world.store.vault.get<number>(FORKS_MADE) ?? 0) + 1;
    world.keep(FORKS_MADE, number);
    await world.durable();
    return start({ dir, seed: seed && `${seed}/fork/${this.id}/${number}` }, async (folder, options) => {
      await forkWorld(world.store, folder, { ...options, at, credentials });
      return openWorld(folder, options);
    });
  }

  /** Lets go of the world's folder. One without a `dir` is gone. */
  close(): Promise<void> {
    this.service.ticker.stop();
    this.closing ??= this.world.close().finally(() => this.temporary && removeTemporary(this.temporary));
    return this.closing;
  }

  private async closeTick(last: boolean): Promise<void> {
    this.checkOpen();
    accepted(this.world.closeTick(last));
    await this.world.durable();
  }

  private checkOpen(): void {
    if (this.closing) throw new Error("This world has been closed.");
  }
}

async function start(
  { dir, seed }: Keeping,
  open: (folder: string, options: OpenOptions) => Promise<World>,
): Promise<LocalWorld> {
  if (seed === "") throw new RangeError("A seed cannot be empty. Leave it out for a random world.");
  const sources = seed === undefined ? systemSources() : seededSources(seed);
  if (dir !== undefined) return new LocalWorld(await open(dir, { sources }), seed);
  const temporary = temporaryFolder(tmpdir());
  try {
    return new LocalWorld(
      await open(join(temporary, "world"), { sources, access: "scratch" }),
      seed,
      temporary,
    );
  } catch (error) {
    removeTemporary(temporary);
    throw error;
  }
}

/** Makes a world, or opens the one that `dir` holds. */
export function createWorld({ genesis, ...keeping }: WorldOptions = {}): Promise<LocalWorld> {
  return start(keeping, (folder, options) => openWorld(folder, { ...options, genesis, create: true }));
}
