/** The front page: the lattice, with the day's politics beside it. */
import { getDocket, getEvents } from "../../data/api.ts";
import { revisions } from "../../data/live.ts";
import { useLoaded } from "../../data/loading.ts";
import { href, route } from "../../data/route.ts";
import { Motion } from "../../parts/motion.tsx";
import { RecordList } from "../../parts/record-item.tsx";
import { SpeechList } from "../../parts/speech.tsx";
import { Await, Empty, Section } from "../../parts/words.tsx";
import { Inspector } from "./inspector.tsx";
import { Notice } from "./notice.tsx";
import { Plate } from "./plate.tsx";
import { usePlayback } from "./playback.ts";
import { Timeline } from "./timeline.tsx";

const MOTIONS = 2;
const LINES = 3;

function Floor() {
  const docket = useLoaded("floor", () => getDocket({ limit: MOTIONS }), revisions.docket.value);
  return (
    <Section title="Before the assembly" aside={<a href={href("docket")}>Docket</a>}>
      <Await on={docket}>
        {({ pending, resolved }) => {
          const motions = [...pending, ...resolved];
          if (motions.length === 0) return <Empty>Nothing has been proposed yet.</Empty>;
          return motions.map((proposal) => <Motion key={proposal.proposalId} proposal={proposal} />);
        }}
      </Await>
    </Section>
  );
}

function Latest() {
  const record = useLoaded(
    "latest",
    () => getEvents({ record: "true", limit: LINES }),
    revisions.record.value,
  );
  return (
    <Section title="The Record" aside={<a href={href("record")}>All</a>}>
      <Await on={record}>{({ events }) => <RecordList events={events} />}</Await>
    </Section>
  );
}

export function Watch() {
  const playback = usePlayback();
  const { frame } = playback;
  const selected = route.value.query.get("select");
  return (
    <>
      <h1 class="unseen">The lattice</h1>
      <Notice />
      <div class="watch">
        <div class="instrument">
          <Plate {...playback} />
          <Timeline tick={playback.tick} />
        </div>
        <div class="rail">
          {selected !== null && <Inspector frame={frame} id={selected} />}
          <Floor />
          <Section title="Overheard" aside={<a href={href("record")}>All</a>}>
            {frame.speech.length === 0 && <Empty>No speech has been released by this tick.</Empty>}
            <SpeechList speech={frame.speech.slice(0, LINES)} />
          </Section>
          <Latest />
        </div>
      </div>
    </>
  );
}
