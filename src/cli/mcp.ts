import { Command } from "commander";
import { isLoopback } from "../http/site.ts";
import { runBridge } from "../mcp/bridge/bridge.ts";
import { defaultKeyring } from "../mcp/bridge/keyring.ts";
import { readEndpoint } from "../world/endpoint.ts";
import { option } from "./options.ts";
import { complain, examples } from "./output.ts";

type Options = { readonly name?: string; readonly invite?: string; readonly keyring?: string };

async function locate(target: string): Promise<URL> {
  const served = /^https?:\/\//i.test(target) ? target : await readEndpoint(target, "mcp");
  if (served === undefined)
    throw new Error(
      `Nobody is serving ${target}. Start \`agora serve ${target}\`, or give a URL that begins with http.`,
    );
  const url = URL.parse(served);
  if (url === null) throw new Error(`${served} is not a URL.`);
  url.pathname = url.pathname.replace(/(\/mcp)?\/?$/, "/mcp");
  return url;
}

export const mcpCommand = new Command("mcp")
  .description("Connect a host that speaks MCP on stdio to a served world.")
  .argument("<url|dir>", "the world's URL, or the folder that is being served")
  .addOption(
    option("--name <name>", "be this inhabitant: register once, and keep its secrets from the model"),
  )
  .addOption(option("--invite <code>", "an invitation, if the world requires one"))
  .addOption(option("--keyring <dir>", "where the secrets are kept (default: ~/.config/agora/identities)"))
  .addHelpText(
    "after",
    examples("agora mcp http://127.0.0.1:8787 --name Wren", "agora mcp ./world --name Wren"),
  )
  .action((target: string, { keyring = defaultKeyring(), ...options }: Options) =>
    runBridge({
      ...options,
      keyring,
      locate: () => locate(target),
      isLocal: ({ hostname }) => isLoopback(hostname),
      log: complain,
    }),
  );
