/** How a query turns its matches into one value. */
import type { Datum, Frame, Run } from "./scope.ts";
import { append, need, needCount, needText, type Term, whole } from "./term.ts";
import { INT, STRING, type Type } from "./types.ts";

/** The matches in order. While one is being visited, it is the candidate that `of` reads. */
export type Matches = { each(frame: Frame): Iterable<string>; count(frame: Frame): number };

export type Pick = {
  readonly doc: string;
  readonly of: "needed" | "optional" | "unused";
  /** Without one it gives an entity, or null. */
  readonly type?: Type;
  /** `of` is given if it is needed. */
  compile(matches: Matches, of: Term): Run;
};

const first: Pick["compile"] = (matches) => (frame) => {
  for (const id of matches.each(frame)) return id;
  return null;
};

function extreme(sign: 1 | -1): Pick["compile"] {
  return (matches, of) => {
    const measure = need(of, "int");
    return (frame) => {
      let best: Datum = null;
      let record = -Infinity;
      for (const id of matches.each(frame)) {
        const score = sign * measure(frame);
        if (score > record) [best, record] = [id, score];
      }
      return best;
    };
  };
}

function draw(matches: Matches, of?: Term): Run {
  const weigh = of ? needCount(of) : () => 1;
  return (frame) => {
    let total = 0;
    const bounds = Array.from(matches.each(frame), (id) => {
      total = whole(total + weigh(frame));
      return { id, bound: total };
    });
    if (total === 0) return null;
    const drawn = frame.host.random(1, total);
    return bounds.find(({ bound }) => drawn <= bound)?.id ?? null;
  };
}

export const PICKS = {
  first: { doc: "The first match, or null.", of: "unused", compile: first },
  nearest: { doc: "The match nearest to `near`, or null.", of: "unused", compile: first },
  random: { doc: "A match at random, weighted by `of` if given, or null.", of: "optional", compile: draw },
  lowest: { doc: "The first match with the lowest `of`, or null.", of: "needed", compile: extreme(-1) },
  highest: { doc: "The first match with the highest `of`, or null.", of: "needed", compile: extreme(1) },
  count: { doc: "How many match.", of: "unused", type: INT, compile: (matches) => matches.count },
  sum: {
    doc: "The total of `of`.",
    of: "needed",
    type: INT,
    compile(matches, of) {
      const amount = need(of, "int");
      return (frame) => {
        let total = 0;
        for (const _ of matches.each(frame)) total = whole(total + amount(frame));
        return total;
      };
    },
  },
  join: {
    doc: 'Each `of` as text, joined by ", ".',
    of: "needed",
    type: STRING,
    compile(matches, of) {
      const part = needText(of);
      return (frame) => {
        let text: string | undefined;
        for (const _ of matches.each(frame)) {
          text = text === undefined ? part(frame) : append(frame.host, text, `, ${part(frame)}`);
        }
        return text ?? "";
      };
    },
  },
} as const satisfies Record<string, Pick>;
