import { testWorld } from "../support/world.ts";
import { served } from "./served.ts";
import { liveStory, PARAMS } from "./story.ts";

/** The story, lived and served. */
export async function storied(options = {}) {
  const world = await testWorld({ params: PARAMS, ...options });
  const people = await liveStory(world);
  return { world, people, site: await served(world) };
}

/** The whole log, sealed parts and all. */
export async function recordsOf({ world }) {
  const records = [];
  for await (const run of world.store.archive.runsFrom(0)) records.push(...run);
  return records;
}
