/** The address of the view. It lives in the fragment, so that the server has one page and a proxy has nothing to map. */
import { signal } from "@preact/signals";

export type Query = Readonly<Record<string, string | number | null | undefined>>;

function parse() {
  const [path = "", search] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  return { path, query: new URLSearchParams(search) };
}

export const route = signal(parse());

addEventListener("hashchange", () => {
  const next = parse();
  if (next.path !== route.value.path) scrollTo(0, 0);
  route.value = next;
});

/** A query string, without the keys that have no value. */
export function withQuery(path: string, query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    value == null ? [] : [[key, String(value)]],
  );
  return pairs.length === 0 ? path : `${path}?${new URLSearchParams(pairs)}`;
}

export function href(path: string, query?: Query): string {
  return `#/${withQuery(path, query)}`;
}

/** The present address with some keys changed. */
export function amended(changes: Query): string {
  const { path, query } = route.value;
  return href(path, { ...Object.fromEntries(query), ...changes });
}

/** Goes somewhere without a new entry in the history, as a slider or a search box must. */
export function replaceWith(address: string): void {
  history.replaceState(null, "", address);
  route.value = parse();
}

export function wholeParam(key: string): number | null {
  const text = route.value.query.get(key) ?? "";
  return /^-?\d{1,15}$/.test(text) ? Number(text) : null;
}
