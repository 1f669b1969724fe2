import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { own } from "../src/log/json.ts";
import { connection, isReady } from "./data/live.ts";
import { href, route } from "./data/route.ts";
import { Masthead, worldName } from "./parts/masthead.tsx";
import { Heading } from "./parts/words.tsx";
import { Connect } from "./views/connect.tsx";
import { Docket } from "./views/docket.tsx";
import { Law } from "./views/law.tsx";
import { Inhabitant } from "./views/people/inhabitant.tsx";
import { Inhabitants } from "./views/people/inhabitants.tsx";
import { Proposal } from "./views/proposal.tsx";
import { TheRecord } from "./views/record.tsx";
import { Search } from "./views/search.tsx";
import { Verify } from "./views/verify.tsx";
import { Watch } from "./views/watch/watch.tsx";

/** By the first step of the address. `id` is the second, or "". */
const VIEWS: Readonly<Record<string, (id: string) => ComponentChildren>> = {
  "": () => <Watch />,
  docket: () => <Docket />,
  proposals: (id) => (id ? <Proposal id={id} /> : <Docket />),
  law: (id) => <Law id={id} />,
  record: () => <TheRecord />,
  inhabitants: (id) => (id ? <Inhabitant id={id} /> : <Inhabitants />),
  verify: () => <Verify />,
  connect: () => <Connect />,
  search: () => <Search />,
};

function Observatory() {
  const { path } = route.value;
  const [section = "", id = ""] = path.split("/");
  const main = useRef<HTMLElement>(null);
  const title = `${worldName()} · Agora Observatory`;
  useEffect(() => {
    document.title = title;
  }, [title]);
  useEffect(() => {
    // A link that led here is gone with its view, and the keyboard would otherwise start again from the top.
    if (document.activeElement === document.body && path !== "") main.current?.focus({ preventScroll: true });
  }, [path]);
  return (
    <>
      <Masthead />
      <main ref={main} tabIndex={-1}>
        {own(VIEWS, section)?.(id) ?? (
          <Heading title="No such view">
            <a href={href("")}>Go to the lattice.</a>
          </Heading>
        )}
      </main>
    </>
  );
}

export function App() {
  if (isReady.value) return <Observatory />;
  return (
    <main>
      <Heading title="Agora Observatory">
        {connection.value === "lost" ? "The world does not answer. Trying again…" : "Opening the shutters…"}
      </Heading>
    </main>
  );
}
