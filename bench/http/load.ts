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
  /** Ends the run early, where allowances would run out. */
  readonly most?: number;
  readonly connections?: number;
};

type Connection = { ask(request: string): Promise<Buffer>; close(): void };

const LAST_CHUNK = Buffer.from("\r\n0\r\n\r\n");

export async function connectTo({ port }: Server): Promise<Connection> {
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

export function check(reply: Buffer, expected: string): void {
  if (reply.toString("latin1", 9, 12) === "200" && reply.includes(expected)) return;
  const body = reply.subarray(reply.indexOf("\r\n\r\n") + 4);
  throw new Error(`Expected ${expected}, and got ${reply.subarray(9, 12)} ${body.subarray(0, 300)}`);
}

/** Keeps one request in flight on each connection. */
export async function drive(
  server: Server,
  { request, expect, ms, most = Infinity, connections = 32 }: Load,
) {
  const pool = await Promise.all(Array.from({ length: connections }, () => connectTo(server)));
  const latencies: number[] = [];
  let [sent, bytes] = [0, 0];
  const before = await server.usage();
  const began = performance.now();
  const work = async ({ ask }: Connection) => {
    for (let now = performance.now(); sent < most && (sent === 0 || now - began < ms); ) {
      const reply = await ask(request(sent++));
      check(reply, expect);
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
  return { ...figures, calls: sent, replyBytes: Math.round(bytes / sent) };
}

export type Driven = Awaited<ReturnType<typeof drive>>;

/** Warms the server up for one round, and takes the median of three more. `ms` and `most` are for all four. */
export async function sustain(server: Server, load: Load): Promise<Driven> {
  const share = { ms: load.ms / 4, most: Math.floor((load.most ?? Infinity) / 4) };
  const rounds: Driven[] = [];
  for (let sent = 0; rounds.length < 4; sent += (rounds.at(-1) as Driven).calls)
    rounds.push(await drive(server, { ...load, ...share, request: (n) => load.request(sent + n) }));
  return rounds.slice(1).sort((a, b) => a.us - b.us)[1] as Driven;
}
