/** Runs each line of the README's `sh` blocks, in order, in a fresh checkout. */
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { launch } from "../support/command.ts";
import { codeBlocks, freshCheckout, shell, USER_ENV } from "./support.ts";

const DEFAULT_ADDRESS = /http:\/\/(127\.0\.0\.1|localhost):8787/g;
const SERVES = /^npm (start|run demo)\b|^(npx )?agora (serve|demo|mirror)\b/;
const TAKES_OVER = /^npm (start|run demo)\b|^(npx )?agora (serve|demo|close)\b/;
/** CI runs these itself, and this suite is one of them. */
const SUITE = /^npm (?:run )?(test\S*|bench\S*)/;

test("every command in the README runs", async () => {
  const commands = codeBlocks("README.md", "sh")
    .flatMap((block) => block.replaceAll("\\\n", " ").split("\n"))
    .map((line) => line.replace(/(^|\s)#.*/, "").trim())
    .filter(Boolean);
  expect(commands.filter((command) => SERVES.test(command))).not.toEqual([]);

  const cwd = await freshCheckout();
  const bin = join(cwd, "../bin");
  mkdirSync(bin);
  symlinkSync(join(cwd, "dist/cli/main.js"), join(bin, "agora"));
  const env = { ...USER_ENV, PATH: `${bin}:${USER_ENV.PATH}`, AGORA_PORT: "0", npm_config_yes: "false" };
  const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  let running = [];

  for (const written of commands) {
    const command = written.replace(DEFAULT_ADDRESS, (address) => running[0]?.url ?? address);
    if (TAKES_OVER.test(command)) {
      for (const server of running) await server.stop();
      running = [];
    }
    if (SUITE.test(command)) {
      expect(Object.keys(scripts)).toContain(SUITE.exec(command)[1]);
    } else if (SERVES.test(command)) {
      const server = await launch("bash", ["-c", command.replace(/--port \d+/, "--port 0")], {
        cwd,
        env,
        detached: true,
      });
      expect([written, (await fetch(`${server.url}/health`)).status]).toEqual([written, 200]);
      running.push(server);
    } else {
      await shell(command, cwd, env);
    }
  }
});
