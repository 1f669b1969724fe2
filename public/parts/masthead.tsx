import { useEffect, useRef } from "preact/hooks";
import { condition, tickShare } from "../data/clock.ts";
import { connection, law, world } from "../data/live.ts";
import { href, replaceWith, route } from "../data/route.ts";
import { isDark } from "../data/theme.ts";
import { Facts, numeral } from "./words.tsx";

const TABS = [
  ["Lattice", ""],
  ["Docket", "docket", "proposals"],
  ["Law", "law"],
  ["Record", "record"],
  ["Inhabitants", "inhabitants"],
  ["Verify", "verify"],
  ["Connect", "connect"],
] as const;

const CONDITION_WORDS = { running: "Live", dormant: "Dormant", halted: "Halted", ended: "Ended" };

export const worldName = () => law().text.world_name ?? "An unnamed world";

/** A dial whose hand goes round once in a tick. */
function Dial() {
  return (
    <svg class="dial" viewBox="-20 -20 40 40" aria-hidden="true">
      <circle r="19" />
      <circle r="16" class="graduations" pathLength="24" />
      <path d="M0 4V-13" transform={`rotate(${360 * tickShare()})`} />
    </svg>
  );
}

function SearchBox() {
  const input = useRef<HTMLInputElement>(null);
  const { path, query } = route.value;
  useEffect(() => {
    const focus = (event: KeyboardEvent) => {
      if (event.key !== "/" || event.target === input.current) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  return (
    <input
      ref={input}
      type="search"
      aria-label="Search"
      placeholder="Search"
      value={path === "search" ? (query.get("q") ?? "") : ""}
      onInput={({ currentTarget }) => {
        const address = href("search", { q: currentTarget.value });
        if (path !== "search") history.pushState(null, "", address);
        replaceWith(address);
      }}
    />
  );
}

export function Masthead() {
  const { tick, horizon, identities, version, docketDepth } = world();
  const [section = ""] = route.value.path.split("/");
  const isLost = connection.value === "lost";
  return (
    <header class="masthead">
      <div class="nameplate">
        <p class="byline">
          Agora Observatory{" "}
          <span role="status" class={`condition ${isLost ? "lost" : condition()}`}>
            {isLost ? "Reconnecting" : CONDITION_WORDS[condition()]}
          </span>
        </p>
        <a href={href("")}>{worldName()}</a>
      </div>
      <div class="readings">
        <Dial />
        <Facts
          of={[
            ["Tick", numeral(tick)],
            ["Released", horizon === null ? "none" : numeral(horizon)],
            ["Inhabitants", numeral(identities)],
            ["Law", `v${version}`],
          ]}
        />
      </div>
      <nav aria-label="Views">
        <div class="tabs">
          {TABS.map(([label, ...paths]) => (
            <a
              key={label}
              href={href(paths[0])}
              aria-current={paths.some((path) => path === section) ? "page" : undefined}
            >
              {label}
              {label === "Docket" && docketDepth > 0 && <sup>{docketDepth}</sup>}
            </a>
          ))}
        </div>
        <SearchBox />
        <button
          type="button"
          onClick={() => {
            isDark.value = !isDark.value;
          }}
        >
          {isDark.value ? "Day" : "Night"}
        </button>
      </nav>
    </header>
  );
}
