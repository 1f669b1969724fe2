/** A load generator on raw sockets, lean enough that on two cores the server is what is measured. */
import { once } from "node:events";
import { connect } from "node:net";
import { percentiles } from "../row.ts";
import type { Server } from "./server.ts";

export type Load = {
  /** The whole of the nth HTTP request. */
  request(n: number): string;
  /** What every reply must contain, so that a refusal is never counted as work. */
  readonly expect: string;
  readonly ms: number;
  /** Ends the run early. */
  readonly most?: number;
  /** Is shown each reply. */
  read?(reply: Buffer, n: number): void;
  readonly connections?: number;
};

type Connection = { ask(request: string): Promise<Buffer>; close(): void };

const LAST_CHUNK = Buffer.from("\r\n0\r\n\r\n");

async function connectTo({ port }: Server): Promise<Connection> {
  let chunks: Buffer[] = [];
  let received = 0;
  /** Of the reply that is arriving. Undefined if it is chunked. */
  let length: number | undefined;
  let waiting: { resolve(reply: Buffer): void; reject(error: Error): void } | undefined;
  const socket = connect({ port, host: "127.0.0.1", noDelay: true });
  socket.on("data", (chunk: Buffer) => {
    if (received === 0) {
      const headEnd = chunk.indexOf("\r\n\r\n") + 4;
      const stated = /content-length: (\d+)/i.exec(chunk.toString("latin1", 0, headEnd));
      length = stated ? headEnd + Number(stated[1]) : undefined;
    }
    chunks.push(chunk);
    received += chunk.length;
    const ends = () => Buffer.concat(chunks.slice(-2)).subarray(-LAST_CHUNK.length).equals(LAST_CHUNK);
    if (length === undefined ? !ends() : received < length) return;
    waiting?.resolve(chunks.length === 1 ? chunk : Buffer.concat(chunks));
    [chunks, received] = [[], 0];
  });
  socket.on("error", (error) => waiting?.reject(error));
  socket.on("close", () => waiting?.reject(new Error("The server closed the connection.")));
  await once(socket, "connect");
  return {
    ask: (request) =>
      new Promise((resolve, reject) => {
        waiting = { resolve, reject };
        socket.write(request);
      }),
    close: () => socket.destroy(),
  };
}

export function bodyOf(reply: Buffer): string {
  return reply.toString("utf8", reply.indexOf("\r\n\r\n") + 4);
}

function check(reply: Buffer, expected: string): void {
  if (reply.toString("latin1", 9, 12) === "200" && reply.includes(expected)) return;
  throw new Error(`Expected ${expected}, and got ${reply.subarray(9, 12)} ${bodyOf(reply).slice(0, 300)}`);
}

/** Keeps one request in flight on each connection. */
export async function drive(server: Server, load: Load) {
  const { request, expect, read, ms, most = Infinity, connections = 32 } = load;
  const pool = await Promise.all(Array.from({ length: connections }, () => connectTo(server)));
  const latencies: number[] = [];
  let [sent, bytes] = [0, 0];
  const before = await server.usage();
  const began = performance.now();
  const work = async ({ ask }: Connection) => {
    for (let now = performance.now(); sent < most && (sent === 0 || now - began < ms); ) {
      const n = sent++;
      const reply = await ask(request(n));
      check(reply, expect);
      read?.(reply, n);
      bytes += reply.length;
      const asked = now;
      now = performance.now();
      latencies.push(now - asked);
    }
  };
  try {
    await Promise.all(pool.map(work));
  } finally {
    for (const { close } of pool) close();
  }
  const us = (1000 * (performance.now() - began)) / sent;
  const { cpuUs, memoryBytes } = await server.usage();
  const figures = { us, cpuUs: (cpuUs - before.cpuUs) / sent, ...percentiles(latencies), memoryBytes };
  return { ...figures, calls: sent, replyBytes: bytes / sent };
}

export type Driven = Awaited<ReturnType<typeof drive>>;

/** How many calls a tick allows, and how to begin a new one. */
export type Allowance = { readonly calls: number; renew(): Promise<void> };

const ROUNDS = 6;

/** Runs in rounds for `ms` in all. The first third warm the server up, and the median of the rest counts. */
export async function sustain(server: Server, load: Load, allowance?: Allowance): Promise<Driven> {
  const rounds: Driven[] = [];
  let [sent, left] = [0, allowance ? 0 : Infinity];
  for (const end = performance.now() + load.ms; rounds.length < 3 || performance.now() < end; ) {
    if (allowance && left < allowance.calls / 4) {
      await allowance.renew();
      left = allowance.calls;
    }
    const request = (n: number) => load.request(sent + n);
    const round = await drive(server, { ...load, request, ms: load.ms / ROUNDS, most: left });
    rounds.push(round);
    sent += round.calls;
    left -= round.calls;
  }
  const warm = rounds.slice(Math.ceil(rounds.length / 3)).sort((a, b) => a.us - b.us);
  return warm[warm.length >> 1] as Driven;
}
