/** A vote against its two bars: the threshold among those who took a side, and the quorum among all. */
import type { Summary } from "../data/api.ts";
import { numeral } from "./words.tsx";

type GaugeProps = {
  readonly label: string;
  readonly reading: string;
  readonly parts: Readonly<Record<string, number>>;
  readonly whole: number;
  /** As a share of the whole. */
  readonly bar: number;
  readonly barLabel: string;
};

const percent = (share: number) => `${100 * Math.min(1, share)}%`;

function Gauge({ label, reading, parts, whole, bar, barLabel }: GaugeProps) {
  return (
    <div class="gauge">
      <p>
        <span>{label}</span> <span>{reading}</span>
      </p>
      <div class="gauge-track" role="img" aria-label={barLabel} title={barLabel}>
        {Object.entries(parts).map(([kind, weight]) => (
          <i key={kind} class={kind} style={{ width: percent(weight / Math.max(1, whole)) }} />
        ))}
        <b style={{ left: percent(bar) }} />
      </div>
    </div>
  );
}

export function Tally({ tally }: { tally: NonNullable<Summary["tally"]> }) {
  const { against, abstain, quorum, eligibleWeight, threshold } = tally;
  const [numerator = 1, denominator = 2] = threshold.split("/").map(Number);
  const cast = tally.for + against + abstain;
  const eligible = Math.max(cast, eligibleWeight);
  const needs = `needs ${2 * numerator === denominator ? "over " : ""}${threshold}`;
  return (
    <div class="tally">
      <Gauge
        label={`${numeral(tally.for)} for, ${numeral(against)} against`}
        reading={needs}
        parts={{ for: tally.for, against }}
        whole={tally.for + against}
        bar={numerator / denominator}
        barLabel={`It ${needs} of the weight for and against`}
      />
      <Gauge
        label={`${numeral(cast)} cast${abstain > 0 ? `, ${numeral(abstain)} abstaining` : ""}`}
        reading={`quorum ${numeral(quorum)} of ${numeral(eligibleWeight)}`}
        parts={{ cast }}
        whole={eligible}
        bar={quorum / Math.max(1, eligible)}
        barLabel={`Weight ${quorum} must take part`}
      />
    </div>
  );
}
