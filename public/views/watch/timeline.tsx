/** All of history on one rule: the released ticks to scrub through, the enactments, and the sealed span. */
import { getEnactments } from "../../data/api.ts";
import { world } from "../../data/live.ts";
import { useLoaded } from "../../data/loading.ts";
import { href } from "../../data/route.ts";
import { titleOf } from "../../parts/motion.tsx";
import { numeral } from "../../parts/words.tsx";
import { isPlaying, SPEEDS, seek, speed, togglePlay } from "./playback.ts";

/** Enactments closer together than one part in this many share a pin. */
const PINS = 120;

function Pins({ span }: { span: number }) {
  const { value = [] } = useLoaded("enactments", getEnactments, world().version);
  const pins = new Map(value.map((enacted) => [Math.round((PINS * enacted.tick) / span), enacted]));
  return (
    <div class="pins">
      {Array.from(pins.values(), (enacted) => {
        const label = `Tick ${enacted.tick}, version ${enacted.version}: ${titleOf(enacted)}`;
        return (
          <a
            key={enacted.version}
            href={href(`proposals/${enacted.proposalId}`)}
            title={label}
            style={{ left: `${(100 * enacted.tick) / span}%` }}
          >
            <span class="unseen">{label}</span>
          </a>
        );
      })}
    </div>
  );
}

export function Timeline({ tick }: { tick: number | null }) {
  const { horizon, tick: now, ended } = world();
  const span = Math.max(1, ended ? now - 1 : now);
  const firstSealed = (horizon ?? -1) + 1;
  const hasPast = horizon !== null;
  return (
    <fieldset class="timeline" aria-label="Time">
      <div class="transport">
        <button type="button" class="play" disabled={!hasPast} onClick={togglePlay}>
          {isPlaying.value ? "Pause" : "Replay"}
        </button>
        <select
          aria-label="Replay speed"
          title="1× is a tick a second"
          disabled={!hasPast}
          value={speed.value}
          onChange={({ currentTarget }) => {
            speed.value = Number(currentTarget.value);
          }}
        >
          {SPEEDS.map((times) => (
            <option key={times} value={times}>
              {times}×
            </option>
          ))}
        </select>
      </div>
      <div class="span">
        <Pins span={span} />
        <div class="track">
          {hasPast && (
            <input
              type="range"
              aria-label="Tick"
              max={horizon}
              value={tick ?? horizon}
              style={{ flexGrow: horizon }}
              onInput={({ currentTarget }) => seek(currentTarget.valueAsNumber)}
            />
          )}
          {!ended && <div class="sealed" style={{ flexGrow: span - (horizon ?? 0) }} />}
        </div>
        <p class="byline">
          <span>{hasPast ? `Released 0–${numeral(horizon)}` : "Nothing released"}</span>
          {!ended && (
            <span>
              Sealed {firstSealed < now ? `${numeral(firstSealed)}–${numeral(now)}` : `tick ${numeral(now)}`}
            </span>
          )}
        </p>
      </div>
      <button type="button" aria-pressed={tick === null} onClick={() => seek(null)}>
        Latest
      </button>
    </fieldset>
  );
}
