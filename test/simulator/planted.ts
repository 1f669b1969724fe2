/** Shows that the simulator can fail: each bug is planted in a copy of the source, and must be caught. */
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { BUGS } from "./bugs.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const COPIED = [
  "package.json",
  "tsconfig.json",
  "src",
  "registry",
  "genesis",
  "test/simulator",
  "test/support",
];

/** The arguments that the simulator says will reproduce its failure, and the failure. Null if it has none. */
function failureOf(copy, args) {
  const command = ["--import", "tsx", "test/simulator/main.ts", ...args];
  const { status, stderr } = spawnSync(process.execPath, command, { cwd: copy, encoding: "utf8" });
  if (status === 0) return null;
  const again = /To see it again: npm run simulate -- (--seed \d+ --inputs \d+)/.exec(stderr)?.[1];
  if (again === undefined) throw new Error(`The copy did not run:\n${stderr}`);
  return { again, cause: [...stderr.matchAll(/\[cause\]: (.*)/g)].at(-1)?.[1] };
}

function verdictOn(copy, seed, inputs) {
  const failure = failureOf(copy, ["--seed", String(seed), "--inputs", String(inputs)]);
  if (failure === null) return "MISSED";
  const repeated = failureOf(copy, failure.again.split(" "));
  if (JSON.stringify(repeated) !== JSON.stringify(failure)) return `NOT REPRODUCED by ${failure.again}`;
  return `caught, and again by ${failure.again}: ${failure.cause.slice(0, 110)}`;
}

/** Returns whether every bug was caught, and caught again by the command that its failure printed. */
export function catchPlanted(pattern, seed, inputs) {
  const bugs = BUGS.filter(([bug]) => pattern.test(bug));
  const copy = mkdtempSync(join(tmpdir(), "agora-planted-"));
  let caught = 0;
  try {
    for (const path of COPIED) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"), "junction");
    for (const [bug, file, right, wrong] of bugs) {
      const path = join(copy, "src", file);
      const source = readFileSync(path, "utf8");
      writeFileSync(path, source.replace(right, wrong));
      const verdict = verdictOn(copy, seed, inputs);
      writeFileSync(path, source);
      console.log(`${bug}: ${verdict}`);
      if (verdict.startsWith("caught")) caught++;
    }
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
  console.log(`${caught} of ${bugs.length} planted bugs were caught.`);
  return caught > 0 && caught === bugs.length;
}
