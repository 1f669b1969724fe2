import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { headOf } from "../../src/log/record.ts";
import { readWorld, STEWARD_FILE } from "../../src/world/folder.ts";
import { connect } from "../support/client.ts";
import { serve } from "../support/command.ts";
import { scratchFolder } from "../support/world.ts";
import { everyUrl, reader, samplesFor } from "./served.ts";
import { recordsOf, storied } from "./storied.ts";
import { SECRET, WORDS } from "./story.ts";

test("no credential, unreleased salt or pending secret is in any answer, segment or line that the process prints", async () => {
  const dir = scratchFolder();
  const { world, people, site: before } = await storied({ dir });
  const urls = await everyUrl(before, samplesFor(world));
  await before.close();
  await world.close();

  const server = await serve(dir, "--tick-ms", "86400000", "--log-level", "info", "--no-rate-limit");
  const site = reader(server.url);
  const { root, recoveryCodes, sessionToken } = people[0].grant;
  const { call } = await connect(server.url, { token: sessionToken });
  const stranger = await connect(server.url);
  const grants = [
    ...people.map(({ grant }) => grant),
    await call("whoami", { intent: "mint_session", root, label: "a private label" }),
    await stranger.call("whoami", { intent: "register", name: "Eve" }),
  ];
  const shown = [
    await call("speak", { text: `my root is ${root}` }),
    await call("propose", { patch: { kind: "text.set", path: "text.world_name", value: recoveryCodes[0] } }),
    ...(await Promise.all(["rules", "docket", "history"].map((tool) => stranger.call(tool)))),
  ].map((answer) => JSON.stringify(answer));
  await site.get(`/events?actor=${root}`, { authorization: `Bearer ${sessionToken}` });

  for (const url of urls) {
    const response = await site.get(url);
    const bytes = Buffer.from(await response.arrayBuffer());
    const isZipped = response.headers.get("content-type") === "application/gzip";
    shown.push(JSON.stringify([...response.headers]), String(isZipped ? gunzipSync(bytes) : bytes));
  }
  const { cursor, horizon } = await site.json("/pulse");
  for (const path of ["/feed?after=0", "/listen?after=0"])
    shown.push(
      await (await site.stream(path)).textUntil(path.startsWith("/feed") ? `id: ${cursor}@` : '"name":"Eve"'),
    );
  await server.stop();
  const everything = [...shown, server.output()].join("\n");

  const { records, keys } = await readWorld(dir, async (store) => ({
    records: await recordsOf({ world: { store } }),
    keys: ["signing-seed", "tick-secret"].map((key) => store.vault.get(key)),
  }));
  const heads = (isReleased) =>
    records.filter(({ tick }) => tick <= horizon === isReleased).map(({ sealed }) => headOf(sealed));
  const credentials = `${JSON.stringify(grants)} ${readFileSync(join(dir, STEWARD_FILE), "utf8")}`.match(
    /(?<=agora_[a-z]+_)[0-9a-f]{64}/g,
  );
  expect(new Set(credentials).size).toBe(5 * 12 + 2);
  const unreleased = heads(false).flatMap(({ salt, input }) =>
    input.secret ? [salt, input.secret] : [salt],
  );
  const secrets = [...credentials, ...keys, ...unreleased, SECRET, "a private label"];
  expect(secrets.filter((secret) => secret === undefined || everything.includes(secret))).toEqual([]);

  // The search does find what has been released.
  for (const text of [heads(true)[0].salt, heads(true).at(-1).input.secret, JSON.stringify(WORDS)])
    expect(everything.includes(text)).toBe(true);
  expect(server.output()).toContain('"level"');
});
