/** Spectators: thousands on the streams, and a few who pull large answers while inhabitants call. */
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { depths } from "../engine/logs.ts";
import { type Bench, count, type Figures, percentiles, type Suite } from "../row.ts";
import type { WorldSpec } from "../worlds.ts";
import { drive, sustain } from "./load.ts";
import { get } from "./requests.ts";
import { OK, type Served, withServer } from "./served.ts";
import { naming } from "./tools.ts";

type Stream = {
  readonly path: string;
  readonly marker: string;
  cause(served: Served, n: number): Promise<unknown>;
};

const STREAMS: readonly Stream[] = [
  {
    path: "/listen",
    marker: '"type":"proposal.',
    cause: ({ call }, n) => call(n, "propose", { patch: naming(n) }),
  },
  { path: "/feed", marker: "event: tick", cause: ({ nextTick }) => nextTick() },
];

const BROADCASTS = 5;
const SPECTATORS = 4;
const PATIENCE_MS = 30_000;

/** Resolves with the time at which `marker` next comes. */
function arrival(socket: Socket, marker: string): Promise<number> {
  return new Promise((resolve, reject) => {
    let tail = "";
    const late = setTimeout(() => reject(new Error(`A subscriber never got ${marker}`)), PATIENCE_MS);
    socket.on("data", function read(chunk: Buffer) {
      const text = tail + chunk.toString("latin1");
      tail = text.slice(-marker.length);
      if (!text.includes(marker)) return;
      socket.off("data", read);
      clearTimeout(late);
      resolve(performance.now());
    });
  });
}

async function broadcast(
  served: Served,
  { path, marker, cause }: Stream,
  subscribers: number,
): Promise<Figures> {
  const sockets: Socket[] = [];
  const idle = await served.usage();
  try {
    while (sockets.length < subscribers) {
      const socket = connect(served.port, "127.0.0.1");
      sockets.push(socket);
      await once(socket, "connect");
      socket.write(get(`${path}?after=${served.events}`));
      await arrival(socket, ": connected");
    }
    const delaysMs: number[] = [];
    const [before, began] = [await served.usage(), performance.now()];
    for (let n = 0; n < BROADCASTS; n++) {
      const arrivals = Promise.all(sockets.map((socket) => arrival(socket, marker)));
      const caused = performance.now();
      const [times] = await Promise.all([arrivals, cause(served, n)]);
      delaysMs.push(...times.map((time) => time - caused));
    }
    const us = (1000 * (performance.now() - began)) / delaysMs.length;
    const { cpuUs, memoryBytes } = await served.usage();
    const note = `${Math.round((memoryBytes - idle.memoryBytes) / subscribers / 1000)} kB for each subscriber`;
    return {
      us,
      cpuUs: (cpuUs - before.cpuUs) / delaysMs.length,
      ...percentiles(delaysMs),
      memoryBytes,
      note,
    };
  } finally {
    for (const socket of sockets) socket.destroy();
  }
}

export const streams: Suite = async (bench) => {
  const subscribers = bench.quick ? 500 : 5000;
  for (const stream of STREAMS) {
    await withServer(bench, { inhabitants: 10 }, (start) =>
      bench.row(
        { name: `GET ${stream.path}, ${count(subscribers)} subscribers`, per: "delivery" },
        async () => broadcast(await start(), stream, subscribers),
      ),
    );
  }
};

function whilePulling(bench: Bench, spec: WorldSpec, path: string, expect: string): Promise<void> {
  const name = `whoami among ${count(spec.inhabitants)}, while ${SPECTATORS} spectators pull ${path}`;
  return withServer(bench, spec, (start) =>
    bench.row({ name, per: "call" }, async () => {
      const served = await start();
      const calls = {
        request: (n: number) => served.request(n, "whoami", {}),
        expect: OK,
        ms: bench.quick ? 400 : 2000,
      };
      const alone = await sustain(served, calls);
      const pulls = { request: () => get(path), expect, ms: calls.ms, connections: SPECTATORS };
      const [figures, pulled] = await Promise.all([drive(served, calls), drive(served, pulls)]);
      const size = `${count(Math.round(pulled.replyBytes / 1000))} kB`;
      return { ...figures, note: `p99 alone ${alone.p99Ms.toFixed(1)} ms; ${pulled.calls} pulls of ${size}` };
    }),
  );
}

export const slowReads: Suite = async (bench) => {
  await whilePulling(
    bench,
    { inhabitants: bench.quick ? 1000 : 10_000, params: { feed_lag: 0 } },
    "/state",
    '"entities":[{',
  );
  // A short log has no segment yet.
  if (!bench.quick) await whilePulling(bench, depths(bench)[1] as WorldSpec, "/segments/0", "gzip");
};
