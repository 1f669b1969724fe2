/** The built `agora` command, as a real process. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const AGORA = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export function agora(args, options = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    execFile(
      process.execPath,
      [AGORA, ...args],
      { maxBuffer: 2 ** 28, ...options },
      (error, stdout, stderr) =>
        resolve({
          code: error ? Number(error.code ?? 1) : 0,
          stdout: String(stdout),
          stderr: String(stderr),
        }),
    );
  });
}

/**
 * Starts a program that serves, and resolves once it has printed its URL. It is killed when the test
 * ends, and if it is `detached`, so are its children.
 */
export async function launch(program, args, options = {}) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const exited = once(child, "close");
  let output = "";
  const stop = async (signal: NodeJS.Signals = "SIGTERM") => {
    if (options.detached && child.exitCode === null && child.signalCode === null)
      process.kill(-child.pid, signal);
    else child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(async () => {
    await stop("SIGKILL");
  });
  const url = await new Promise<string>((resolve, reject) => {
    const read = (chunk) => {
      output += chunk;
      const found = / at (http:\/\/[\w.:[\]]+)/.exec(output);
      if (found) resolve(found[1]);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    exited.then(() => reject(new Error(`${program} ${args.join(" ")} ended: ${output}`)));
  });
  return { url, child, exited, stop, output: () => output };
}

export function start(args, options = {}) {
  return launch(process.execPath, [AGORA, ...args], options);
}

export function serve(dir, ...flags) {
  return start(["serve", dir, "--port", "0", ...flags]);
}
