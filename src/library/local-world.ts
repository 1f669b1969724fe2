import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { JsonObject } from "../log/json.ts";
import { callTool, findTool } from "../mcp/call.ts";
import type { Outcome, Service } from "../mcp/tool.ts";
import { openWorld } from "../world/folder.ts";
import type { GenesisSpec } from "../world/genesis.ts";
import { seededSources, systemSources } from "../world/sources.ts";
import { Ticker } from "../world/ticker.ts";
import type { World } from "../world/world.ts";

export type ToolName =
  "whoami" | "rules" | "docket" | "history" | "observe" | "act" | "inspect" | "propose" | "vote" | "speak";

export type LocalWorldOptions = {
  /** A preset's name, a file's path, or what such a file holds. */
  readonly genesis?: string | GenesisSpec;
  /** The same seed and the same calls give the same log. */
  readonly seed?: string;
  /** A folder to keep the world in, or to open it from. Without one, it is gone when closed. */
  readonly dir?: string;
};

export type LocalWorld = {
  readonly world: World;
  /** Calls one of the ten tools. An inhabitant passes its `sessionToken` among the arguments. */
  call(tool: ToolName, args?: JsonObject): Promise<Outcome>;
  /** Closes ticks, whether or not anybody is present. */
  tick(count?: number): Promise<void>;
  close(): Promise<void>;
};

const ENVELOPE = { origin: "http://localhost", address: "library" };

export async function createWorld({
  genesis = "agora",
  seed,
  dir,
}: LocalWorldOptions = {}): Promise<LocalWorld> {
  const folder = dir ?? mkdtempSync(join(tmpdir(), "agora-"));
  const sources = seed === undefined ? systemSources() : seededSources(seed);
  const world = await openWorld(folder, {
    genesis,
    sources,
    access: dir === undefined ? "scratch" : "write",
  });
  const service: Service = { world, ticker: new Ticker(world) };
  return {
    world,
    async call(name, args = {}) {
      const tool = findTool(service, name);
      if (tool === undefined) throw new Error(`There is no tool "${name}".`);
      return JSON.parse(JSON.stringify(await callTool(service, tool, args, ENVELOPE)));
    },
    async tick(count = 1) {
      for (let closed = 0; closed < count; closed++) {
        const result = world.closeTick();
        if (!result.ok) throw new Error(result.reason);
        await world.durable();
      }
    },
    async close() {
      service.ticker.stop();
      await world.close();
      if (dir === undefined) rmSync(folder, { recursive: true });
    },
  };
}
