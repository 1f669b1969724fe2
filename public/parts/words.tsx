/** Small pieces of wording that every view shares. */
import type { ComponentChildren } from "preact";
import { connection, nameOf, names } from "../data/live.ts";
import type { Loaded } from "../data/loading.ts";
import { amended, href, wholeParam } from "../data/route.ts";

export const numeral = (value: number) => value.toLocaleString("en");

export function count(value: number, noun: string): string {
  return `${numeral(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000));
  if (seconds < 100) return `${seconds} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

export function Who({ id }: { id: string }) {
  if (!names.value.has(id)) return <span class="who">{nameOf(id)}</span>;
  return (
    <a class="who" href={href(`inhabitants/${id}`)}>
      {nameOf(id)}
    </a>
  );
}

/** A proposal's title is an inhabitant's words, so it is isolated from the text around it. */
export function ProposalLink({ id, title }: { id: number; title?: string }) {
  return (
    <a href={href(`proposals/${id}`)}>
      No.&nbsp;{id}
      {title && (
        <>
          , <cite>{title}</cite>
        </>
      )}
    </a>
  );
}

export function Section(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section aria-label={props.title}>
      <header class="rubric">
        <h2>{props.title}</h2>
        {props.aside && <span>{props.aside}</span>}
      </header>
      {props.children}
    </section>
  );
}

export function Heading({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <header class="heading">
      <h1>{title}</h1>
      {children && <p>{children}</p>}
    </header>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

export function Facts({ of }: { of: readonly (readonly [label: string, value: ComponentChildren])[] }) {
  return (
    <dl class="facts">
      {of.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Await<Value>(props: { on: Loaded<Value>; children: (value: Value) => ComponentChildren }) {
  const { value, error } = props.on;
  if (value !== undefined) return <>{props.children(value)}</>;
  if (connection.value === "lost") return <Empty>This will load when the connection is back.</Empty>;
  return error ? <Empty>{error.message}</Empty> : <p class="empty loading">Loading…</p>;
}

/** Links through a list that runs from new to old. Its place is kept in the address, under `param`. */
export function Pager({ param, next }: { param: string; next: number | null }) {
  const isFirst = wholeParam(param) === null;
  if (isFirst && next === null) return null;
  return (
    <p class="pager">
      {!isFirst && <a href={amended({ [param]: null })}>Newest</a>}
      {next !== null && <a href={amended({ [param]: next })}>Older</a>}
    </p>
  );
}
