/** One world, from its genesis to `verify`. All that happens follows from the seed. */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { verifyFolder } from "../../src/verify/verify.ts";
import { dice } from "../support/dice.ts";
import { dump } from "../support/random-life.ts";
import { openHost } from "./host.ts";
import { chooseCalls } from "./inhabitants.ts";
import { checkCall, checkTick, deedsOf, noteCommit, noteRestart } from "./model/check.ts";
import { newModel } from "./model/model.ts";

const INPUTS_PER_LIFE = 6000;
/** A life ends early once its law has burnt this much, or runaway law would take all of a run's time. */
const FUEL_PER_LIFE = 1_500_000;
const CALLS_REMEMBERED = 200;

function genesisFor(d, seed) {
  const params = {
    feed_lag: d.pick([0, 1, 3, 20]),
    voting_ticks_l2: d.int(1, 3),
    cooling_ticks_l1: d.int(2, 4),
    residency_period: d.int(0, 8),
    founding_grant: d.pick([25, 100, 400]),
    currency_per_tick: d.int(1, 5),
    weight_cap: d.pick([1, 3, 2000]),
    arrival_crowd: d.pick([3, 40, 40]),
    witness_tenure_min: 2,
    drift_spawn_ticks: 5,
    drift_max: 3,
  };
  return { seed, params };
}

/** Says which call or tick a failed check was about. */
function checking(model, what, check) {
  try {
    check(model, what);
  } catch (cause) {
    const { tool = "tick", args, reply } = what;
    const shown = JSON.stringify({ args, reply }).slice(0, 1500);
    throw new Error(`At tick ${model.tick}, ${tool} ${shown}`, { cause });
  }
}

class Life {
  inputs = 0;
  fuel = 0;
  private words = 0;
  private past = [];

  constructor(
    private readonly dir,
    private readonly seed,
    private readonly count,
  ) {
    this.d = dice(seed);
  }

  async begin() {
    this.host = await openHost(this.dir, this.seed, genesisFor(this.d, this.seed));
    this.model = newModel(this.host.world.state.tables.registry);
    this.records = this.host.world.public.seq + 1;
  }

  async round() {
    const { d, model, past } = this;
    const { world, stewardToken } = this.host;
    const scene = { model, past, stewardToken, law: world.state.law, nextWord: () => `w${this.words++}` };
    const closes = d.chance(45);
    const failing = d.chance(2) ? d.pick(["lost", "kept"]) : null;
    // A read that waits would run after the tick, and only a call with a key can ask for a swallowed reply.
    const calls = chooseCalls(d, scene)
      .filter(({ tool }) => !closes || (tool !== "observe" && tool !== "history"))
      .filter(({ args }) => failing !== "kept" || args.idempotencyKey !== undefined);
    const keyed = calls.filter(({ args }) => args.idempotencyKey !== undefined);
    this.past = [...past, ...keyed].slice(-CALLS_REMEMBERED);

    const group = await this.run(calls, { closes, failing });
    if (!group.failed) {
      this.check(group);
      if (d.chance(1)) await this.restart();
    } else if (failing === "lost") await this.afterLoss(group, keyed);
    else await this.afterSilence(group);
  }

  async end() {
    await this.host.world.close();
    const { records, audited } = await verifyFolder(this.dir);
    assert.deepEqual([records, audited], [this.records, this.records], "the records verified and audited");
    this.count("records", records);
  }

  private run(calls, options = {}) {
    this.inputs += calls.length + (options.closes ? 1 : 0);
    return this.host.run(calls, options);
  }

  private check({ answered, tick }) {
    for (const call of answered) checking(this.model, call, checkCall);
    if (tick) checking(this.model, tick, checkTick);
    noteCommit(this.model);
    for (const { reply } of answered) if (reply?.code) this.count(`refused ${reply.code}`);
    for (const { events, records } of tick ? [...answered, tick] : answered) {
      this.records += records;
      for (const { type, data } of events) {
        this.count(type);
        if (type === "fuel.used") this.fuel += data.actFuel + data.triggerFuel;
      }
    }
  }

  private async reopen() {
    await this.host.world.close();
    this.host = await openHost(this.dir, this.seed);
  }

  /** Closes and opens the world, which must then be just as it was in memory. */
  private async reopenUnchanged() {
    const before = dump(this.host.world.state.tables);
    await this.reopen();
    assert.deepEqual(dump(this.host.world.state.tables), before, "the state after a restart");
  }

  private async restart() {
    this.count("restarts");
    await this.reopenUnchanged();
    noteRestart(this.model, false);
  }

  /** Whatever was answered must stand. The rest never happened, and its callers try again. */
  private async afterLoss({ answered }, keyed) {
    this.count("commits lost");
    this.check({ answered: answered.filter(({ reply }) => reply !== undefined) });
    await this.reopen();
    noteRestart(this.model, true);
    assert.equal(this.host.world.public.seq + 1, this.records, "the records that outlived a failed commit");
    this.check(await this.run(keyed));
  }

  /** It all happened, and nobody was told. A retry must bring the first answer, and do nothing. */
  private async afterSilence({ answered, tick }) {
    this.count("commits unanswered");
    await this.reopenUnchanged();
    const unanswered = answered.filter((call) => call.reply === undefined && deedsOf(call).length > 0);
    const retries = await this.run(unanswered);
    for (const [index, call] of unanswered.entries()) call.reply = retries.answered[index].reply;
    this.check({ answered, tick });
    noteRestart(this.model, true);
    this.check(retries);
  }
}

/** Returns how many inputs it made. `count` is told of all that happens. */
export async function live(seed, most, count) {
  const dir = mkdtempSync(join(tmpdir(), "agora-simulation-"));
  const life = new Life(dir, seed, count);
  try {
    await life.begin();
    while (life.inputs < Math.min(most, INPUTS_PER_LIFE) && life.fuel < FUEL_PER_LIFE) await life.round();
    await life.end();
    return life.inputs;
  } catch (cause) {
    await life.host?.world.close().catch(() => {});
    const command = `npm run simulate -- --seed ${seed} --inputs ${Math.max(1, life.inputs)}`;
    throw new Error(`The simulation failed. To see it again: ${command}`, { cause });
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Lives one world after another, on the seeds from `first` up, until it has made enough inputs. */
export async function simulate(first, inputs, onLife = (_counts) => {}) {
  const counts = { inputs: 0, lives: 0 };
  const count = (what, more = 1) => {
    counts[what] = (counts[what] ?? 0) + more;
  };
  while (counts.inputs < inputs) {
    count("inputs", await live(String(first + counts.lives), inputs - counts.inputs, count));
    count("lives");
    onLife(counts);
  }
  return counts;
}
