/** A server in a process of its own. */
import { fork } from "node:child_process";
import { on, once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";

export type Server = {
  readonly port: number;
  usage(): Promise<{ cpuUs: number; memoryBytes: number }>;
  stop(): Promise<void>;
};

const PROBE = new URL("probe.js", import.meta.url).href;
const { BENCH_PROFILES } = process.env;
const PROFILING = BENCH_PROFILES ? ["--cpu-prof", `--cpu-prof-dir=${BENCH_PROFILES}`] : [];

/** The script's first line of output must be JSON that says where it is `listening`. */
export async function startServer(script: URL, args: readonly string[]): Promise<Server> {
  const child = fork(script, args, {
    execArgv: ["--import", PROBE, ...PROFILING],
    stdio: ["ignore", "pipe", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  const answers = on(child, "message");
  const ended = async () => {
    await exited;
    throw new Error(`${script} has ended.`);
  };
  const [line] = await Promise.race([once(createInterface(child.stdout as Readable), "line"), ended()]);
  return {
    port: Number(new URL(JSON.parse(line).listening).port),
    async usage() {
      child.send("usage");
      return (await Promise.race([answers.next(), ended()])).value[0];
    },
    async stop() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
