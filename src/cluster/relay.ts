/** Passes MCP requests to one leader, for one term, and their answers back. */
import http, { type ClientRequest, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import { pipeline } from "node:stream";
import type { Posted } from "../http/desk.ts";
import { sendInterrupted, sendUnavailable } from "./refusals.ts";
import { VOUCHER_HEADER, writeVoucher } from "./voucher.ts";

/** Nothing else travels. What the leader needs of `Host`, `Origin` and `X-Forwarded-*` is in the voucher. */
const PASSED_ON = /^(accept|authorization|content-type|mcp-.*)$/;
const PASSED_BACK = /^(cache-control|content-length|content-type|retry-after|x-accel-buffering|mcp-.*)$/;
/** Shorter than the leader keeps an idle connection, so that none is reused just as it is closed. */
const IDLE_MS = 30_000;
const CONNECT_MS = 3000;

function only(headers: IncomingHttpHeaders, names: RegExp): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));
}

export class Relay {
  private readonly target: URL;
  private readonly transport: typeof http | typeof https;
  private readonly agent: http.Agent;
  private readonly streams = new Set<ClientRequest>();

  constructor(
    readonly term: number,
    url: string,
    private readonly key: string,
    private readonly onUnreachable: (cause: string) => void,
  ) {
    this.target = new URL("/mcp", url);
    this.transport = this.target.protocol === "https:" ? https : http;
    this.agent = new this.transport.Agent({ keepAlive: true, timeout: IDLE_MS });
  }

  pass(posted: Posted): void {
    const { request, response, envelope, body } = posted;
    const headers = {
      ...only(request.headers, PASSED_ON),
      [VOUCHER_HEADER]: writeVoucher(this.key, envelope),
    };
    const onward = this.transport.request(this.target, { method: "POST", headers, agent: this.agent });
    let mayHaveArrived = false;
    onward.once("socket", (socket) => {
      mayHaveArrived = !socket.connecting;
      if (mayHaveArrived) return;
      const deadline = setTimeout(() => onward.destroy(new Error("it does not answer")), CONNECT_MS);
      socket.once("close", () => clearTimeout(deadline));
      socket.once("connect", () => {
        clearTimeout(deadline);
        mayHaveArrived = true;
      });
    });
    onward.on("error", ({ message }) => {
      if (response.writableEnded) return;
      if (response.headersSent || response.destroyed) response.destroy();
      else if (mayHaveArrived) sendInterrupted(posted);
      else this.refuse(posted, message);
    });
    onward.once("response", (answer) => this.passBack(onward, answer, posted));
    response.once("close", () => {
      this.streams.delete(onward);
      if (!response.writableEnded) onward.destroy();
    });
    onward.end(body);
  }

  /** Calls in hand are left to finish. */
  endStreams(): void {
    for (const stream of this.streams) stream.destroy();
  }

  /** The term is over, so nobody waits any longer on a leader that may be frozen. */
  abandon(): void {
    this.agent.destroy();
  }

  private passBack(onward: ClientRequest, answer: IncomingMessage, posted: Posted): void {
    const { statusCode = 502, headers } = answer;
    // A node that does not lead, or is stopping, answers so before it has done anything. So does another world's.
    if (statusCode === 503 || statusCode === 403) {
      answer.resume();
      this.refuse(posted, `it answered ${statusCode}`);
      return;
    }
    posted.response.writeHead(statusCode, only(headers, PASSED_BACK));
    if (headers["content-type"]?.startsWith("text/event-stream")) this.streams.add(onward);
    pipeline(answer, posted.response, () => {});
  }

  private refuse(posted: Posted, cause: string): void {
    this.onUnreachable(cause);
    sendUnavailable(posted);
  }
}
