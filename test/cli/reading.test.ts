import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { csvRow } from "../../src/cli/csv.ts";
import { connect } from "../support/client.ts";
import { AGORA, agora, serve } from "../support/command.ts";
import { accepted } from "../support/world.ts";
import { failure, jsonLines, lines, modeOf, output, playedFolder } from "./support.ts";

const UNRULY = '=1+1 "so", \x1b[2J \x9b \u202e\nnext 日本 🙂';

/** Ticks 0 and 1 are released, and tick 2 is sealed. */
function town() {
  return playedFolder({ feed_lag: 1 }, async (world) => {
    const all = [];
    for (const name of ["Ada", "-1-1", "007", "Di"]) all.push(await world.register(name));
    const [ada, bo] = all;
    accepted(await ada.speak({ text: UNRULY }));
    const patch = { kind: "text.set", path: "text.world_name", value: "Meridian" };
    accepted(await ada.propose({ patch, title: "=2+2", rationale: "@all" }));
    accepted(await ada.vote({ proposalId: 1, position: "against" }));
    accepted(await ada.vote({ proposalId: 1, position: "for" }));
    accepted(await bo.vote({ proposalId: 1, position: "abstain" }));
    await world.tick(2);
    const { position: was, identityId } = await ada.whoami();
    accepted(await ada.speak({ text: "under seal" }));
    accepted(await ada.act({ verb: "move", delta: { x: 0, y: 0, z: 4 } }));
    await world.tick();
    const { position: is } = await ada.whoami();
    return { was, is, identityId, sessionToken: ada.sessionToken, events: [...world.events()] };
  });
}

test("log and export give the public events, and nothing sealed unless the operator asks", async () => {
  const { dir, events } = await town();
  expect(await jsonLines("log", dir, "--json")).toEqual(events);
  expect(await jsonLines("export", "events", dir)).toEqual(events);
  const inherited = await agora(["export", "events", dir], { env: { ...process.env, AGORA_SEALED: "1" } });
  expect(lines(inherited.stdout)).toHaveLength(events.length);

  const all = await jsonLines("export", "events", dir, "--sealed");
  expect(all.slice(0, events.length)).toEqual(events);
  expect(all.filter(({ type }) => type === "speech")).toMatchObject([
    { id: expect.any(Number), tick: 0, data: { text: UNRULY } },
    { id: null, tick: 2, data: { text: "under seal" } },
  ]);
});

test("log filters as asked", async () => {
  const { dir, events, identityId } = await town();
  const ids = async (...flags) => (await jsonLines("log", dir, "--json", ...flags)).map(({ id }) => id);
  const where = (keeps) => events.filter(keeps).map(({ id }) => id);
  const ballots = where(({ type }) => type === "ballot.cast");
  expect(ballots).toHaveLength(3);
  expect(await ids("--type", "ballot.cast", "--tail", "2")).toEqual(ballots.slice(1));
  expect(await ids("--type", "ballot.cast", "--tail", "9")).toEqual(ballots);
  expect(await ids("--proposal", "1", "--after", String(ballots[0]), "--class", "governance")).toEqual(
    ballots.slice(1),
  );
  expect(await ids("--actor", "ada", "--class", "spatial")).toEqual(
    where((event) => event.actor === identityId && event.class === "spatial"),
  );
  expect(await failure(["log", dir, "--actor", "Zed"])).toBe('Nobody in this world is called "Zed".');
});

test("log --follow prints each event once as it becomes public, and ends quietly", async () => {
  const { dir, sessionToken } = await town();
  const server = await serve(dir, "--lockstep", "--tick-ms", "50");
  const child = spawn(process.execPath, [AGORA, "log", dir, "--follow", "--type", "speech", "--json"]);
  onTestFinished(() => void child.kill("SIGKILL"));
  let printed = "";
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    printed += chunk;
  });
  const said = () => lines(printed).map((line) => JSON.parse(line).data.text);
  await expect.poll(said, { timeout: 30_000 }).toContain(UNRULY);

  const { call } = await connect(server.url, { token: sessionToken });
  accepted(await call("speak", { text: "live" }));
  for (let n = 0; n < 2; n++) accepted(await call("act", { done: true }));
  await expect.poll(said, { timeout: 30_000 }).toEqual([UNRULY, "under seal", "live"]);
  child.kill("SIGINT");
  expect((await once(child, "exit"))[0]).toBe(0);
});

test("an inhabitant's words cannot drive a terminal or add a line", async () => {
  const { dir, events } = await town();
  for (const args of [
    ["log"],
    ["log", "--json"],
    ["export", "events"],
    ["export", "events", "--format", "csv"],
  ]) {
    const rows = (await output(...args, dir)).split(/\r?\n/).slice(args.includes("csv") ? 1 : 0, -1);
    expect(rows).toHaveLength(events.length);
    expect(rows.join("")).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(rows.join("")).toContain("日本 🙂");
  }
});

test("proposals, ballots and identities export with bodies as of the horizon", async () => {
  const { dir, was, is, identityId } = await town();
  expect(await jsonLines("export", "proposals", dir)).toMatchObject([
    { proposalId: 1, proposerName: "Ada", title: "=2+2", status: "docketed", for: 1, against: 0, abstain: 1 },
  ]);
  const ballots = await jsonLines("export", "ballots", dir);
  expect(ballots.map(({ name, position }) => `${name} ${position}`).sort()).toEqual([
    "-1-1 abstain",
    "Ada for",
  ]);
  expect(is).not.toEqual(was);
  const first = async (...flags) => (await jsonLines("export", "identities", dir, ...flags))[0];
  expect(await first()).toMatchObject({ identityId, founder: true, asOf: 1, position: was, currency: 16 });
  expect(await first("--sealed")).toMatchObject({ identityId, asOf: 3, position: is, currency: 17 });
});

test("a CSV file keeps names as text, is private if it is sealed, and never replaces another", async () => {
  const { dir, beside } = await town();
  const args = ["export", "identities", dir, "--sealed", "--out", beside("people.CSV")];
  await output(...args);
  expect(await failure(args)).toContain("exists. Remove it");
  const names = lines(readFileSync(beside("people.CSV"), "utf8")).map((row) => row.split(",")[1]);
  expect(names).toEqual(["name", '"Ada"', `"'-1-1"`, `"'007"`, '"Di"']);
  expect(modeOf(beside("people.CSV"))).toBe(0o600);
});

test.each([
  ["=1+1", `"'=1+1"`],
  [" +1", `"' +1"`],
  ["@x", `"'@x"`],
  ["\t=1", '"\\u0009=1"'],
  ["'tis", `"''tis"`],
  ["1e5", `"'1e5"`],
  ["2027-01-02", `"'2027-01-02"`],
  ["TRUE", `"'TRUE"`],
  ["3 new laws", '"3 new laws"'],
  ['a "b",\nc', '"a ""b"",\\u000ac"'],
  [-5, "-5"],
  [null, ""],
  [{ x: 1 }, '"{""x"":1}"'],
])("%j is the CSV cell %s", (value, cell) => {
  expect(csvRow([value])).toBe(`${cell}\r\n`);
});
