/** Law as the referee words it for voters. */
import type { Change, Entry } from "../../src/law/law.ts";
import { useLoaded } from "../data/loading.ts";
import { Await } from "./words.tsx";

/** The renderer is the referee's own. It is large, so only the views that need it load it. */
export function useRenderer() {
  return useLoaded("renderer", () => import("../../src/law/render.ts"));
}

/** Each line hangs from its own indent, so that long ones wrap legibly. */
function Line({ text, mark }: { text: string; mark?: "del" | "ins" }) {
  const Tag = mark ?? "span";
  const words = text.trimStart();
  return <Tag style={{ "--indent": Math.min(12, text.length - words.length) }}>{words}</Tag>;
}

export function LawText({ text }: { text: string }) {
  return (
    <div class="law-text">
      {text.split("\n").map((line, index) => (
        <Line key={index} text={line} />
      ))}
    </div>
  );
}

export function Diff({ changes }: { changes: readonly Change[] }) {
  return (
    <Await on={useRenderer()}>
      {({ renderEntry }) => (
        <div class="law-text diff">
          {changes.flatMap(({ path, before, after }) => {
            const linesOf = (entry: Entry | null) => (entry ? renderEntry(path, entry).split("\n") : []);
            const [was, is] = [linesOf(before), linesOf(after)];
            // A move between layers changes no wording, and would otherwise show as no change.
            if (before && after && before.tier !== after.tier) {
              was.push(`${path} is at Layer ${before.tier}`);
              is.push(`${path} is at Layer ${after.tier}`);
            }
            const removed = was.filter((line) => !is.includes(line));
            return [
              ...removed.map((line, index) => <Line key={`${path}-${index}`} text={line} mark="del" />),
              ...is.map((line, index) => (
                <Line key={`${path}+${index}`} text={line} mark={was.includes(line) ? undefined : "ins"} />
              )),
            ];
          })}
        </div>
      )}
    </Await>
  );
}
