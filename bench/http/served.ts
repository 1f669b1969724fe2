/** A built world behind the real `agora serve`, whose ticks close when the benchmark says. */
import type { Vec } from "../../dist/law/values.js";
import type { Bench } from "../row.ts";
import type { BuiltWorld, Resident, WorldSpec } from "../worlds.ts";
import { bodyOf, drive } from "./load.ts";
import { ERAS, type Era, get, toolCall } from "./requests.ts";
import { type Server, startServer } from "./server.ts";

export type Served = Server &
  BuiltWorld & {
    /** Where each resident stands, or will once its queued moves are made. */
    readonly positions: Vec[];
    /** Residents take turns, so this is the one who makes the nth call. */
    resident(n: number): Resident;
    request(n: number, tool: string, args: object, era?: Era): string;
    /** One call, which must succeed. */
    call<Answer>(n: number, tool: string, args: object): Promise<Answer>;
    /** Closes the tick, and has everyone present in the next. */
    nextTick(): Promise<void>;
  };

export const OK = '"structuredContent":{"ok":true';

const AGORA = new URL("../../dist/cli/main.js", import.meta.url);
const FLAGS = [
  "--port=0",
  "--json",
  "--log-level=error",
  "--no-rate-limit",
  "--lockstep",
  "--tick-ms=86400000",
];

const answerIn = (reply: Buffer) => JSON.parse(bodyOf(reply)).result.structuredContent;

async function serve(world: BuiltWorld, warmUpMs: number): Promise<Served> {
  const server = await startServer(AGORA, ["serve", world.dir, ...FLAGS]);
  const { residents } = world;
  const positions: Vec[] = [];
  const resident = (n: number) => residents[n % residents.length] as Resident;
  const request: Served["request"] = (n, tool, args, era = ERAS[0]) =>
    toolCall(era, tool, args, resident(n).token);
  const everyone = { expect: OK, ms: Infinity, most: residents.length };
  const attend = async () => {
    const read = (reply: Buffer, n: number) => {
      positions[n] = answerIn(reply).position;
    };
    await drive(server, { ...everyone, request: (n) => request(n, "whoami", {}), read });
  };
  await attend();
  // U is taken from a server that has long been compiled, so this one's common paths are too.
  const common = (n: number) => (n % 2 ? request(n, "whoami", {}) : get("/health"));
  await drive(server, { request: common, expect: '"ok":true', ms: warmUpMs });
  return {
    ...server,
    ...world,
    positions,
    resident,
    request,
    async call(n, tool, args) {
      const replies: Buffer[] = [];
      const one = { ...everyone, most: 1, connections: 1, request: () => request(n, tool, args) };
      await drive(server, { ...one, read: (reply) => replies.push(reply) });
      return answerIn(replies[0] as Buffer);
    },
    async nextTick() {
      await drive(server, { ...everyone, request: (n) => request(n, "act", { done: true }) });
      await attend();
    },
  };
}

/** Lends a server, which starts only if a row asks for it. */
export async function withServer(
  bench: Bench,
  spec: WorldSpec,
  use: (start: () => Promise<Served>) => Promise<void>,
): Promise<void> {
  let starting: Promise<Served> | undefined;
  try {
    await use(() => {
      starting ??= bench.copy(spec).then((world) => serve(world, bench.quick ? 200 : 1000));
      return starting;
    });
  } finally {
    // A failure to start has been reported by the rows that met it.
    await (await starting?.catch(() => undefined))?.stop();
  }
}
