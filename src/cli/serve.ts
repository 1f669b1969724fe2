import { Command } from "commander";
import { type ServeOptions, serveWorld } from "../http/serve.ts";
import { isPrivate } from "../http/site.ts";
import type { Store } from "../store/store.ts";
import { openWorld } from "../world/folder.ts";
import { isInviteOnly } from "../world/invitations.ts";
import * as shared from "./options.ts";
import { listOf, option, webOrigin, wholeNumber } from "./options.ts";
import { complain, examples, report } from "./output.ts";
import { interrupted } from "./signals.ts";

type Flags = ServeOptions & { genesis?: string; allowOrigin?: string[]; postgres?: string; json?: boolean };

function announce(dir: string, listening: string, { open, vault }: Store, flags: Flags): void {
  const { world, clock } = open;
  const url = flags.publicUrl ?? listening;
  const mcpJson = { mcpServers: { agora: { type: "http", url: `${url}/mcp` } } };
  const notes = [
    clock.ended && "This world has ended. It can only be read.",
    clock.halt !== null && "The Steward has halted it. `agora steward lift` lets it go on.",
    flags.readOnly && "It is read-only: nothing is written, and no tick closes.",
    (flags.inviteOnly ?? isInviteOnly(vault)) && `Newcomers need an invitation from: agora invite ${dir}`,
  ];
  report(
    flags.json,
    { world: world.id, tick: clock.tick, listening, url, mcpJson },
    `Agora is serving ${dir} at ${listening} (tick ${clock.tick}).`,
    ...notes.filter((note) => typeof note === "string"),
    "",
    `  Watch    ${url}/`,
    `  Connect  ${url}/mcp`,
    "",
    "Paste this into your model's host, then ask the model to call whoami:",
    "",
    `  ${JSON.stringify(mcpJson)}`,
  );
}

async function serve(dir: string, flags: Flags): Promise<void> {
  const { genesis, readOnly, allowOrigin, postgres } = flags;
  const options = { ...flags, allowOrigins: allowOrigin };
  if (/^postgres(ql)?:\/\//i.test(dir))
    throw new Error("A database is not a folder. Give its URL as --postgres <url>.");
  if (postgres !== undefined) {
    const { serveNode } = await import("./serve-cluster.ts");
    return serveNode(dir, { ...options, postgres }, (url, store) => announce(dir, url, store, flags));
  }
  const stop = interrupted();
  const world = await openWorld(dir, { genesis, readOnly, create: true, toPublish: !isPrivate(options) });
  world.on("failed", (error) => {
    complain(`A commit failed, so the world has stopped: ${error.message}`);
    process.exit(1);
  });
  try {
    const serving = await serveWorld(world, options);
    announce(dir, serving.url, world.store, flags);
    serving.app.log.info({ signal: await stop }, "stopping");
    await serving.close();
  } finally {
    await world.close();
  }
}

export const serveCommand = new Command("serve")
  .description("Serve a world, creating it if need be.")
  .addArgument(shared.folderArgument())
  .addOption(shared.portOption())
  .addOption(shared.hostOption())
  .addOption(shared.publicUrlOption())
  .addOption(shared.trustProxyOption())
  .addOption(
    option("--allow-origin <origins>", "other web origins that may call MCP").argParser(listOf(webOrigin)),
  )
  .addOption(shared.genesisOption())
  .addOption(
    option("--tick-ms <ms>", "the wall-clock length of a tick; the law is untouched").argParser(
      wholeNumber(1, 86_400_000),
    ),
  )
  .addOption(option("--lockstep", "also close a tick once everyone has sent act with done: true"))
  .addOption(option("--read-only", "offer no writing tool, write nothing and close no tick"))
  .addOption(
    option("--invite-only", "from now on, register only those who bring a token from `agora invite`"),
  )
  .addOption(option("--no-invite-only", "from now on, let anybody register again"))
  .addOption(shared.postgresOption().conflicts("readOnly"))
  .addOption(
    option("--advertise-url <url>", "where other nodes reach this one (default: where it listens)").argParser(
      webOrigin,
    ),
  )
  .addOption(shared.rateLimitOption())
  .addOption(shared.logLevelOption())
  .addOption(shared.jsonOption())
  .addHelpText(
    "after",
    examples(
      "agora serve",
      "agora serve ./lab --genesis sandbox --lockstep --no-rate-limit",
      "agora serve /var/lib/agora/world --public-url https://agora.example.org --trust-proxy",
    ),
  )
  .action(serve);
