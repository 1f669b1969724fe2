/** Plays a scenario under a law. It is given nothing of a world but its registry, so it can leak nothing. */
import { inNameOrder } from "../../law/fields.ts";
import type { Entry, Law, Problem, Rejection } from "../../law/law.ts";
import { checkParamValue } from "../../law/patches/param-set.ts";
import { Site } from "../../law/site.ts";
import { readScenario, type Scenario, type Step } from "./format.ts";
import { type Line, Play } from "./play.ts";
import { Scratch, Stop } from "./scratch.ts";
import { STEPS } from "./steps.ts";

export type Played = {
  readonly ok: true;
  readonly title: string;
  readonly passed: boolean;
  readonly ticks: number;
  readonly fuel: number;
  /** What happened, in order of step. */
  readonly lines: readonly Line[];
};

export function showLine({ step, text }: Line): string {
  return `steps[${step}]: ${text}`;
}

function playSteps(play: Play, steps: readonly Step[]): void {
  try {
    for (const [index, step] of steps.entries()) {
      if (play.problems.length > 0) return;
      play.step = index;
      (STEPS[step.do] as (play: Play, step: Step) => void)(play, step);
    }
    if (play.awaited.size > 0) play.closeTicks(1);
  } catch (thrown) {
    if (!(thrown instanceof Stop)) throw thrown;
    play.say(false, `The scenario stopped here. ${thrown.reason}`);
  }
}

/** The scenario's params are as if the world had begun with them. */
function openPlay(law: Law, { params }: Scenario, path: string): Play | Rejection {
  const problems: Problem[] = [];
  const entries = new Map(law.entries);
  for (const [name, value] of inNameOrder(params)) {
    checkParamValue(entries, name, value, new Site(path, problems).at("params").at(name));
    entries.set(`params.${name}`, { ...(entries.get(`params.${name}`) as Entry), value });
  }
  return problems.length > 0 ? { ok: false, problems } : new Play(new Scratch(law, entries), path);
}

/** A scenario that is not well formed is rejected, and its problems' paths begin with `path`. */
export function runScenario(law: Law, source: unknown, path: string): Played | Rejection {
  const scenario = readScenario(source, path);
  if (Array.isArray(scenario)) return { ok: false, problems: scenario };
  const play = openPlay(law, scenario, path);
  if (!(play instanceof Play)) return play;
  playSteps(play, scenario.steps);
  const { problems, lines, scratch } = play;
  if (problems.length > 0) return { ok: false, problems };
  return {
    ok: true,
    title: scenario.title ?? "",
    passed: lines.every(({ ok }) => ok),
    ticks: scratch.clock.tick,
    fuel: scratch.fuelUsed,
    lines: lines.toSorted((a, b) => a.step - b.step),
  };
}
