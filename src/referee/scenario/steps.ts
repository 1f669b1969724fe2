/** What each kind of step does. One whose expressions do not check reports that, and does nothing. */
import { create } from "../../law/effects/create.ts";
import { declaredFields, needStorable } from "../../law/effects/effect.ts";
import { inNameOrder, renderValue } from "../../law/fields.ts";
import { bindIfNamed, compileBindings } from "../../law/language/bindings.ts";
import { compileExpression, renderExpression } from "../../law/language/expression.ts";
import { newSlot, type Scope } from "../../law/language/scope.ts";
import { needPlace } from "../../law/language/term.ts";
import { AGENT_REF, refTo } from "../../law/language/types.ts";
import type { Problem } from "../../law/law.ts";
import { quote } from "../../law/quote.ts";
import type { Site } from "../../law/site.ts";
import { showCell } from "../../law/space.ts";
import type { Json, JsonObject } from "../../log/json.ts";
import type { Input } from "../step.ts";
import type { Steps } from "./format.ts";
import type { Play } from "./play.ts";

function termsIn(scope: Scope, site: Site) {
  return (source: Json, ...keys: string[]) =>
    compileExpression(
      source,
      scope,
      keys.reduce((at, key) => at.at(key), site),
    );
}

function standIn({ scratch: { standIns }, site }: Play, name: string): string | undefined {
  return standIns.get(name) ?? site.at("by").unknown("stand-in", name, standIns.keys());
}

function attempt(play: Play, what: string, input: Input, { refused, fails, queue }: Steps["act" | "speak"]) {
  play.heard.clear();
  const result = play.scratch.submit(input);
  if (!result.ok) return play.sayWhy(`${what} was refused`, result.reason, refused);
  play.deliver(result.sealed);
  const intentId = result.sealed.find(({ type }) => type === "intent.queued")?.data.intentId;
  if (refused !== undefined) play.say(false, `${what} was admitted, but was expected to be refused.`);
  if (typeof intentId === "string") play.awaited.set(intentId, { step: play.step, what, fails });
  else play.say(fails === undefined, `${what} was made${fails === undefined ? "" : ", and cannot fail"}.`);
  if (!queue) play.closeTicks(1);
}

export const STEPS: { readonly [Kind in keyof Steps]: (play: Play, step: Steps[Kind]) => unknown } = {
  agent(play, { name, called, at, fields }) {
    const { scratch, names, site } = play;
    const scope = names.scope();
    const term = termsIn(scope, site);
    const place = at === undefined ? undefined : needPlace(term(at, "at"));
    const values = inNameOrder(fields).map(([field, source]) => {
      const declared = declaredFields({ type: AGENT_REF }, field, scope, site.at("fields").at(field));
      return { field, value: needStorable(term(source, "fields", field), field, declared) };
    });
    if (!scratch.standIns.has(name)) {
      bindIfNamed(scope, name, newSlot(scope), AGENT_REF, site.at("name"));
      const refusal = scratch.admit(name, called);
      if (refusal) site.at(called === undefined ? "name" : "called").report(refusal);
    }
    if (play.problems.length > 0) return;
    const id = scratch.standIns.get(name) as string;
    names.run(scope, (frame) => {
      if (place) frame.host.move(id, place(frame));
      for (const { field, value } of values) frame.host.set(id, field, value(frame));
    });
    names.set(name, AGENT_REF, id);
    play.say(true, `${name} stands at ${showCell(scratch.body(id).position)}.`);
  },

  place(play, step) {
    const { names, site } = play;
    const scope = names.scope();
    const make = create.compile(step, { scope, site, term: termsIn(scope, site) });
    bindIfNamed(scope, step.as, newSlot(scope), refTo(step.type), site.at("as"));
    if (!make || play.problems.length > 0) return;
    const id = names.run(scope, make) as string;
    if (step.as !== undefined) names.set(step.as, refTo(step.type), id);
    play.say(true, `Placed ${id}.`);
  },

  act(play, step) {
    const { by, verb } = step;
    const identity = standIn(play, by);
    const scope = play.names.scope();
    const term = termsIn(scope, play.site);
    const terms = inNameOrder(step.args).map(([name, source]) => [name, term(source, "args", name)] as const);
    if (!identity || play.problems.length > 0) return;
    const values = play.names.run(scope, (frame) => terms.map(([name, { run }]) => [name, run(frame)]));
    const args: JsonObject = Object.fromEntries(values);
    attempt(play, `${by}'s ${quote(verb)}`, { kind: "act", identity, steps: [{ verb, args }] }, step);
  },

  speak(play, step) {
    const { by, text, target, broadcast, channel } = step;
    const identity = standIn(play, by);
    if (identity)
      attempt(play, `${by}'s speech`, { kind: "speak", identity, text, target, broadcast, channel }, step);
  },

  tick(play, { count = 1, fails }) {
    play.heard.clear();
    play.closeTicks(count, fails);
    play.say(true, `It is now tick ${play.scratch.clock.tick}.`);
  },

  patch(play, { patch }) {
    const { path: root } = play.site.at("patch");
    const rooted = (problem: Problem) => ({ ...problem, path: root + problem.path.slice("$".length) });
    play.problems.push(...play.scratch.amend(patch).map(rooted));
    play.say(true, "The law is amended.");
  },

  let(play, step) {
    const { names } = play;
    const outer = names.scope();
    const { scope, run } = compileBindings(step.let, outer, play.site.at("let"));
    if (play.problems.length > 0) return;
    const { slots } = names.run(scope, (frame) => {
      run?.(frame);
      return frame;
    });
    for (const [name, { slot, type }] of scope.names) {
      if (outer.names.get(name)?.slot === slot) continue;
      play.say(true, `${name} is ${renderValue(slots[slot] as Json)}.`);
      names.set(name, type, slots[slot] ?? null);
    }
  },

  expect(play, { let: bindings, that, is = true }) {
    const { names, site } = play;
    const { scope, run } = compileBindings(bindings, names.scope(), site.at("let"));
    const term = termsIn(scope, site);
    const terms = [term(that, "that"), term(is, "is")];
    if (play.problems.length > 0) return;
    const [actual, wanted] = names.run(scope, (frame) => {
      run?.(frame);
      return terms.map((each) => renderValue(each.run(frame) as Json));
    });
    const ok = actual === wanted;
    play.say(
      ok,
      `${renderExpression(that, true)} is ${actual}${ok ? "" : `, but was expected to be ${wanted}`}.`,
    );
  },

  hear(play, { by, text, not = false }) {
    const heard = play.heard.get(standIn(play, by) ?? "") ?? [];
    const did = heard.some((message) => message.includes(text));
    const ok = did !== not;
    const instead = ok
      ? ""
      : ` That was not expected. In the last act or tick step, it heard ${quote(heard.slice(-3))}.`;
    play.say(ok, `${by} ${did ? "heard" : "did not hear"} ${quote(text)}.${instead}`);
  },
};
