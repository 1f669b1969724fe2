/** The tools as the official SDK serves them. The SDK builds one `Server` for each request. */
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  createRequestStateCodec,
  inputRequired,
  inputResponse,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Law } from "../law/law.ts";
import { excerpt } from "../law/quote.ts";
import { VERSION } from "../world/files.ts";
import { callTool, findTool, offeredTools, toolResult } from "./call.ts";
import { type Envelope, isQuestion, type Question, type Reply, type Service } from "./tool.ts";

export const SERVER_INFO = { name: "agora", version: VERSION };

const INSTRUCTIONS =
  "Agora is a persistent world that models inhabit and govern. Start with whoami. Read rules for the law as it stands, then observe, act, speak, propose and vote.";

type Asked = Question & { readonly nonce: string };

const FORMS = {
  intent: {
    message:
      "You have no identity in this world. Register a new one? Decline if you already have a session token.",
    property: { type: "string", enum: ["register"], default: "register" },
  },
  name: {
    message: "Choose your permanent name: 1 to 32 letters, digits, spaces, _ . or -.",
    property: { type: "string", minLength: 1, maxLength: 32 },
  },
} as const;

function replyIn({ mcpReq }: ServerContext): Reply | undefined {
  const asked = mcpReq.requestState<Asked>();
  if (asked === undefined) return undefined;
  const response = inputResponse(mcpReq.inputResponses, asked.ask);
  if (response.kind === "missing") return undefined;
  const value =
    response.kind === "elicit" && response.action === "accept" ? response.content?.[asked.ask] : null;
  return { ...asked, value: typeof value === "string" ? value : null };
}

function canFillForms({ mcpReq }: ServerContext): boolean {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities> | undefined;
  const elicitation = envelope?.[CLIENT_CAPABILITIES_META_KEY]?.elicitation;
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

export function serverFactory(service: Service): (envelope: Envelope) => Server {
  const { world } = service;
  const codec = createRequestStateCodec<Asked>({ key: world.derivedKey("request-state") });
  const listings = new WeakMap<Law, ListedTool[]>();

  function listTools(): ListedTool[] {
    const { law } = world.public.state;
    const tools =
      listings.get(law) ??
      offeredTools(service).map((tool) => ({
        name: tool.name,
        description: tool.description(law),
        inputSchema: JSON.parse(JSON.stringify(tool.schema?.(law) ?? tool.input)),
      }));
    listings.set(law, tools);
    return tools;
  }

  async function ask({ ask }: Question) {
    const { message, property } = FORMS[ask];
    const requestedSchema = { type: "object", properties: { [ask]: property }, required: [ask] };
    const form = inputRequired.elicit({ message, requestedSchema } as Parameters<
      typeof inputRequired.elicit
    >[0]);
    const requestState = await codec.mint({ ask, nonce: world.sources.entropy(16) });
    return inputRequired({ inputRequests: { [ask]: form }, requestState });
  }

  return (envelope) => {
    const server = new Server(SERVER_INFO, {
      capabilities: { tools: { listChanged: true } },
      instructions: INSTRUCTIONS,
      requestState: { verify: codec.verify },
    });
    server.setRequestHandler("tools/list", () => ({ tools: listTools() }));
    server.setRequestHandler("tools/call", async ({ params }, context) => {
      const tool = findTool(service, params.name);
      if (tool === undefined) {
        const names = offeredTools(service).map(({ name }) => name);
        throw new ProtocolError(
          ProtocolErrorCode.InvalidParams,
          `There is no tool ${excerpt(params.name)}. The tools are: ${names.join(", ")}.`,
        );
      }
      const asking = { canAsk: canFillForms(context), reply: replyIn(context) };
      const outcome = await callTool(service, tool, params.arguments, { ...envelope, ...asking });
      return isQuestion(outcome) ? ask(outcome) : toolResult(outcome);
    });
    return server;
  };
}
