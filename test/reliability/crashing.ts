/** Kills a loaded server again and again, then checks all that it ever said. The seed fixes the plan, not the timing. */
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readWorld } from "../../src/world/folder.ts";
import { dice } from "../support/dice.ts";
import { initWorld, inScratch, run, spawnServer, startServer } from "./server.ts";
import { untilBroken, Witness } from "./witness.ts";

const WRITERS = 12;
const TICK_MS = 25;
const AIMS = ["tick", "registration", "recovery", "start-up", "anywhere", "tick", "anywhere", "sealing"];

function fileChanges(dir, pattern) {
  return new Promise<void>((resolve) => {
    const watcher = watch(dir, { persistent: false }, (_change, name) => {
      if (!pattern.test(name)) return;
      watcher.close();
      resolve();
    });
  });
}

/** One process, from its start to its SIGKILL. */
async function live(dir, aim, witness, random) {
  const opening = aim === "start-up" && fileChanges(dir, /^writer\.mdb$/);
  const sealing = aim === "sealing" && fileChanges(join(dir, "segments"), /\.part$/);
  const server = spawnServer(dir, ["--no-rate-limit", "--tick-ms", String(sealing ? 1 : TICK_MS)]);
  const kill = async () => assert.deepEqual(await server.stop("SIGKILL"), [null, "SIGKILL"], server.output());
  if (opening)
    return Promise.race([opening, server.exited])
      .then(() => sleep(random.int(0, 40)))
      .then(kill);

  const client = await server.ready;
  assert.ok(client, server.output());
  let onTick = () => {};
  const loads = [
    ...witness.grants.slice(0, WRITERS).map((grant) => () => witness.write(client, grant, random)),
    () => witness.follow(client, () => onTick()),
    () => witness.noteCheckpoint(client).then(() => sleep(10)),
  ].map(untilBroken);
  const newcomers = async (isRecovering) => {
    const grant = await witness.register(client);
    if (isRecovering) await witness.recover(client, grant);
  };
  const moment = async () => {
    if (sealing) return sealing;
    await new Promise<void>((resolve) => {
      onTick = resolve;
    });
    await sleep(random.int(0, 150));
    if (aim === "anywhere") return;
    if (aim === "tick") {
      await new Promise<void>((resolve) => {
        onTick = resolve;
      });
      // A frame trails its tick, and so a close follows within a tick's length.
      return sleep(random.int(0, TICK_MS));
    }
    await newcomers(aim === "recovery");
    loads.push(untilBroken(() => newcomers(aim === "recovery")));
    await sleep(random.int(0, 30));
  };
  await Promise.race([moment(), Promise.all(loads)]);
  await kill();
  await Promise.all(loads);
}

export function crashRepeatedly({ kills, seed, aims = AIMS, onKill = (_count) => {} }) {
  return inScratch(async (scratch) => {
    const dir = initWorld(scratch, { feed_lag: 2 });
    mkdirSync(join(dir, "segments"));
    const [witness, random] = [new Witness(), dice(seed)];
    const first = await startServer(dir, []);
    for (let count = 0; count < WRITERS; count++) await witness.register(first);
    await first.stop("SIGKILL");

    const aimed = {};
    let unfinishedSegments = 0;
    for (let kill = 0; kill < kills; kill++) {
      const aim = aims[kill % aims.length];
      await live(dir, aim, witness, random);
      aimed[aim] = (aimed[aim] ?? 0) + 1;
      if (aim === "sealing" && readdirSync(join(dir, "segments")).some((name) => name.endsWith(".part")))
        unfinishedSegments++;
      onKill(kill + 1);
    }

    run("close", dir, "--yes");
    const last = await startServer(dir, ["--no-rate-limit"]);
    await witness.checkCredentials(last);
    const events = await readWorld(dir, (store) => witness.checkLog(last, store));
    const { records, audited, checkpoint } = JSON.parse(run("verify", last.url, "--json"));
    const { said, intents, grants, recoveries, retried, frames, checkpoints } = witness;
    return {
      aimed,
      unfinishedSegments,
      acknowledged: {
        speeches: said.length,
        acts: intents.length,
        registrations: grants.length,
        recoveries: recoveries.length,
      },
      retried,
      seen: { frames: frames.length, checkpoints: checkpoints.size },
      log: { ticks: checkpoint.tick + 1, events, records, audited },
    };
  });
}
