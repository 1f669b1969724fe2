/** The table of event types against what the referee logs, and the page against both. */
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { createWorld } from "../../src/library/index.ts";
import { TABLES } from "../../src/log/tables.ts";
import { EVENT_TYPES } from "../../src/referee/event-types.ts";
import { restoreGolden } from "../golden/folder.ts";
import { served } from "../public/served.ts";
import { dice } from "../support/dice.ts";
import { BRISK, liveAMoment } from "../support/random-life.ts";
import { scene } from "../support/scene.ts";
import { scratchFolder, testWorld } from "../support/world.ts";

const page = readFileSync("docs/events.md", "utf8");
const keysOf = (data) => data.split(" ").filter(Boolean);

/** Everything that happens in the golden world and in a random life. */
async function manyEvents() {
  const dir = scratchFolder();
  await restoreGolden(dir);
  const golden = await createWorld({ dir });
  onTestFinished(() => golden.close());
  await golden.end();
  const [world, d, people] = [await testWorld({ params: BRISK }), dice(1), []];
  for (let moment = 0; moment < 400; moment++) await liveAMoment(d, world, people);
  const lived = await (await served(world)).all("/events?limit=1000");
  return [...golden.events(), ...lived];
}

test.each(Object.entries(EVENT_TYPES))("the page lists the %s events as the source does", (_class, types) => {
  const rows = Object.entries(types).map(([type, [meaning, data]]) => {
    const keys = keysOf(data).map((key) => `\`${key}\``);
    return `| \`${type}\` | ${meaning} | ${keys.join(", ")} |\n`;
  });
  expect(page).toContain(`|---|---|---|\n${rows.join("")}\n`);
});

test("events have the keys that their types list, and rows have those that the page lists", async () => {
  const written = new Set();
  const faults = new Set();
  for (const event of await manyEvents()) {
    const listed = keysOf(EVENT_TYPES[event.class][event.type][1]);
    const expected = listed.flatMap((key) =>
      key.endsWith("?") && !(key.slice(0, -1) in event.data) ? [] : key.replace("?", ""),
    );
    if (expected.sort().join() !== Object.keys(event.data).sort().join()) faults.add(event.type);
    for (const [table, , row] of event.writes) {
      if (row !== null) written.add(table);
      const line = page.split("\n").find((each) => each.startsWith(`| \`${table}\` |`));
      // The rest of a registry entry is law, which has its own page.
      const keys = table === "registry" ? [] : Object.keys(row ?? {});
      for (const key of keys) if (!line.includes(`\`${key}\``)) faults.add(`${table}.${key}`);
    }
  }
  expect([...faults]).toEqual([]);
  expect(TABLES.filter((table) => !page.includes(`\n| \`${table}\` |`))).toEqual([]);
  expect([...written]).toEqual(
    expect.arrayContaining(TABLES.filter((table) => !/witnesses|deeds/.test(table))),
  );
});

test("a misspelt type is refused with the nearest spelling, by the route, the tool and the library", async () => {
  const { world, people } = await scene(["Ada"]);
  const reason = 'There is no event type "proposal.enactd". Did you mean `proposal.enacted`?';
  const site = await served(world);
  expect(await site.json("/events?types=speech,proposal.enactd")).toEqual({
    ok: false,
    code: "bad_query",
    reason,
  });
  for (const scope of ["public", "mine"])
    expect(await people[0].history({ scope, type: "proposal.enactd" })).toMatchObject({ ok: false, reason });
  const local = await createWorld();
  onTestFinished(() => local.close());
  expect(() => [...local.events({ types: ["proposal.enactd"] })]).toThrow(reason);
});
