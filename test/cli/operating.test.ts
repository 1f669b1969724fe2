import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../support/client.ts";
import { AGORA, serve } from "../support/command.ts";
import { accepted } from "../support/world.ts";
import { failure, json, jsonLines, lines, output, playedFolder } from "./support.ts";

function village() {
  return playedFolder({}, async (world) => {
    const ada = await world.register("Ada");
    accepted(await ada.speak({ text: "last words" }));
    await world.tick(2);
    return { sessionToken: ada.sessionToken };
  });
}

/** Runs a command on a real terminal, by way of util-linux's `script`. */
function onTerminal(args, typed = "") {
  const command = [process.execPath, AGORA, ...args].map((word) => `'${word}'`).join(" ");
  const env = { ...process.env, TERM: "xterm" };
  return new Promise((resolve) => {
    const child = execFile("script", ["-qec", command, "/dev/null"], { env }, (error, shown) =>
      resolve({ code: error?.code ?? 0, shown }),
    );
    child.stdout.on("data", (chunk) => chunk.includes('Type "close"') && child.stdin.write(typed));
  });
}

test.each(["served", "not served"])("the Steward's orders reach a world that is %s", async (state) => {
  const { dir, beside } = await village();
  const url = state === "served" ? (await serve(dir)).url : null;
  await output("steward", "bootstrap", "Welcome.", dir);
  expect(await output("steward", "halt", "Disk \x1b[2J", dir)).toBe(
    `The halt is on the Record. The world in ${dir} is halted.\n`,
  );
  expect(await output("steward", "status", dir)).toContain("It is halted: Disk \\u001b[2J\n");
  expect(await failure(["steward", "halt", "again", dir])).toBe("The world is already halted.");
  expect((await json("steward", "lift", dir)).halted).toBe(false);
  await output("steward", "postmortem", "It was full.", dir);
  expect(await json("steward", "status", dir)).toMatchObject({ halt: null, owesPostmortem: false, url });

  const bill = beside("bill.json");
  writeFileSync(bill, JSON.stringify({ kind: "text.set", path: "text.world_name", value: "Meridian" }));
  expect(await output("steward", "propose", bill, dir, "--dry-run")).toContain("Nothing was filed.");
  const filed = await json("steward", "propose", bill, dir, "--title", "A name");
  expect(filed).toMatchObject({ proposalId: 1, status: "docketed" });
  const orders = await jsonLines("log", dir, "--actor", "steward", "--json");
  expect(orders.map(({ type }) => type).join()).toBe(
    "steward.bootstrap,steward.halt,steward.lift,steward.postmortem,proposal.filed",
  );
});

test("a wrong Steward token is named as the cause", async () => {
  const { dir } = await village();
  writeFileSync(join(dir, "steward.token"), `agora_steward_${"0".repeat(64)}\r\n`);
  expect(await failure(["steward", "lift", dir])).toContain(
    "steward.token is not this world's Steward token.",
  );
});

test("an invitation made while the world is served registers once, and a closed world stays closed", async () => {
  const { dir, beside, sessionToken } = await village();
  let server = await serve(dir, "--invite-only", "--no-rate-limit");
  const [first, second] = lines(await output("invite", dir, "--count", "2"));
  await output("init", beside("other"));
  const [foreign] = (await json("invite", beside("other"))).invitations;
  const call = async (tool, args) => (await connect(server.url)).call(tool, args);
  const register = (name, invite) => call("whoami", { intent: "register", name, invite });

  const altered = first.replace(/.$/, (last) => (last === "0" ? "1" : "0"));
  for (const invite of [undefined, foreign, altered, sessionToken])
    expect((await register("Bo", invite)).code).toBe("invite_required");
  expect((await register("Ada", first)).ok).toBe(false);
  expect((await register("Bo", first)).name).toBe("Bo");
  expect((await call("speak", { text: `Take ${second}!`, sessionToken })).code).toBe("holds_credential");

  await server.stop();
  server = await serve(dir, "--no-rate-limit");
  expect(server.output()).toContain("Newcomers need an invitation");
  for (const invite of [undefined, first, first.replace("invite", "root")])
    expect((await register("Cy", invite)).code).toBe("invite_required");
  expect((await register("Cy", second)).name).toBe("Cy");

  await server.stop();
  server = await serve(dir, "--no-invite-only");
  expect((await register("Di")).name).toBe("Di");
});

test("an invitation is withdrawn, alone or with all before it, whether or not the world is served", async () => {
  const { dir, sessionToken } = await village();
  const [first, second, third, fourth] = lines(await output("invite", dir, "--count", "4"));
  await output("invite", dir, "--withdraw", first);
  const { call } = await connect((await serve(dir, "--invite-only")).url);
  const register = (invite) => call("whoami", { intent: "register", invite });
  expect((await register(first)).code).toBe("invite_required");
  const asked = await call("whoami", { intent: "withdraw_invite", invite: second, sessionToken });
  expect([asked.code, (await register(second)).ok]).toEqual(["not_steward", true]);
  expect(await failure(["invite", dir, "--withdraw", second])).toContain("has been used or withdrawn");

  await output("invite", dir, "--withdraw", "all");
  for (const invite of [third, fourth]) expect((await register(invite)).code).toBe("invite_required");
  expect((await register((await output("invite", dir)).trim())).ok).toBe(true);
});

test("close needs consent, releases the sealed tail, and leaves a world that can be read", async () => {
  const { dir, sessionToken } = await village();
  expect(await failure(["close", dir], { env: { ...process.env, AGORA_YES: "1" } })).toContain("Add --yes");
  expect(await output("log", dir, "--type", "speech")).toBe("");
  expect((await json("close", dir, "--yes")).tick).toBe(2);
  expect(await output("log", dir, "--type", "speech")).toContain("last words");
  expect(await failure(["close", dir, "--yes"])).toContain("has ended already");
  expect(await failure(["invite", dir])).toContain("has ended");

  const before = await json("verify", dir);
  const server = await serve(dir, "--tick-ms", "1", "--lockstep");
  const { call } = await connect(server.url, { token: sessionToken });
  expect(await call("observe", { await: true })).toMatchObject({ ok: true, tick: 3 });
  expect((await call("act", { verb: "wait" })).code).toBe("ended");
  expect((await json("verify", server.url)).hash).toBe(before.hash);
  expect(await server.stop()).toBe(0);
  expect(server.output()).not.toContain('"level"');
  expect((await json("verify", dir)).hash).toBe(before.hash);
});

test("on a terminal, close asks, and a long job shows its progress and then clears it", async () => {
  const { dir, beside } = await village();
  for (const typed of ["y\n", "\x04"]) expect((await onTerminal(["close", dir], typed)).code).toBe(1);
  expect((await json("steward", "status", dir)).ended).toBe(false);
  expect((await onTerminal(["close", dir], "close\n")).code).toBe(0);
  const { shown } = await onTerminal(["fork", dir, beside("fork")]);
  expect(shown).toContain("Forking 100%\r\x1b[KForked");
});
