import { execFile } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { scratchFolder } from "../support/world.ts";

/** A user's shell has none of what `npm run` and Vitest add, such as this checkout's own tools on its PATH. */
export const USER_ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_)|npm_config_local_prefix|AGORA_|NODE_ENV|VITEST)/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(":")
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(":"),
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_prefer_offline: "true",
};

/** Returns its output, and throws all of that if it fails. */
export async function shell(command, cwd, env = USER_ENV) {
  const ran = promisify(execFile)("bash", ["-o", "pipefail", "-c", command], {
    cwd,
    env,
    maxBuffer: 2 ** 28,
  });
  const { stdout } = await ran.catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout;
}

/** A git repository of the checkout as it stands, uncommitted work included, with nothing built or installed. */
export async function freshCheckout() {
  const dir = join(scratchFolder(), "agora");
  const left = new Set([".git", "node_modules", "dist", "world"].map((name) => resolve(name)));
  cpSync(resolve("."), dir, { recursive: true, filter: (path) => !left.has(path) });
  await shell(
    "git init -q && git add -A && git -c user.name=test -c user.email=test@example.org commit -qm test",
    dir,
  );
  return dir;
}

export function codeBlocks(file, language) {
  const blocks = readFileSync(file, "utf8").matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"));
  return Array.from(blocks, ([, code]) => code);
}
