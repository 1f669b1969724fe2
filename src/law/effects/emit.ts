import Type from "typebox";
import type { Audience } from "../host.ts";
import { renderExpression } from "../language/expression.ts";
import type { Run } from "../language/scope.ts";
import { burnText, need, needAgent, needCount, needPlace } from "../language/term.ts";
import { Expression } from "../shape.ts";
import { defineEffect } from "./effect.ts";

export const emit = defineEffect({
  doc: "Sends text to inboxes, quoted and attributed to this law. With no audience, it reaches everyone.",
  keys: {
    text: Expression("string."),
    to: Type.Optional(Expression("An agent.")),
    near: Type.Optional(Expression("A place, with `within`, in place of `to`.")),
    within: Type.Optional(Expression("int.")),
  },
  compile(effect, { site, term }) {
    const read = need(term(effect.text, "text"), "string");
    const to = effect.to === undefined ? undefined : needAgent(term(effect.to, "to"));
    const near = effect.near === undefined ? undefined : needPlace(term(effect.near, "near"));
    const within = effect.within === undefined ? undefined : needCount(term(effect.within, "within"));
    if (!near !== !within || (to && near)) {
      return site.report("The audience is `to`, or `near` with `within`, or neither.");
    }
    let audience: Run<Audience> = () => "everyone";
    if (to) audience = (frame) => ({ to: to(frame) });
    if (near && within) audience = (frame) => ({ near: near(frame), within: within(frame) });
    return (frame) => {
      const text = read(frame);
      burnText(frame.host, text.length);
      frame.host.emit(text, audience(frame));
    };
  },
  render({ text, to, near, within = null }) {
    const around =
      near === undefined ? "" : ` within ${renderExpression(within)} of ${renderExpression(near)}`;
    return `Tell ${to === undefined ? `everyone${around}` : renderExpression(to)}: ${renderExpression(text)}`;
  },
});
