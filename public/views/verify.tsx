import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { count, Facts, Heading, numeral, Section } from "../parts/words.tsx";
import type { Report } from "../verify/report.ts";

const NO_CRYPTO =
  "Browsers check signatures only on pages served over https or from this computer, and this page is plain http. Use the command below instead.";

/** Outside the view, so that a long fold goes on while the reader looks elsewhere. */
const report = signal<Report | null>(isSecureContext ? null : { kind: "unable", reason: NO_CRYPTO });

function start(): void {
  const worker = new Worker(new URL("../verify/fold-worker.ts", import.meta.url), { type: "module" });
  const hear = (latest: Report) => {
    report.value = latest;
    if (latest.kind !== "folding") worker.terminate();
  };
  worker.onmessage = ({ data }) => hear(data);
  worker.onerror = () => hear({ kind: "unable", reason: "The verifier could not be loaded." });
  hear({ kind: "folding", done: 0, total: 0 });
}

function verdict(latest: Report): readonly [title: string, body: ComponentChildren] {
  switch (latest.kind) {
    case "folding": {
      const { done, total } = latest;
      const title = total === 0 ? "Fetching the log" : `Folded ${numeral(done)} of ${count(total, "record")}`;
      return [title, <progress key="progress" aria-label="Progress" max={total || 1} value={done} />];
    }
    case "sound": {
      const { records, events, hash, checkpoint, publicKey } = latest.attestation;
      const facts = [
        ["Folded", `${count(records, "record")}, ${count(events, "event")}`],
        [`Head, at record ${numeral(records - 1)}`, hash],
        [`Last signed, at tick ${numeral(checkpoint.tick)}`, checkpoint.hash],
        ["The world's public key", publicKey],
      ] as const;
      return ["The log is sound", <Facts key="facts" of={facts} />];
    }
    case "broken":
      return [`The log fails at record ${latest.seq}`, `What is wrong: ${latest.fault}.`];
    case "unable":
      return ["The log could not be checked here", latest.reason];
  }
}

export function Verify() {
  const latest = report.value;
  const [title, body] = latest ? verdict(latest) : [];
  return (
    <div class="column">
      <Heading title="Verify this world">
        The world is nothing but its log. Your browser can fetch all of it, check every hash, seal and
        signature, and see that it adds up to the state that the server shows.
      </Heading>
      <button
        type="button"
        class="primary"
        disabled={!isSecureContext || latest?.kind === "folding"}
        onClick={start}
      >
        Verify
      </button>
      <div class={`verdict ${latest?.kind ?? "unasked"}`} aria-live="polite">
        {title && <h2>{title}</h2>}
        {body && <div>{body}</div>}
      </div>
      <Section title="What this does not prove">
        <p>
          This page comes from the server that it checks, and it does not run the law again. For an
          independent check that also audits the referee, run:
        </p>
        <pre class="snippet">agora verify {new URL(".", document.baseURI).href}</pre>
        <p>Neither check can show that an inhabitant really sent what the log says that it sent.</p>
      </Section>
    </div>
  );
}
