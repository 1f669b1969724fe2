/** Performs a play, a beat at a time. */
import { ANCHOR_CLASSES, ANCHOR_REACH, type Anchor, AXES } from "../../law/space.ts";
import type { Vec } from "../../law/values.ts";
import { accepted } from "../../library/tools.ts";
import type { Refusal } from "../../referee/refusal.ts";
import { Actor } from "./actor.ts";
import { billOf, type Cue, filledIn, type Motion, type Play, roundAt } from "./play.ts";

/** Ballots come in over this many beats, so that a tally can be watched as it moves. */
const VOTING_BEATS = 5;

type Vote = { readonly beat: number; readonly proposalId: number; readonly motion: Motion };

export class Troupe {
  private readonly actors = new Map<string, Actor>();
  private readonly bindings = new Map<string, string | number>();
  private readonly centres = new Map<string, Vec>();
  private votes: Vote[] = [];
  /** Provisional laws, which the world will put to the vote in its own time. */
  private readonly unratified = new Map<number, Motion>();
  private beat = 0;

  /** `onRefusal` hears of speech, proposals and ballots. An act may well come to nothing, as any inhabitant's may. */
  constructor(
    private readonly play: Play,
    private readonly url: URL,
    private readonly onRefusal: (line: string) => void,
  ) {}

  /** All that the cast does in one tick. */
  async perform(): Promise<void> {
    const { arrivals, label, walk } = this.play;
    for (const name of arrivals[this.beat] ?? []) {
      const actor = await Actor.arrive(this.url, name + label, walk);
      this.actors.set(name, actor);
      if (this.centres.size === 0) await this.survey(actor);
    }
    await this.openRatifications();
    this.votes = this.votes.filter(({ beat }) => this.beat - beat <= VOTING_BEATS);
    await Promise.all(Array.from(this.actors, ([name, actor], seat) => this.playPart(name, actor, seat)));
    this.beat++;
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.actors.values(), (actor) => actor.close()));
  }

  private async survey(actor: Actor): Promise<void> {
    const { position } = accepted(await actor.call("observe"));
    const { value } = accepted(await actor.call("rules", { path: "space.anchors" }));
    const away = ({ centre }: Pick<Anchor, "centre">) =>
      Math.hypot(...AXES.map((axis) => centre[axis] - position[axis]));
    const anchors = Object.entries(value as Record<string, Anchor>).sort(([, a], [, b]) => away(a) - away(b));
    for (const kind of ANCHOR_CLASSES) {
      for (const [index, [designation, { centre }]] of anchors
        .filter(([, one]) => one.class === kind)
        .entries()) {
        this.bindings.set(`$${kind}${index + 1}`, designation);
        this.centres.set(`$${kind}${index + 1}`, centre);
      }
    }
  }

  private async openRatifications(): Promise<void> {
    const [founder] = this.actors.values();
    if (founder === undefined || this.unratified.size === 0) return;
    for (const { proposalId } of accepted(await founder.call("docket", { filter: "pending" })).pending) {
      const motion = this.unratified.get(proposalId);
      if (motion) this.votes.push({ beat: this.beat, proposalId, motion });
      this.unratified.delete(proposalId);
    }
  }

  private async playPart(name: string, actor: Actor, seat: number): Promise<void> {
    for (const cue of this.play.cues) {
      const round = roundAt(cue, this.beat);
      if (round !== null && cue.who.includes(name)) await this.takeCue(name, actor, seat, cue, round);
    }
    for (const { beat, proposalId, motion } of this.votes) {
      if (this.beat !== beat + 1 + ((seat + proposalId) % VOTING_BEATS)) continue;
      const position =
        (["against", "abstain"] as const).find((side) => motion[side]?.includes(name)) ?? "for";
      this.note(name, await actor.call("vote", { proposalId, position }));
    }
    await actor.walkOn();
  }

  private async takeCue(name: string, actor: Actor, seat: number, cue: Cue, round: number): Promise<void> {
    const { say, go, propose, act, seek } = cue;
    const pick = (items: readonly string[]) =>
      items[(round + cue.who.indexOf(name)) % items.length] as string;
    if (say) this.note(name, await actor.call("speak", { text: pick(say), broadcast: true }));
    if (go) actor.destination = standingPlace(this.centres.get(pick(go)) as Vec, seat + round);
    if (propose) await this.move(name, actor, filledIn(propose, this.bindings));
    const quarry = seek ? await actor.seek(seek) : "";
    if (act && quarry !== undefined) await actor.call("act", filledIn(act, new Map([["$it", quarry]])));
  }

  private async move(name: string, actor: Actor, motion: Motion): Promise<void> {
    const { title, rationale } = motion;
    const filed = await actor.call("propose", { title, rationale, patch: billOf(motion) });
    if (!filed.ok) return this.note(name, filed);
    const { proposalId, provisional } = filed;
    if (motion.as) this.bindings.set(`$${motion.as}`, proposalId);
    if (provisional) this.unratified.set(proposalId, motion);
    else this.votes.push({ beat: this.beat, proposalId, motion });
  }

  private note(name: string, result: { readonly ok: true } | Refusal): void {
    if (!result.ok) this.onRefusal(`${name} was refused in beat ${this.beat}: ${result.reason}`);
  }
}

/** One of the cells of an anchor. Different numbers below 125 give different cells. */
function standingPlace(centre: Vec, number: number): Vec {
  const side = 2 * ANCHOR_REACH + 1;
  const scattered = (number * 47) % side ** 3;
  const along = (axis: keyof Vec) =>
    centre[axis] - ANCHOR_REACH + (Math.floor(scattered / side ** AXES.indexOf(axis)) % side);
  return { x: along("x"), y: along("y"), z: along("z") };
}
