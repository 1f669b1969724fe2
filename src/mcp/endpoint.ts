/** MCP over Node's HTTP, in both eras: the direct path for plain calls, and the SDK for all else. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  isLegacyRequest,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { isObject } from "../log/json.ts";
import { isRefusal, type Refusal } from "../referee/refusal.ts";
import { callTool, findTool } from "./call.ts";
import { mannerOf, resultBody } from "./direct.ts";
import { errorBody, type Fields, type Inbound } from "./inbound.ts";
import { toolLister } from "./listing.ts";
import { asProtocolError } from "./resources.ts";
import { conceal, type Exchange, serverFactory } from "./server.ts";
import { Subscriptions } from "./subscriptions.ts";
import { type Envelope, isQuestion, type Service } from "./tool.ts";

/** The HTTP exchange that a message came in. */
type Carrier = {
  readonly envelope: Envelope;
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
};

type Post = Inbound & Carrier;

/** What a request that is not a tool call takes from its address's rate limit. */
const SDK_WEIGHT = 4;

export function sendJson(response: ServerResponse, status: number, body: string): void {
  const bytes = Buffer.byteLength(body);
  response.writeHead(status, { "content-type": "application/json", "content-length": bytes });
  // ASCII is the same in both, and Node writes Latin-1 with a plain copy.
  response.end(body, bytes === body.length ? "latin1" : "utf8");
}

function sendRefusal({ response, message }: Post, refusal: Refusal): void {
  sendJson(response, 200, errorBody(asProtocolError(refusal), message.id));
}

/** The SDK's own leg for the older era answers in SSE, which a client that asked for JSON cannot read. */
async function answerLegacy(server: Server, request: Request, parsedBody: Fields): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  request.headers.set("accept", "application/json, text/event-stream");
  return transport.handleRequest(request, { parsedBody }).finally(() => server.close());
}

export class Endpoint {
  private readonly createServer: (exchange: Exchange) => Server;
  private readonly subscriptions: Subscriptions;

  constructor(private readonly service: Service) {
    const listTools = toolLister(service);
    this.createServer = serverFactory(service, listTools);
    this.subscriptions = new Subscriptions(service, listTools);
  }

  /** Resolves when the response has been written whole. It never rejects. */
  async answer(inbound: Inbound, carrier: Carrier): Promise<void> {
    const { message, params, args } = inbound;
    const { response } = carrier;
    try {
      const manner = mannerOf(inbound);
      const tool = manner && findTool(this.service, params.name);
      if (tool) {
        const envelope = manner.canAsk ? { ...carrier.envelope, canAsk: true } : carrier.envelope;
        const outcome = await callTool(this.service, tool, args, envelope);
        // A call that ends in a question has done nothing, so the SDK can run it again and ask.
        if (!isQuestion(outcome)) return sendJson(response, 200, resultBody(message.id, outcome, manner));
      }
      await this.answerBySdk({ ...inbound, ...carrier });
    } catch (error) {
      const body = errorBody(conceal(this.service, error), message.id);
      if (response.headersSent) response.destroy();
      else sendJson(response, 200, body);
    }
  }

  /** Ends every subscription. Calls in hand are left to finish. */
  close(): void {
    this.subscriptions.close();
  }

  private async answerBySdk(post: Post): Promise<void> {
    const { message: parsedBody, envelope, args, request, response } = post;
    const isCall = parsedBody.method === "tools/call" && findTool(this.service, post.params.name);
    const { shed, meter } = this.service;
    const limited = isCall ? undefined : (shed?.() ?? meter?.takeShared(envelope.address, SDK_WEIGHT));
    if (limited) return sendRefusal(post, limited);

    const server = (era: Exchange["era"]) => this.createServer({ era, envelope, args });
    // One handler to a request gives each subscription a bus of its own, on which nobody else's news travels.
    const modern = createMcpHandler(() => server("modern"), { legacy: "reject" });
    const leave = parsedBody.method === "subscriptions/listen" ? this.subscribe(post, modern) : undefined;
    if (isRefusal(leave)) return sendRefusal(post, leave);
    const fetch = async (web: Request) =>
      (await isLegacyRequest(web, parsedBody))
        ? answerLegacy(server("legacy"), web, parsedBody)
        : modern.fetch(web, { parsedBody });
    await toNodeHandler({ fetch }, { onerror: this.service.onFault })(request, response, parsedBody).finally(
      leave,
    );
  }

  private subscribe(post: Post, handler: ReturnType<typeof createMcpHandler>): (() => void) | Refusal {
    const { params, envelope, response } = post;
    const filter = params.notifications;
    const asked = isObject(filter) ? filter.resourceSubscriptions : undefined;
    const joined = this.subscriptions.join(envelope, Array.isArray(asked) ? asked : [], {
      // A reader that has stalled is dropped, rather than buffered for.
      tell: (event) => (response.writableNeedDrain ? response.destroy() : handler.bus.publish(event)),
      end: () => (response.writableNeedDrain ? response.destroy() : handler.close()),
    });
    if (isRefusal(joined)) return joined;
    if (Array.isArray(asked)) (filter as Fields).resourceSubscriptions = joined.uris;
    return joined.leave;
  }
}
