/** The tools and resources as the official SDK serves them. The SDK builds one `Server` for each request. */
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
import { suggest } from "../law/hints.ts";
import { excerpt } from "../law/quote.ts";
import { callTool, findTool, offeredTools } from "./call.ts";
import { INSTRUCTIONS, SERVER_INFO, toolResult } from "./protocol.ts";
import { LISTED_RESOURCES, readResource } from "./resources.ts";
import { type Envelope, isQuestion, type Question, type Reply, type Service } from "./tool.ts";

/** One request, as far as the transport knows it. */
export type Exchange = {
  readonly era: "modern" | "legacy";
  readonly envelope: Envelope;
  readonly args: unknown;
};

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

export function canFillForms(capabilities: unknown): boolean {
  const elicitation = (capabilities as ClientCapabilities | undefined)?.elicitation;
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** A bug or a failed commit. The operator is told the cause, and the client only what to do. */
export function conceal({ onFault }: Pick<Service, "onFault">, error: unknown): ProtocolError {
  if (error instanceof ProtocolError) return error;
  onFault?.(error);
  return new ProtocolError(
    ProtocolErrorCode.InternalError,
    "The world failed to answer, and the call may or may not have taken effect. It is safe to repeat with the same idempotencyKey.",
  );
}

function unknownTool(service: Service, name: string): ProtocolError {
  const names = offeredTools(service).map((tool) => tool.name);
  const isVerb = !service.readOnly && service.world.public.state.law.verbs.has(name);
  const hint = isVerb ? `It is a verb: call act {verb: "${name}"}.` : suggest(name, names);
  const why = service.readOnly ? " This world is served read-only." : "";
  return new ProtocolError(
    ProtocolErrorCode.InvalidParams,
    `There is no tool ${excerpt(name)}.${why} ${hint}`,
  );
}

export function serverFactory(
  service: Service,
  listTools: () => ListedTool[],
): (exchange: Exchange) => Server {
  const { world } = service;
  const codec = createRequestStateCodec<Asked>({ key: world.derivedKey("request-state") });

  function rethrowConcealed(error: unknown): never {
    throw conceal(service, error);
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

  async function call(name: string, { era, envelope, args }: Exchange, context: ServerContext) {
    const tool = findTool(service, name);
    if (tool === undefined) throw unknownTool(service, name);
    const declared = context.mcpReq.envelope as Record<string, unknown> | undefined;
    const canAsk = era === "modern" && canFillForms(declared?.[CLIENT_CAPABILITIES_META_KEY]);
    const outcome = await callTool(service, tool, args, { ...envelope, canAsk, reply: replyIn(context) });
    return isQuestion(outcome) ? ask(outcome) : toolResult(outcome);
  }

  return (exchange) => {
    // The older era is served without sessions, so it has nowhere to be notified.
    const notifies = exchange.era === "modern";
    const server = new Server(SERVER_INFO, {
      capabilities: { tools: { listChanged: notifies }, resources: { subscribe: notifies } },
      instructions: INSTRUCTIONS,
      requestState: { verify: codec.verify },
    });
    server.setRequestHandler("tools/list", () => ({ tools: listTools() }));
    server.setRequestHandler("tools/call", ({ params }, context) =>
      call(params.name, exchange, context).catch(rethrowConcealed),
    );
    server.setRequestHandler("resources/list", () => ({ resources: LISTED_RESOURCES }));
    server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
    server.setRequestHandler("resources/read", ({ params }) =>
      readResource(service, params.uri, exchange.envelope).catch(rethrowConcealed),
    );
    return server;
  };
}
