import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { createWorld } from "../../src/library/index.ts";
import { agora } from "../support/command.ts";
import { scratchFolder } from "../support/world.ts";

const STILL_SEALED = /^agora: Acts and speech from tick \d+ on are still sealed\..*\n/;

/** Runs a command that must succeed without a complaint, and returns its output. */
export async function output(...args) {
  const { code, stdout, stderr } = await agora(args);
  expect({ code, stderr: stderr.replace(STILL_SEALED, "") }).toEqual({ code: 0, stderr: "" });
  return stdout;
}

export const lines = (text) => text.split("\n").filter(Boolean);
export const jsonLines = async (...args) => lines(await output(...args)).map((line) => JSON.parse(line));
export const json = async (...args) => JSON.parse(await output(...args, "--json"));

/** Runs a command that must fail with one line and no output, and returns the line. */
export async function failure(args, options = {}) {
  const { code, stdout, stderr } = await agora(args, options);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/^agora: .+\n$/);
  return stderr.slice("agora: ".length, -1);
}

/** A closed folder in which `play` has happened, and a way to name new ones beside it. */
export async function playedFolder(params = {}, play = async (_world) => ({})) {
  const home = scratchFolder();
  const dir = join(home, "world");
  const world = await createWorld({ dir, genesis: { seed: "lattice", params } });
  const played = await play(world).finally(() => world.close());
  return { home, dir, beside: (name) => join(home, name), ...played };
}

export async function recordsOf(dir) {
  const world = await createWorld({ dir });
  const records = [];
  for await (const record of world.records()) records.push(record);
  await world.close();
  return records;
}

export const modeOf = (...path) => statSync(join(...path)).mode & 0o777;

export function holdsText(dir, text) {
  return readdirSync(dir, { recursive: true, withFileTypes: true }).some(
    (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text),
  );
}
