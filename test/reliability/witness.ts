/** Clients that keep a note of all that a server told them, and hold it to that afterwards. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { allEvents, WrongAnswer } from "./server.ts";

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

export class Witness {
  readonly grants = [];
  readonly recoveries = [];
  readonly said = [];
  readonly intents = [];
  readonly frames = [];
  readonly checkpoints = new Map();
  retried = 0;
  /** Calls that were never answered. Each is made again with its key. */
  private readonly doubts = [];
  private made = 0;

  async register({ call }) {
    const grant = await call("whoami", { intent: "register", name: `N${this.made++}` });
    assert.equal(grant.ok, true, grant.reason);
    this.grants.push(grant);
    return grant;
  }

  /** The grant's token is in doubt from the moment that this is sent. */
  async recover({ call }, grant) {
    grant.isSpent = true;
    const renewed = await call("whoami", { intent: "recover", recoveryCode: grant.recoveryCodes[0] });
    assert.equal(renewed.identityId, grant.identityId, renewed.reason);
    this.recoveries.push({ grant, renewed });
  }

  async write({ call }, { sessionToken }, { int, chance }) {
    const key = `k${this.made++}`;
    const delta = { x: int(-1, 1), y: int(-1, 1), z: 1 - 2 * int(0, 1) };
    const [tool, args] = chance(50) ? ["speak", { text: key }] : ["act", { verb: "move", delta }];
    const doubt = this.doubts.pop();
    const sent = doubt ?? { tool, args: { ...args, sessionToken, idempotencyKey: key } };
    const outcome = await call(sent.tool, sent.args).catch((error) => {
      this.doubts.push(sent);
      throw error;
    });
    if (doubt) this.retried++;
    if (!outcome.ok) await sleep(5);
    else if (sent.tool === "speak") this.said.push(sent.args.text);
    else this.intents.push(outcome.intentId);
  }

  async noteCheckpoint({ json }) {
    const checkpoint = await json("/checkpoint");
    assert.deepEqual(this.checkpoints.get(checkpoint.seq) ?? checkpoint, checkpoint);
    this.checkpoints.set(checkpoint.seq, checkpoint);
  }

  async follow({ stream }, onTick) {
    const response = await stream(`/feed?after=${this.frames.length}`);
    let rest = "";
    for await (const chunk of response.setEncoding("utf8")) {
      const frames = (rest + chunk).split("\n\n");
      rest = frames.pop();
      for (const [, second] of frames.map((frame) => frame.split("\n"))) {
        assert.doesNotMatch(second ?? "", /^retry:/, "an event that was streamed is gone");
        if (second === "event: tick") onTick();
        else if (second?.startsWith("data: ")) this.frames.push(second.slice("data: ".length));
      }
    }
  }

  async checkCredentials({ call }) {
    for (const { sessionToken, identityId } of this.grants.filter(({ isSpent }) => !isSpent))
      assert.equal((await call("whoami", { sessionToken })).identityId, identityId);
    for (const { grant, renewed } of this.recoveries) {
      const [before, after] = [grant, renewed].map(({ sessionToken }) => call("whoami", { sessionToken }));
      const again = await call("whoami", { intent: "recover", recoveryCode: grant.recoveryCodes[0] });
      assert.deepEqual(
        [(await before).code, (await after).identityId, again.code],
        ["bad_token", grant.identityId, "bad_recovery_code"],
      );
    }
  }

  /** For a world that has ended, so that all of it is public. */
  async checkLog(client, { archive }) {
    const events = await allEvents(client);
    const of = (type, key) => events.filter((event) => type.test(event.type)).map(key);
    for (const [index, { id }] of events.entries()) assert.equal(id, index + 1);
    for (const [index, frame] of this.frames.entries()) assert.deepEqual(JSON.parse(frame), events[index]);
    const signed = new Map();
    for await (const run of archive.runsFrom(0))
      for (const { seq, hash, signature } of run) if (signature) signed.set(seq, [hash, signature]);
    for (const { seq, hash, signature } of this.checkpoints.values())
      assert.deepEqual(signed.get(seq), [hash, signature]);
    for (const [index, tick] of of(/^tick\.closed$/, ({ tick }) => tick).entries()) assert.equal(tick, index);

    const intentId = ({ data }) => data.intentId;
    const queued = of(/^intent\.queued$/, intentId);
    const ledgers = [
      [this.said, of(/^speech$/, ({ data }) => data.text)],
      [this.intents, queued],
      [queued, of(/^intent\.(done|failed)$/, intentId)],
      [this.grants.map(({ identityId }) => identityId), of(/^identity\.registered$/, ({ actor }) => actor)],
    ];
    for (const [promised, logged] of ledgers) {
      const counts = tally(logged);
      assert.equal(new Set(promised).size, promised.length, "an id was given twice");
      assert.equal(counts.size, logged.length, "something was logged twice");
      assert.deepEqual(
        promised.filter((one) => !counts.has(one)),
        [],
        "these were acknowledged, and are lost",
      );
    }
    return events.length;
  }
}

/** Repeats `work` until its connection breaks. */
export async function untilBroken(work) {
  try {
    for (;;) await work();
  } catch (error) {
    if (error instanceof WrongAnswer || !/^(ECONN|EPIPE)/.test(error.code)) throw error;
  }
}
