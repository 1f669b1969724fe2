import type { Utterance } from "../data/frame.ts";
import { href } from "../data/route.ts";
import { Who } from "./words.tsx";

export function SpeechList({ speech }: { speech: readonly Utterance[] }) {
  return (
    <ol class="ledger speech">
      {speech.map(({ id, tick, actor, text, mode, target }) => (
        <li key={id}>
          <a
            class="when"
            href={href("", { t: tick, select: actor })}
            title={`See the lattice at tick ${tick}`}
          >
            {tick}
          </a>
          <div>
            <p class="byline">
              <Who id={actor} />
              {target && [" to ", <Who key="to" id={target} />]}
              {mode === "broadcast" && " broadcasts"}
            </p>
            <q>{text}</q>
          </div>
        </li>
      ))}
    </ol>
  );
}
