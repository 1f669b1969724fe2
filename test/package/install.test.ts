import { cpSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { launch } from "../support/command.ts";
import { accepted, arrive, scratchFolder } from "../support/world.ts";
import { freshCheckout, shell, USER_ENV } from "./support.ts";

const CONSUMER = `
import { accepted, createWorld } from "agora-world";
import { Fold } from "agora-world/fold";
const world = await createWorld();
const currency: number = accepted(await (await world.register("Ada")).whoami()).currency;
// @ts-expect-error
await world.call("vote", { proposalId: currency, position: "maybe" });
new Fold();
`;

const namesIn = (folder) => readdirSync(folder).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);

async function installed(source) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "package.json"), '{"private": true, "type": "module"}');
  await shell(`npm install '${source}'`, cwd);
  const bin = join(cwd, "node_modules/.bin/agora");
  return {
    cwd,
    agora: (args) => shell(`'${bin}' ${args}`, cwd),
    start: (...args) => launch(bin, [...args, "--port", "0"], { cwd, env: USER_ENV }),
  };
}

async function expectPageAndGuides(url) {
  const text = async (path) => {
    const response = await fetch(new URL(path, url), { headers: { accept: "text/html,*/*" } });
    expect([path, response.status]).toEqual([path, 200]);
    return response.text();
  };
  const assets = [...(await text("/")).matchAll(/(?:src|href)="([^":]+\.(?:js|css))"/g)];
  expect(assets.length).toBeGreaterThan(0);
  for (const [, path] of assets) await text(path);
  for (const path of ["/llms.txt", "/skills/agora-inhabit/SKILL.md", "/skills/agora-play/SKILL.md"])
    expect(await text(path)).toContain(url);
  const linked = (await text("/fold")).match(/\/spec\/[\w./-]+/g) ?? [];
  for (const path of linked) await text(path);
}

async function playThere({ cwd, agora, start }) {
  const statutes = namesIn("registry/statutes");
  expect(statutes).toContain("mining");
  writeFileSync(join(cwd, "lab.json"), JSON.stringify({ extends: "sandbox", statutes: ["mining"] }));
  const server = await start("serve", "--genesis", "lab.json", "--tick-ms", "100");
  await expectPageAndGuides(server.url);
  const ada = await arrive((await connect(server.url)).call, "Ada");
  expect(accepted(await ada.act({ verb: "mark", text: "installed", await: true })).status).toBe("done");
  expect(Object.keys(accepted(await ada.rules({ path: "verbs" })).value)).toContain("mine");
  expect(await agora("log --type intent.done")).toContain('"Ada"');
  expect(JSON.parse(await agora(`verify ${server.url} --json`)).ok).toBe(true);
  expect(await server.stop()).toBe(0);
}

test("the packed tarball installs in a scratch folder, and all that it ships works there", async () => {
  const checkout = await freshCheckout();
  symlinkSync(resolve("node_modules"), join(checkout, "node_modules"));
  const tarball = (await shell("npm pack --silent", checkout)).trim().split("\n").at(-1);
  const install = await installed(join(checkout, tarball));
  const { cwd, agora, start } = install;
  await playThere(install);

  const shipped = join(cwd, "node_modules/agora-world");
  expect(readdirSync(shipped)).not.toContain("test");
  expect(namesIn(join(shipped, "registry/statutes"))).toEqual(namesIn("registry/statutes"));
  for (const preset of namesIn("genesis")) await agora(`init preset-${preset} --genesis ${preset}`);
  // Each command's help loads its code, and so every library that it needs.
  for (const [, name] of (await agora("--help")).split("Examples:")[0].matchAll(/^ {2}(?!help)(\w+)/gm))
    await agora(`help ${name}`);

  const demo = await start("demo");
  const population = async () => (await (await fetch(`${demo.url}/pulse`)).json()).identities;
  await expect.poll(population, { timeout: 60_000 }).toBeGreaterThan(3);
  expect(await demo.stop()).toBe(0);

  cpSync(join(shipped, "examples/fork-and-compare.js"), join(cwd, "experiment.js"));
  expect(await shell("node experiment.js", cwd)).toContain("Cells covered");
  writeFileSync(join(cwd, "consumer.ts"), CONSUMER);
  await shell(
    `'${resolve("node_modules/.bin/tsc")}' --noEmit --strict --skipLibCheck --module nodenext consumer.ts`,
    cwd,
  );
});

test("a git URL installs in a scratch folder, and serves a world there", async () => {
  await playThere(await installed(`git+file://${await freshCheckout()}`));
});
