/** The Steward's calls go through the same tools as anybody's, whether or not the world is served. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../log/json.ts";
import type { Answer, Outcome } from "../mcp/tool.ts";
import { checkFormat } from "../store/database.ts";
import { readEndpoint } from "../world/endpoint.ts";
import { VERSION } from "../world/files.ts";
import { openWorld, STEWARD_FILE } from "../world/folder.ts";

type Name = "speak" | "propose" | "whoami";

async function callServer(url: string, name: Name, args: JsonObject): Promise<Outcome> {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const client = new Client({ name: "agora steward", version: VERSION });
  try {
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)));
    const { tools } = await client.listTools();
    if (!tools.some((tool) => tool.name === name))
      throw new Error(`The world is served read-only at ${url}, so it takes no orders.`);
    return (await client.callTool({ name, arguments: args })).structuredContent as Outcome;
  } finally {
    await client.close();
  }
}

async function callFolder(dir: string, name: Name, args: JsonObject): Promise<Outcome> {
  const { LocalWorld } = await import("../library/local-world.ts");
  const local = new LocalWorld(await openWorld(dir));
  return (await local.call(name, args as never).finally(() => local.close())) as Outcome;
}

export async function callAsSteward(dir: string, name: Name, given: JsonObject): Promise<Answer> {
  checkFormat(dir);
  const path = join(dir, STEWARD_FILE);
  if (!existsSync(path))
    throw new Error(`${path} is missing. A mirror has none; else restore it from a backup.`);
  const args = { ...given, sessionToken: readFileSync(path, "utf8").trim() };
  const url = await readEndpoint(dir);
  const outcome = await (url ? callServer(url, name, args) : callFolder(dir, name, args));
  if (outcome.ok) return outcome;
  throw new Error(
    outcome.code === "bad_token" ? `${path} is not this world's Steward token.` : outcome.reason,
  );
}
