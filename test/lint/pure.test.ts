import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/world.ts";

const IMPURE = [
  "Math.random()",
  "[0].map(Math.random)",
  "Date.now()",
  "new Date()",
  "globalThis.Date",
  "crypto.randomUUID()",
  '"a".localeCompare("b")',
  "(1).toLocaleString()",
];
const PURE_FOLDERS = ["law", "log", "referee", "view"];

test("lint refuses the clock, chance and the locale in the four pure folders, and only there", () => {
  const cwd = scratchFolder();
  for (const name of ["biome.json", "lint"]) cpSync(name, join(cwd, name), { recursive: true });
  const source = [...IMPURE, "Math.abs(1)"].map((code, n) => `export const v${n} = ${code};\n`).join("");
  for (const folder of [...PURE_FOLDERS, "world"]) {
    mkdirSync(join(cwd, "src", folder), { recursive: true });
    writeFileSync(join(cwd, "src", folder, "a.ts"), source);
  }
  const args = ["lint", "src", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const { stdout, status } = spawnSync(resolve("node_modules/.bin/biome"), args, { cwd, encoding: "utf8" });
  const found = Array.from(
    stdout.matchAll(/^::error .*src\/(\w+)\/a\.ts,line=(\d+)/gm),
    ([, folder, line]) => `${folder} ${line}`,
  );
  expect(status).toBe(1);
  expect(found.sort()).toEqual(PURE_FOLDERS.flatMap((folder) => IMPURE.map((_, n) => `${folder} ${n + 1}`)));
});
