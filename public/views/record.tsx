import type { ComponentChildren } from "preact";
import type { PublicEvent } from "../../src/view/public.ts";
import { getEvents } from "../data/api.ts";
import { SPEECH, utteranceOf } from "../data/frame.ts";
import { revisions, world } from "../data/live.ts";
import { useLoaded } from "../data/loading.ts";
import { type Query, wholeParam, withQuery } from "../data/route.ts";
import { RecordList } from "../parts/record-item.tsx";
import { SpeechList } from "../parts/speech.tsx";
import { Await, Empty, Heading, numeral, Pager, Section } from "../parts/words.tsx";

const PAGE = 30;

type EventsProps = {
  /** The key in the address that holds this list's place. */
  readonly param: string;
  readonly query: Query;
  readonly revision: unknown;
  readonly empty: string;
  readonly children: (events: readonly PublicEvent[]) => ComponentChildren;
};

/** A page of events, newest first. Only the newest page follows the world. */
export function Events({ param, query, revision, empty, children }: EventsProps) {
  const before = wholeParam(param);
  const asked = { limit: PAGE, ...query, before };
  return (
    <Await on={useLoaded(withQuery(param, asked), () => getEvents(asked), before ?? revision)}>
      {({ events, next, more }) => (
        <>
          {events.length === 0 && !more ? <Empty>{empty}</Empty> : children(events)}
          <Pager param={param} next={more ? next : null} />
        </>
      )}
    </Await>
  );
}

export function Deeds({ query }: { query?: Query }) {
  return (
    <Events
      param="record"
      query={{ ...query, record: "true" }}
      revision={revisions.record.value}
      empty="Nothing yet."
    >
      {(events) => <RecordList events={events} />}
    </Events>
  );
}

export function Speech({ query }: { query?: Query }) {
  const { horizon } = world();
  return (
    <Section title="Released speech" aside={horizon !== null && `Up to tick ${numeral(horizon)}`}>
      <Events
        param="speech"
        query={{ ...query, types: SPEECH }}
        revision={revisions.speech.value}
        empty="None yet. Speech is sealed at first, and all of it becomes public when its tick is released."
      >
        {(events) => <SpeechList speech={events.map(utteranceOf)} />}
      </Events>
    </Section>
  );
}

export function TheRecord() {
  return (
    <>
      <Heading title="The Record">
        What the referee announced, and what the inhabitants said. The number beside each line is its tick.
      </Heading>
      <div class="spread even">
        <Section title="Proceedings" aside="As they happen">
          <Deeds />
        </Section>
        <Speech />
      </div>
    </>
  );
}
