/** One scripted inhabitant: an ordinary MCP client, which knows only what the tools tell it. */
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Vec } from "../../law/values.ts";
import { accepted, type Result, type ToolArguments, type ToolName } from "../../library/tools.ts";
import { MODERN_VERSION } from "../../mcp/protocol.ts";
import { VERSION } from "../../world/files.ts";
import type { Gait, Quarry } from "./play.ts";

export class Actor {
  destination: Vec | null = null;
  private sessionToken: string | undefined;
  private id: string | undefined;
  private isBusy = false;
  private lastCell = "";

  private constructor(
    private readonly client: Client,
    private readonly gait: Gait,
  ) {}

  static async arrive(url: URL, name: string, gait: Gait): Promise<Actor> {
    const client = new Client(
      { name, version: VERSION },
      { versionNegotiation: { mode: { pin: MODERN_VERSION } } },
    );
    await client.connect(new StreamableHTTPClientTransport(url));
    const actor = new Actor(client, gait);
    const granted = accepted(await actor.call("whoami", { intent: "register", name }));
    actor.sessionToken = granted.sessionToken;
    actor.id = granted.identityId;
    return actor;
  }

  async call<Name extends ToolName>(name: Name, args?: ToolArguments[Name]): Promise<Result<Name>> {
    const result = await this.client.callTool({
      name,
      arguments: { ...args, sessionToken: this.sessionToken },
    });
    return result.structuredContent as Result<Name>;
  }

  /** The quarry's id once it is within reach. Until then this heads for it, in place of the destination. */
  async seek({ type, within = Number.POSITIVE_INFINITY }: Quarry): Promise<string | undefined> {
    const seen = await this.call("observe", { type });
    if (!seen.ok) return undefined;
    const found = seen.nearby.find(
      (thing) => thing.id !== this.id && !("owner" in thing && thing.owner === this.id),
    );
    if (found === undefined) return undefined;
    this.isBusy = found.position !== null;
    if (found.position === null || (found.distance ?? 0) <= within) return found.id;
    await this.step(seen.position, found.position);
    return undefined;
  }

  /** Ends a beat. It calls the world even with nowhere to go, which keeps the world awake. */
  async walkOn(): Promise<void> {
    const { position } = accepted(await this.call("observe"));
    if (this.destination && !this.isBusy) await this.step(position, this.destination);
    this.isBusy = false;
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private async step(from: Vec, to: Vec): Promise<void> {
    const way = { x: to.x - from.x, y: to.y - from.y, z: to.z - from.z };
    const away = Math.max(...Object.values(way).map(Math.abs));
    if (away === 0) return;
    // If the last step went nowhere, somebody stood in the way. A shorter one lands elsewhere.
    const cell = JSON.stringify(from);
    const share = Math.min(1, (cell === this.lastCell ? 1 : this.gait.stride) / away);
    this.lastCell = cell;
    const delta = {
      x: Math.round(way.x * share),
      y: Math.round(way.y * share),
      z: Math.round(way.z * share),
    };
    await this.call("act", { verb: this.gait.verb, args: { [this.gait.param]: delta } });
  }
}
